package eval

import (
	"iter"

	"gradvet/internal/python/py"
)

// RunFile runs a project's file in a module of its own, as runpy does. It calls begin first, and returns nil if the file cannot be used.
func (in *Interp) RunFile(file string, begin func(*py.Module)) *py.Module {
	module := newModule(file)
	begin(module)
	if in.start(module, false); module.Syntax == nil {
		return nil
	}
	return module
}

// Bindings yields the names that a project module binds, star imports included, with their values.
func (in *Interp) Bindings(module *py.Module) iter.Seq2[string, py.Value] {
	return func(yield func(string, py.Value) bool) {
		names, seen := in.NewList(py.ListKind), map[string]bool{}
		in.names(module, map[*py.Module]bool{}, names)
		for _, item := range names.Items {
			name, _ := item.Value.(string)
			if value := in.global(module, name); value != nil && !seen[name] && !yield(name, value) {
				return
			}
			seen[name] = true
		}
	}
}

// RunningModule returns the module of the project's code that is running, or that called the running model; or nil.
func (in *Interp) RunningModule() *py.Module {
	for f := in.frame; f != nil; f = f.below {
		if !f.isLibrary {
			return f.module
		}
	}
	return nil
}
