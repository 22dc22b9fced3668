package eval

import (
	"strings"
	"unicode"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Installed returns what a dotted name outside the project stands for.
func (in *Interp) Installed(dotted string) py.Value {
	if model := in.modelModule(dotted); model != nil {
		return model
	}
	parent, name, nested := cutLast(dotted)
	if !nested {
		return in.external("", dotted)
	}
	return in.Attr(in.Installed(parent), name)
}

func cutLast(dotted string) (before, last string, found bool) {
	at := strings.LastIndexByte(dotted, '.')
	return dotted[:max(at, 0)], dotted[at+1:], at >= 0
}

func (in *Interp) modelModule(dotted string) *py.Module {
	model := in.loader.Model(dotted)
	if model == nil {
		return nil
	}
	key := ":" + dotted
	if in.modules[key] == nil {
		module := newModule(dotted)
		module.Syntax, module.Model, module.IsModel, module.Defined = model.Syntax, model, true, map[string]bool{}
		in.modules[key] = module
	}
	return in.modules[key]
}

// external resolves an attribute of a library's module that no model defines directly.
func (in *Interp) external(parent, name string) py.Value {
	known, ok := in.externals[[2]string{parent, name}]
	if !ok {
		known = in.findExternal(parent, name, strings.TrimPrefix(parent+"."+name, "."))
		in.externals[[2]string{parent, name}] = known
	}
	return known
}

func (in *Interp) findExternal(parent, name, dotted string) py.Value {
	if model := in.modelModule(dotted); model != nil {
		return model
	}
	if native := in.Library.External(dotted); native != nil {
		return native
	}
	// Libraries export from their packages what their inner modules define.
	for outer := parent; outer != ""; {
		shorter, last, nested := cutLast(outer)
		if model := in.modelModule(outer); model != nil {
			if value := in.exported(model, name, outer != parent); value != nil {
				return value
			}
			break
		}
		if outer = shorter; !nested || isCapitalized(last) {
			break
		}
	}
	return &py.Symbol{Path: dotted, Name: name}
}

func isCapitalized(name string) bool {
	name = strings.TrimLeft(name, "_")
	return name != "" && unicode.IsUpper(rune(name[0]))
}

// exported asks a model for a name, through its __getattr__ if it has one.
func (in *Interp) exported(model *py.Module, name string, fromInner bool) py.Value {
	if fromInner && (isCapitalized(name) || in.global(model, "__exports_inner__") == true) {
		if value := in.global(model, name); value != nil {
			return value
		}
	}
	if dynamic := in.global(model, "__getattr__"); dynamic != nil {
		entry := in.Paths
		in.Paths = guard.True
		defer func() { in.Paths = entry }()
		if value := in.Call(dynamic, py.Positional(name)); value != py.None {
			return value
		}
	}
	return nil
}
