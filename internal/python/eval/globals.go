package eval

import (
	"path"
	"slices"
	"strings"
)

func (in *Interp) moduleAttr(module *Module, name string) Value {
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
	if name == "__dict__" {
		return in.namespace(module)
	}
	return in.moduleDunder(module, name)
}

// namespace is globals(): the names of a module with every import resolved.
func (in *Interp) namespace(module *Module) Value {
	return in.Call(in.Installed("builtins.Namespace"), Positional(module))
}

// names lists what a project module binds, star imports included.
func (in *Interp) names(module *Module, seen map[*Module]bool, into *List) {
	if seen[module] {
		return
	}
	seen[module] = true
	in.start(module, true)
	for _, e := range module.Globals.entries {
		in.Append(into, e.key)
	}
	for _, star := range module.stars {
		if other, ok := star.(*Module); ok && !other.IsModel {
			in.names(other, seen, into)
		}
	}
}

func (in *Interp) moduleDunder(module *Module, name string) Value {
	dotted := strings.ReplaceAll(strings.TrimSuffix(packageDir(module.Name), ".py"), "/", ".")
	switch name {
	case "__file__":
		return "/" + module.Name
	case "__name__":
		return dotted
	case "__package__":
		return strings.ReplaceAll(path.Dir(module.Name), "/", ".")
	}
	return nil
}

// global returns a module's own name, or one that it star-imports; else nil.
func (in *Interp) global(module *Module, name string) Value {
	if value := in.ownGlobal(module, name); value != nil {
		return value
	}
	return in.starred(module, name, nil)
}

func (in *Interp) ownGlobal(module *Module, name string) Value {
	value := module.Globals.stored(name)
	if value == nil && module.IsModel && in.define(module, name) {
		value = module.Globals.stored(name)
	}
	if pending, ok := value.(*lazy); ok {
		value = in.force(module, pending)
	}
	return in.Narrow(value)
}

func (in *Interp) define(module *Module, name string) bool {
	statements := module.model.Definitions[name]
	if len(statements) == 0 || module.defined[name] {
		return false
	}
	module.defined[name] = true
	in.runTopLevel(module, statements)
	return true
}

func (in *Interp) starred(module *Module, name string, seen map[*Module]bool) Value {
	if module.IsModel {
		in.define(module, "*")
	}
	for _, v := range slices.Backward(module.stars) {
		other, ok := v.(*Module)
		if !ok || seen[other] {
			continue
		}
		if seen == nil {
			seen = map[*Module]bool{module: true}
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
func (in *Interp) mayBind(module *Module, name string) bool {
	if module.IsModel || module.started {
		return true
	}
	return in.loader.Binds(module.Name, name) || in.loader.Binds(module.Name, "*")
}

func (in *Interp) globalOrBuiltin(module *Module, name string) Value {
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
	for _, star := range module.stars {
		if library, ok := star.(*Module); ok && value == nil && library.IsModel {
			value = in.Library.External(library.Name + "." + name)
		}
	}
	if value == nil {
		value = in.Installed("builtins." + name)
	}
	in.Put(module.Globals, name, value)
	return value
}
