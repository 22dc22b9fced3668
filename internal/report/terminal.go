package report

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"gradvet/internal/finding"
)

// Palette colours text if it is true.
type Palette bool

// Style is a list of ANSI parameters.
type Style string

// The styles of gradvet's output.
const (
	Bold   Style = "1"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Blue   Style = "1;34"
	Cyan   Style = "1;36"

	removed Style = "31"
	added   Style = "32"
)

// Paint makes text printable, and colours it.
func (p Palette) Paint(style Style, text string) string {
	if !p || text == "" {
		return Printable(text)
	}
	return "\x1b[" + string(style) + "m" + Printable(text) + "\x1b[0m"
}

func styleOf(severity finding.Severity) Style {
	if severity == finding.Error {
		return Red
	}
	return Yellow
}

// Printable keeps text on one line, and spells out whatever a terminal would obey instead of showing.
func Printable(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == '\n':
			out.WriteString(`\n`)
		case !isControl(r):
			out.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// columns measures text as Printable shows it on a terminal.
func columns(text string) int {
	total := 0
	for _, r := range Printable(text) {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}

// wrap breaks text between words, but not before "::", which would start a command of GitHub Actions.
func wrap(text string, limit int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && (columns(lines[last]+" "+word) <= limit || strings.HasPrefix(word, "::")) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
