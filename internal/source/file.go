// Package source finds, decodes and addresses the files of a project.
package source

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// File is the immutable, decoded text of one file. While a file's content
// stays the same a Project returns the same pointer, so caches may key on it.
type File struct {
	// Path is relative to the project's root, with forward slashes.
	Path string
	// Text is UTF-8 with LF line ends. For a notebook it is the joined code cells.
	Text string
	// Abs is the file's absolute path; empty for a file of a Memory project.
	Abs string

	// lineEnd is how the stored text ends its lines; empty stands for LF.
	lineEnd string
	// notebook is nil for other files.
	notebook *notebook

	indexLines sync.Once
	lineStarts []int
}

// NewFile wraps text that is already decoded.
func NewFile(path, text string) *File { return &File{Path: path, Text: text} }

// Position is a place in a File's Text. Both parts start at 1; Column counts characters.
type Position struct{ Line, Column int }

// Position converts a byte offset in Text.
func (f *File) Position(offset int) Position {
	starts := f.lines()
	line := sort.SearchInts(starts, offset+1)
	return Position{line, utf8.RuneCountInString(f.Written()[starts[line-1]:offset]) + 1}
}

// Written is Text as its author sees it: the same offsets, with a notebook's magics left in.
func (f *File) Written() string {
	if f.notebook != nil {
		return f.notebook.written
	}
	return f.Text
}

// WithStoredLineEnds gives new text, which has LF line ends, those of the file as it is stored.
func (f *File) WithStoredLineEnds(text string) string {
	return strings.ReplaceAll(text, "\n", cmp.Or(f.lineEnd, "\n"))
}

// LineCount counts the lines of Text, the empty one after a final newline included.
func (f *File) LineCount() int { return len(f.lines()) }

// Line gives the bytes of a line of Text, without its newline. The first line is 1.
func (f *File) Line(number int) (start, end int) {
	starts := f.lines()
	if number < len(starts) {
		return starts[number-1], starts[number] - 1
	}
	return starts[number-1], len(f.Text)
}

// Place is a position as users count it: in a notebook, lines start anew in each cell.
type Place struct {
	// Cell starts at 1 and counts cells of every kind. It is 0 outside notebooks.
	Cell, Line, Column int
}

// Place converts a byte offset in Text.
func (f *File) Place(offset int) Place {
	cell, ok := f.CellAt(offset)
	if !ok {
		at := f.Position(offset)
		return Place{Line: at.Line, Column: at.Column}
	}
	at := f.Position(min(offset, cell.End))
	return Place{cell.Number, at.Line - f.Position(cell.Start).Line + 1, at.Column}
}

func (f *File) sameContent(other *File) bool {
	return f.Written() == other.Written() && f.lineEnd == other.lineEnd && slices.Equal(f.Cells(), other.Cells())
}

func (f *File) lines() []int {
	f.indexLines.Do(func() {
		f.lineStarts = []int{0}
		for at := 0; ; {
			length := strings.IndexByte(f.Text[at:], '\n')
			if length < 0 {
				return
			}
			at += length + 1
			f.lineStarts = append(f.lineStarts, at)
		}
	})
	return f.lineStarts
}

// Span is a range of bytes in a File's Text. The zero Span is no place.
type Span struct {
	File       *File
	Start, End int
}

// Text returns the source that the span covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// Places gives both ends of the span. The end never leaves the cell of the start.
func (s Span) Places() (start, end Place) {
	if cell, ok := s.File.CellAt(s.Start); ok {
		s.End = min(s.End, cell.End)
	}
	return s.File.Place(s.Start), s.File.Place(s.End)
}
