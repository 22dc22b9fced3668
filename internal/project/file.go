package project

import (
	"regexp"
	"strings"
	"sync"

	"gradvet/internal/interp"
	"gradvet/internal/source"
	"gradvet/internal/syntax"
)

// File is a Python file or a notebook.
type File struct {
	*source.File
	// Parse returns the tree, or why the file cannot be used.
	Parse func() (*syntax.Module, error)

	registeredNames func() []string
	memos           sync.Map
}

func newFile(text *source.File) *File {
	return &File{
		File:            text,
		Parse:           sync.OnceValues(func() (*syntax.Module, error) { return syntax.ParseLazily(text) }),
		registeredNames: sync.OnceValue(func() []string { return registeredNames(text.Text) }),
	}
}

// Memo computes something of a file once. The key names the computation.
func Memo[T any](file *File, key string, compute func(*File) T) T {
	known, ok := file.memos.Load(key)
	if !ok {
		known, _ = file.memos.LoadOrStore(key, compute(file))
	}
	return known.(T)
}

var quotedName = regexp.MustCompile(`["']([\w.\-]+)["']`)

// registeredNames finds, without parsing, the names under which running a file may enter something
// in a registry: its classes, its decorated functions, and the strings in its decorators and registrations.
func registeredNames(text string) (names []string) {
	decorated := false
	for line := range strings.Lines(text) {
		if line[0] == ' ' || line[0] == '\t' || line[0] == '\n' || line[0] == '#' {
			continue
		}
		keyword, rest, _ := strings.Cut(line, " ")
		switch {
		case keyword == "class" || keyword == "def" && decorated:
			names = append(names, interp.FoldName(rest[:max(0, strings.IndexAny(rest, "(:["))]))
		case (line[0] == '@' || strings.Contains(line, "egist")) && strings.ContainsAny(line, `"'`):
			for _, match := range quotedName.FindAllStringSubmatch(line, -1) {
				names = append(names, interp.FoldName(match[1]))
			}
		}
		decorated = line[0] == '@' || decorated && line[0] == ')'
	}
	return names
}
