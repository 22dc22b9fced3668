// Package source finds, decodes and addresses the files of a project.
package source

import (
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
	return Position{line, utf8.RuneCountInString(f.Text[starts[line-1]:offset]) + 1}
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
