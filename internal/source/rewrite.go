package source

import (
	"bytes"
	"errors"
	"strings"
)

// Replacement puts Text, which has LF line ends, in the place of some bytes of a File's Text.
type Replacement struct {
	Start, End int
	Text       string
}

// ErrChanged says that a file no longer holds what was analysed.
var ErrChanged = errors.New("it changed since it was read")

// Rewrite applies sorted, disjoint replacements to the stored bytes of a file, and leaves every other byte as it is.
func Rewrite(file *File, raw []byte, replacements []Replacement) ([]byte, error) {
	if now, err := Decode(file.Path, raw); err != nil || !now.sameContent(file) {
		return nil, ErrChanged
	}
	text, stored, err := toUTF8(file.Path, raw)
	if err != nil {
		return nil, err
	}
	if again, err := stored.encode(text); err != nil || !bytes.Equal(again, raw) {
		return nil, errors.New("its encoding cannot be written back byte for byte")
	}
	if file.notebook == nil {
		replacements = inStoredText(text, replacements)
	} else if replacements, err = inStoredNotebook(file, text, replacements); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	done := 0
	for _, replacement := range replacements {
		out.Write(text[done:replacement.Start])
		out.WriteString(replacement.Text)
		done = replacement.End
	}
	out.Write(text[done:])
	return stored.encode(out.Bytes())
}

// inStoredText restates replacements for a text that has its own line ends.
func inStoredText(text []byte, replacements []Replacement) []Replacement {
	normal, stored := 0, 0
	advance := func(target int) int {
		for ; normal < target; normal++ {
			if bytes.HasPrefix(text[stored:], []byte("\r\n")) {
				stored++
			}
			stored++
		}
		return stored
	}
	restated := make([]Replacement, len(replacements))
	for i, r := range replacements {
		start := advance(r.Start)
		restated[i] = Replacement{start, advance(r.End), strings.ReplaceAll(r.Text, "\n", lineEndNear(text, start))}
	}
	return restated
}

// lineEndNear gives the end of the line at an offset, or else of the line before it.
func lineEndNear(text []byte, offset int) string {
	at := bytes.IndexAny(text[offset:], "\r\n")
	if at >= 0 {
		at += offset
	} else if at = bytes.LastIndexAny(text, "\r\n"); at < 0 {
		return "\n"
	}
	if bytes.Contains(text[max(at-1, 0):min(at+2, len(text))], []byte("\r\n")) {
		return "\r\n"
	}
	return string(text[at])
}
