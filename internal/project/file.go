package project

import (
	"sync"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// File is a Python file or a notebook.
type File struct {
	*source.File
	// Parse returns the tree, or why the file cannot be used.
	Parse func() (*syntax.Module, error)

	words func() wordFilter
	memos sync.Map

	lock sync.Mutex
	// offsets caches where each identifier that was asked for stands.
	offsets map[string][]int32
}

func newFile(text *source.File) *File {
	return &File{
		File:    text,
		Parse:   sync.OnceValues(func() (*syntax.Module, error) { return syntax.ParseLazily(text) }),
		words:   sync.OnceValue(func() wordFilter { return newWordFilter(text.Text) }),
		offsets: map[string][]int32{},
	}
}

// Tree is Parse, but gives an empty module for a file that cannot be used.
func (f *File) Tree() *syntax.Module {
	if module, err := f.Parse(); err == nil {
		return module
	}
	return &syntax.Module{File: f.File}
}

// Functions lists the file's outermost functions.
func (f *File) Functions() []*syntax.Function { return f.Tree().Functions }

// Memo computes something of a file once. The key names the computation.
func Memo[T any](file *File, key any, compute func(*File) T) T {
	known, ok := file.memos.Load(key)
	if !ok {
		known, _ = file.memos.LoadOrStore(key, compute(file))
	}
	return known.(T)
}
