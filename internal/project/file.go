package project

import (
	"strings"
	"sync"

	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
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
			names = append(names, eval.FoldName(rest[:max(0, strings.IndexAny(rest, "(:["))]))
		case line[0] == '@' || strings.Contains(line, "egist"):
			names = appendQuotedNames(names, line)
		}
		decorated = line[0] == '@' || decorated && line[0] == ')'
	}
	return names
}

func appendQuotedNames(names []string, line string) []string {
	parts := strings.Split(strings.ReplaceAll(line, "'", `"`), `"`)
	for i := 1; i < len(parts)-1; i += 2 {
		if parts[i] != "" && !strings.ContainsAny(parts[i], " /{%") {
			names = append(names, eval.FoldName(parts[i]))
		}
	}
	return names
}
