package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"sort"
	"strconv"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Fingerprints names findings by what stays when lines move or a formatter runs:
// the rule, the path, the enclosing definitions and the tokens of the code.
// Twins are told apart by their order, so they must be given in source order.
// The zero value is ready for use.
type Fingerprints struct {
	seen map[string]int
	// lines are the logical lines of file, the latest that was asked about.
	file  *source.File
	lines []syntax.Range
}

// Next gives the fingerprint of one more finding. path is that of at's file in its repository.
func (f *Fingerprints) Next(rule, path string, at source.Span) string {
	if f.seen == nil {
		f.seen = map[string]int{}
	}
	if f.file != at.File {
		f.file, f.lines = at.File, syntax.LogicalLines(at.File)
	}
	identity := strings.Join([]string{rule, path, enclosing(at, f.lines), withoutLayout(at.Text())}, "\x00")
	f.seen[identity]++
	sum := sha256.Sum256([]byte(identity + "\x00" + strconv.Itoa(f.seen[identity])))
	return hex.EncodeToString(sum[:6])
}

// withoutLayout drops what formatters add, remove or change: blanks, comments, quotes, parentheses, commas and case.
func withoutLayout(code string) string {
	var kept strings.Builder
	var quote byte
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#' && i > 0:
			for i < len(code) && code[i] != '\n' {
				i++
			}
		case c == '0' && isPadding(code, i):
		case strings.IndexByte(" \t\n\f\\\"'(),;", c) < 0:
			kept.WriteByte(c)
		}
	}
	return strings.ToLower(kept.String())
}

// isPadding reports whether a zero is one that formatters add to `1.` and `.5`.
func isPadding(code string, at int) bool {
	digitAt := func(i int) bool { return i >= 0 && i < len(code) && '0' <= code[i] && code[i] <= '9' }
	return strings.HasSuffix(code[:at], ".") && !digitAt(at+1) || strings.HasPrefix(code[at+1:], ".") && !digitAt(at-1)
}

// enclosing names the classes and functions around a span, innermost first.
// It goes by logical lines, because a formatter may indent a continued line as it likes.
func enclosing(at source.Span, lines []syntax.Range) string {
	var names []string
	text, limit := at.File.Text, math.MaxInt
	for i := sort.Search(len(lines), func(i int) bool { return int(lines[i].Start) > at.Start }) - 1; i >= 0 && limit > 0; i-- {
		start := int(lines[i].Start)
		if indent := start - strings.LastIndexAny(text[:start], "\n\f") - 1; indent < limit {
			limit = indent
			if name, ok := definedName(text[start:lines[i].End]); ok {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, " ")
}

func definedName(code string) (string, bool) {
	for _, keyword := range []string{"def ", "async def ", "class "} {
		if rest, ok := strings.CutPrefix(code, keyword); ok {
			if end := strings.IndexAny(rest, "([:"); end >= 0 {
				return strings.TrimSpace(rest[:end]), true
			}
		}
	}
	return "", false
}
