package eval

import (
	"maps"
	"path"
	"slices"

	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// RegisterCommands runs the postponed definitions that a decorator such as `app.command()` adds to a command line.
// Only the modules that Python would have imported by now count: any other may be a program of its own.
func (in *Interp) RegisterCommands() {
	done := map[string]bool{}
	for len(done) < len(in.modules) {
		for _, file := range slices.Sorted(maps.Keys(in.modules)) {
			if !done[file] {
				done[file] = true
				in.registerCommandsOf(in.modules[file])
			}
		}
	}
}

func (in *Interp) registerCommandsOf(module *py.Module) {
	if module.IsModel {
		return
	}
	if parent, ok := in.loader.Child(path.Dir(packageDir(module.Name)), ""); ok {
		in.ProjectModule(parent)
	}
	if path.Base(module.Name) == "__init__.py" || in.loader.Uses(module.Name, "command") {
		in.start(module, true)
	}
	for _, e := range module.Globals.Entries {
		if pending, ok := e.Value.(*py.Lazy); ok {
			in.noteImportedChild(pending)
		}
	}
	for _, pending := range module.Deferred {
		if definition, ok := pending.Statement.(*syntax.FunctionDef); ok && summary.CommandGroup(definition) != "" {
			in.force(module, pending)
		}
	}
}

// noteImportedChild makes the module that a postponed `from package import module` stands for.
func (in *Interp) noteImportedChild(pending *py.Lazy) {
	if from, ok := pending.From.(*py.Module); ok && !from.IsModel {
		if child, ok := in.loader.Child(packageDir(from.Name), pending.Member); ok {
			in.ProjectModule(child)
		}
	}
}
