// Package models holds short models of Python's standard library and of training
// frameworks. They are written in Python, from the libraries' behaviour, and are
// run by the same interpreter as the project. python/a.b.py models the module a.b.
package models

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

//go:embed all:python
var files embed.FS

var index = sync.OnceValue(func() map[string]func() *py.Model {
	entries, err := files.ReadDir("python")
	if err != nil {
		panic(err)
	}
	byName := map[string]func() *py.Model{}
	for _, entry := range entries {
		byName[strings.TrimSuffix(entry.Name(), ".py")] = sync.OnceValue(func() *py.Model { return load(entry.Name()) })
	}
	return byName
})

// Find returns the model of a module, or nil.
func Find(dotted string) *py.Model {
	if model := index()[dotted]; model != nil {
		return model()
	}
	return nil
}

// load panics on a broken model, which the tests rule out.
func load(name string) *py.Model {
	text, err := files.ReadFile("python/" + name)
	if err != nil {
		panic(err)
	}
	model, err := Parse(source.NewFile(name, string(text)))
	if err != nil {
		panic(fmt.Errorf("model %s: %w", name, err))
	}
	return model
}

// Parse reads a model, and finds the statements that define each of its names.
func Parse(file *source.File) (*py.Model, error) {
	module, err := syntax.Parse(file)
	if err != nil {
		return nil, err
	}
	model := &py.Model{Syntax: module, Definitions: map[string][]syntax.Stmt{}}
	for _, statement := range module.Body {
		for _, name := range boundNames(statement) {
			model.Definitions[name] = append(model.Definitions[name], statement)
		}
	}
	return model, nil
}

func boundNames(statement syntax.Stmt) (names []string) {
	switch s := statement.(type) {
	case *syntax.FunctionDef:
		return []string{s.Target.ID}
	case *syntax.ClassDef:
		return []string{s.Target.ID}
	case *syntax.Import:
		if s.Target == nil {
			return []string{"*"}
		}
		return []string{s.Target.ID}
	case *syntax.Assign:
		for _, target := range s.Targets {
			if name, ok := target.(*syntax.Name); ok {
				names = append(names, name.ID)
			}
		}
	}
	return names
}
