package host

import (
	"path"
	"slices"

	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// annotated(owner, name) lists the classes in the annotation of a class's field, or of a function's parameter.
func (h *Host) annotated(call args) value {
	name := h.text(call.At(1))
	switch owner := h.in.Plain(call.At(0)).(type) {
	case *py.Class:
		for _, class := range owner.MRO {
			if at := slices.IndexFunc(class.Fields, func(f py.Field) bool { return f.Name == name }); at >= 0 {
				return h.in.AnnotatedClasses(class.Module, class.Fields[at].Annotation)
			}
		}
	default:
		if function, _ := py.Underlying(owner); function != nil {
			if at := slices.IndexFunc(function.Syntax.Params, func(p syntax.Param) bool { return p.Name == name }); at >= 0 {
				return h.in.AnnotatedClasses(function.Module, function.Syntax.Params[at].Annotation)
			}
		}
	}
	return h.in.Tuple()
}

// importFile(path) is the module in one of the project's files.
func (h *Host) importFile(call args) value {
	if found := h.find(call.At(0)); len(found) > 0 && path.Ext(found[0]) == ".py" {
		return h.in.ProjectModule(found[0])
	}
	return h.in.Lost(precision.UnreadFile, "")
}
