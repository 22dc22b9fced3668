package eval

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/py"
)

func (in *Interp) moduleAttr(module *py.Module, name string) py.Value {
	in.start(module, true)
	if value := in.global(module, name); value != nil {
		return value
	}
	if module.IsModel {
		return in.external(module.Name, name)
	}
	if child, ok := in.loader.Child(packageDir(module.Name), name); ok {
		return in.ProjectModule(child)
	}
	switch name {
	case "__dict__":
		return in.namespace(module)
	case "__dir__":
		return &py.Method{Self: module, Function: builtins["dir"]}
	case "__getattribute__":
		return &py.Method{Self: module, Function: builtins["getattr"]}
	}
	return in.moduleDunder(module, name)
}

// namespace is globals(): the names of a module with every import resolved.
func (in *Interp) namespace(module *py.Module) py.Value {
	return in.Call(in.Installed("builtins.Namespace"), py.Positional(module))
}

// names lists what a project module binds, star imports included.
func (in *Interp) names(module *py.Module, seen map[*py.Module]bool, into *py.List) {
	if seen[module] {
		return
	}
	seen[module] = true
	in.start(module, true)
	for _, e := range module.Globals.Entries {
		in.Append(into, e.Key)
	}
	for _, star := range module.Stars {
		if other, ok := star.(*py.Module); ok && !other.IsModel {
			in.names(other, seen, into)
		}
	}
}

func (in *Interp) moduleDunder(module *py.Module, name string) py.Value {
	dotted := strings.ReplaceAll(strings.TrimSuffix(packageDir(module.Name), ".py"), "/", ".")
	switch name {
	case "__file__":
		return "/" + module.Name
	case "__name__":
		return dotted
	case "__path__":
		return in.NewList(py.ListKind, "/"+packageDir(module.Name))
	case "__package__":
		return strings.ReplaceAll(path.Dir(module.Name), "/", ".")
	}
	return nil
}

// global returns a module's own name, or one that it star-imports; else nil.
func (in *Interp) global(module *py.Module, name string) py.Value {
	if value := in.ownGlobal(module, name); value != nil {
		return value
	}
	return in.starred(module, name, nil)
}

func (in *Interp) ownGlobal(module *py.Module, name string) py.Value {
	value := module.Globals.Stored(name)
	if value == nil && module.IsModel && in.define(module, name) {
		value = module.Globals.Stored(name)
	}
	if pending, ok := value.(*py.Lazy); ok {
		value = in.force(module, pending)
	}
	return in.Narrow(value)
}

func (in *Interp) define(module *py.Module, name string) bool {
	statements := module.Model.Definitions[name]
	if len(statements) == 0 || module.Defined[name] {
		return false
	}
	module.Defined[name] = true
	in.runTopLevel(module, statements)
	return true
}

func (in *Interp) starred(module *py.Module, name string, seen map[*py.Module]bool) py.Value {
	if module.IsModel {
		in.define(module, "*")
	}
	for _, v := range slices.Backward(module.Stars) {
		other, ok := v.(*py.Module)
		if !ok || seen[other] {
			continue
		}
		if seen == nil {
			seen = map[*py.Module]bool{module: true}
		}
		seen[other] = true
		if !in.mayBind(other, name) {
			continue
		}
		in.start(other, true)
		if value := in.ownGlobal(other, name); value != nil {
			return value
		}
		if value := in.starred(other, name, seen); value != nil {
			return value
		}
	}
	return nil
}

// mayBind spares running a module that cannot give a name.
func (in *Interp) mayBind(module *py.Module, name string) bool {
	if module.IsModel || module.Started {
		return true
	}
	return in.loader.Binds(module.Name, name) || in.loader.Binds(module.Name, "*")
}

func (in *Interp) globalOrBuiltin(module *py.Module, name string) py.Value {
	if value := in.ownGlobal(module, name); value != nil {
		return value
	}
	if builtin := builtins[name]; builtin != nil {
		return builtin
	}
	if strings.HasPrefix(name, "__") {
		if value := in.moduleDunder(module, name); value != nil {
			return value
		}
	}
	value := in.starred(module, name, nil)
	for _, star := range module.Stars {
		if library, ok := star.(*py.Module); ok && value == nil && library.IsModel {
			value = in.Library.External(library.Name + "." + name)
		}
	}
	if value == nil {
		value = in.Installed("builtins." + name)
	}
	in.Put(module.Globals, name, value)
	return value
}
