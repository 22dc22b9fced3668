package host

import (
	"cmp"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// parametersOf lists a function's named parameters as (name, has_default, default, annotation, place).
func (h *Host) parametersOf(call args) value {
	list := h.in.NewList(py.ListKind)
	function, skip := py.Underlying(h.in.Plain(call.At(0)))
	if function == nil {
		return list
	}
	file := function.Module.Syntax.File
	for i := skip; i < len(function.Syntax.Params); i++ {
		param := &function.Syntax.Params[i]
		if param.Kind >= syntax.StarArgs {
			continue
		}
		annotation := ""
		if param.Annotation != nil {
			annotation = param.Annotation.Extent().In(file).Text()
		}
		list.Add(guard.True, h.in.Tuple(param.Name, function.Default(i) != nil, orNone(function.Default(i)), annotation, &site.Site{File: file, Node: param}))
	}
	return list
}

// parameterKinds has the values of inspect.Parameter's kinds.
var parameterKinds = map[syntax.ParamKind]int64{
	syntax.PositionalOnly: 0, syntax.Positional: 1, syntax.StarArgs: 2, syntax.KeywordOnly: 3, syntax.StarKeywords: 4,
}

// signature(function, absent) lists all parameters as (name, kind, default, is_annotated).
// It is unknown for a library's function, whose model may leave some out.
func (h *Host) signature(call args) value {
	return h.in.Map(call.At(0), func(callee value) value {
		function, bound := py.Underlying(callee)
		class, isClass := callee.(*py.Class)
		if function == nil || function.Module.IsModel || isClass && (class.Overrides("__new__") || class.Open && class.Attrs.Stored("__init__") == nil) {
			return h.in.Derived()
		}
		h.in.Consult(function)
		list := h.in.NewList(py.ListKind)
		for i, param := range function.Syntax.Params {
			if i >= bound || param.Kind == syntax.StarArgs {
				list.Add(guard.True, h.in.Tuple(param.Name, parameterKinds[param.Kind], cmp.Or(function.Default(i), call.At(1)), param.Annotation != nil))
			}
		}
		return list
	})
}
