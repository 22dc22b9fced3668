package eval

import (
	"iter"
	"slices"
)

// RunFile runs a project's file in a module of its own, as runpy does. It calls begin first, and returns nil if the file cannot be used.
func (in *Interp) RunFile(file string, begin func(*Module)) *Module {
	module := newModule(file)
	begin(module)
	if in.start(module, false); module.Syntax == nil {
		return nil
	}
	return module
}

// Bindings yields the names that a project module binds, star imports included, with their values.
func (in *Interp) Bindings(module *Module) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		names, seen := in.NewList(ListKind), map[string]bool{}
		in.names(module, map[*Module]bool{}, names)
		for _, item := range names.items {
			name, _ := item.Value.(string)
			if value := in.global(module, name); value != nil && !seen[name] && !yield(name, value) {
				return
			}
			seen[name] = true
		}
	}
}

// RunningModule returns the module of the project's code that is running, or that called the running model; or nil.
func (in *Interp) RunningModule() *Module {
	for f := in.frame; f != nil; f = f.below {
		if !f.isLibrary {
			return f.module
		}
	}
	return nil
}

// BinderOf returns the module whose own code has bound a name of this one: itself, or one that it star-imports.
func (m *Module) BinderOf(name string) *Module {
	for pending, i := []*Module{m}, 0; i < len(pending); i++ {
		if pending[i].Globals.stored(name) != nil {
			return pending[i]
		}
		for _, star := range slices.Backward(pending[i].stars) {
			if other, ok := star.(*Module); ok && !slices.Contains(pending, other) {
				pending = append(pending, other)
			}
		}
	}
	return m
}
