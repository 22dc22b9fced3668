package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// encoding is the unit in which the client counts columns.
type encoding protocol.PositionEncodingKind

const (
	inUTF8  = encoding(protocol.PositionEncodingKindUTF8)
	inUTF16 = encoding(protocol.PositionEncodingKindUTF16)
)

// width counts the units of a text.
func (e encoding) width(text string) int {
	if e == inUTF8 {
		return len(text)
	}
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// column gives the byte offset of a column in a line. A column past the end
// means the end, and one inside a character means that character's start.
func (e encoding) column(line string, units int) int {
	for at, r := range line {
		if e == inUTF8 {
			units -= utf8.RuneLen(r)
		} else {
			units -= utf16.RuneLen(r)
		}
		if units < 0 {
			return at
		}
	}
	return len(line)
}

// offset finds a position in a text whose lines end in LF, CR LF or CR. A line past the last means the end.
func (e encoding) offset(text string, at protocol.Position) int {
	start := 0
	for range at.Line {
		length := strings.IndexAny(text[start:], "\r\n")
		if length < 0 {
			return len(text)
		}
		start += length + 1
		if strings.HasPrefix(text[start-1:], "\r\n") {
			start++
		}
	}
	line := text[start:]
	if length := strings.IndexAny(line, "\r\n"); length >= 0 {
		line = line[:length]
	}
	return start + e.column(line, int(at.Character))
}

// apply makes a client's changes to a text, each on the result of the one before.
func (e encoding) apply(text string, changes []protocol.TextDocumentContentChangeEvent) string {
	for _, change := range changes {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = change.Text
		case *protocol.TextDocumentContentChangePartial:
			start, end := e.offset(text, change.Range.Start), e.offset(text, change.Range.End)
			text = text[:min(start, end)] + change.Text + text[max(start, end):]
		}
	}
	return text
}

func before(a, b protocol.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Character < b.Character
}

// touches reports whether two ranges overlap or meet.
func touches(a, b protocol.Range) bool { return !before(a.End, b.Start) && !before(b.End, a.Start) }
