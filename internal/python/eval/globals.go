package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/py"
)

func (in *Interp) moduleAttr(module *py.Module, name string) py.Value {
	if module.IsModel {
		return in.modelAttr(module, name)
	}
	in.start(module, true)
	if value := in.global(module, name); value != nil {
		return value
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

// modelAttr remembers where it found a name that a model does not define itself, as that takes a long search.
func (in *Interp) modelAttr(model *py.Module, name string) py.Value {
	switch found := model.Found.Stored(name).(type) {
	case nil:
	case starredFrom:
		if value := cmp.Or(in.Get(model.Globals, name), in.ownGlobal(found.Module, name)); value != nil {
			return value
		}
	default:
		return cmp.Or(in.Get(model.Globals, name), found)
	}
	if own := in.ownGlobal(model, name); own != nil {
		return own
	}
	value := in.starred(model, name, nil)
	var found py.Value = starredFrom{model.BinderOf(name)}
	if value == nil {
		value = in.external(model.Name, name)
		found = value
	}
	// While a definition runs, a name may only seem to be missing.
	if in.defining == 0 && model.Found.Stored(name) == nil {
		model.Found.Add(py.Slot{Key: name, Value: found})
	}
	return value
}

// starredFrom is the module from which a star import gives a name.
type starredFrom struct{ *py.Module }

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
	in.defining++
	in.runTopLevel(module, statements)
	in.defining--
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
