package source

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// The largest files that are read.
const (
	MaxSourceSize   = 2 << 20
	MaxNotebookSize = 100 << 20
	// MaxLargeSize is the limit of Snapshot.ReadLarge.
	MaxLargeSize = MaxNotebookSize
)

// ErrTooLarge is wrapped by the error for a file over its limit.
var ErrTooLarge = errors.New("larger")

var errBinary = errors.New("not text: it holds NUL bytes")

func sizeLimit(path string) int64 {
	if IsNotebook(path) {
		return MaxNotebookSize
	}
	return MaxSourceSize
}

func checkSize(size, limit int64) error {
	if size > limit {
		return fmt.Errorf("%w than %d MiB", ErrTooLarge, limit>>20)
	}
	return nil
}

// Decode builds a File from bytes as they are stored.
func Decode(path string, raw []byte) (*File, error) { return decode(path, raw, sizeLimit(path)) }

func decode(path string, raw []byte, limit int64) (*File, error) {
	if err := checkSize(int64(len(raw)), limit); err != nil {
		return nil, err
	}
	text, _, err := toUTF8(path, raw)
	if err != nil {
		return nil, err
	}
	if !IsNotebook(path) {
		return withAnyLineEnds(path, string(text)), nil
	}
	cells, err := parseNotebook(text)
	if err != nil {
		return nil, err
	}
	return joinCells(path, cells)
}

// DecodeText gives the text of a file that is not source, of any size, with LF line ends.
func DecodeText(raw []byte) (string, error) {
	text, _, err := toUTF8("", raw)
	return normalizeLineEnds(string(text)), err
}

// storage is how a text was turned into bytes.
type storage struct {
	mark string
	// charset is nil for UTF-8.
	charset encoding.Encoding
}

func (s storage) encode(text []byte) ([]byte, error) {
	if s.charset != nil {
		var err error
		if text, err = s.charset.NewEncoder().Bytes(text); err != nil {
			return nil, fmt.Errorf("the text does not fit the file's encoding: %w", err)
		}
	}
	return append([]byte(s.mark), text...), nil
}

// toUTF8 drops the byte order mark and leaves line ends alone.
func toUTF8(path string, raw []byte) ([]byte, storage, error) {
	stored, err := detectStorage(path, raw)
	if err != nil {
		return nil, stored, err
	}
	text := raw[len(stored.mark):]
	if stored.charset == nil && !utf8.Valid(text) {
		// Stray bytes are mostly in comments. Latin-1 reads any, and writes them back unchanged.
		stored.charset = charmap.ISO8859_1
	}
	if stored.charset != nil {
		if text, err = stored.charset.NewDecoder().Bytes(text); err != nil {
			return nil, stored, fmt.Errorf("cannot be decoded: %w", err)
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, stored, errBinary
	}
	return text, stored, nil
}

const utf8Mark = "\xef\xbb\xbf"

func detectStorage(path string, raw []byte) (storage, error) {
	for _, marked := range []storage{
		{mark: utf8Mark},
		{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(raw, []byte(marked.mark)) {
			return marked, nil
		}
	}
	if !strings.HasSuffix(path, ".py") {
		return storage{}, nil
	}
	charset, err := declaredCharset(raw)
	return storage{charset: charset}, err
}

// codingLine is PEP 263's comment, on the first line or after a first line without code.
var codingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)`)
})

// pythonCharsets maps Python's names for encodings to those that the indexes know.
var pythonCharsets = map[string]string{
	"latin-1": "latin1", "latin": "latin1", "iso-latin-1": "latin1", "iso8859-1": "latin1",
	"cp932": "shift_jis", "shift-jis": "shift_jis", "eucjp": "euc-jp",
	"cp936": "gbk", "gb2312": "gbk", "cp949": "euc-kr", "euckr": "euc-kr", "cp950": "big5",
	"mac-roman": "macintosh", "macroman": "macintosh",
}

func declaredCharset(raw []byte) (encoding.Encoding, error) {
	head := raw[:min(len(raw), 1024)]
	if !bytes.Contains(head, []byte("coding")) {
		return nil, nil
	}
	match := codingLine().FindSubmatch(head)
	if match == nil {
		return nil, nil
	}
	name := strings.ReplaceAll(strings.ToLower(string(match[1])), "_", "-")
	if strings.HasPrefix(name, "utf-8") || name == "utf8" || isASCII(raw) {
		return nil, nil
	}
	if known, ok := pythonCharsets[name]; ok {
		name = known
	}
	if charset, err := ianaindex.IANA.Encoding(name); err == nil && charset != nil {
		return charset, nil
	}
	if charset, err := htmlindex.Get(name); err == nil {
		return charset, nil
	}
	return nil, fmt.Errorf("declares the unknown encoding %q", match[1])
}

func isASCII(raw []byte) bool {
	return !bytes.ContainsFunc(raw, func(r rune) bool { return r >= utf8.RuneSelf })
}

// withAnyLineEnds builds a File that remembers how the text's first line ends.
func withAnyLineEnds(path, text string) *File {
	file := NewFile(path, normalizeLineEnds(text))
	first, _, _ := strings.Cut(text, "\n")
	file.lineEnd = lineEndNear([]byte(text[:min(len(first)+1, len(text))]), 0)
	return file
}

func normalizeLineEnds(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
