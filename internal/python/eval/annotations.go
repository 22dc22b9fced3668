package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// AnnotatedClasses lists the classes that an annotation in a module names: `Optional[A]`, `A | None` and `"A"` all name A.
func (in *Interp) AnnotatedClasses(module *py.Module, annotation syntax.Expr) *py.List {
	classes := in.Tuple()
	var visit func(e syntax.Expr)
	visit = func(e syntax.Expr) {
		switch e := e.(type) {
		case *syntax.Binary:
			visit(e.Left)
			visit(e.Right)
		case *syntax.Sequence:
			for _, item := range e.Items {
				visit(item)
			}
		case *syntax.Subscript:
			if wrapper := summary.LastName(e.Object); wrapper == "Optional" || wrapper == "Union" || wrapper == "Annotated" {
				visit(e.Index)
			} else {
				visit(e.Object)
			}
		default:
			text, quoted := summary.Literal(e)
			if !quoted {
				text = summary.Dotted(e)
			}
			if class, ok := in.Plain(in.dottedGlobal(module, text)).(*py.Class); ok {
				classes.Add(guard.True, class)
			}
		}
	}
	visit(annotation)
	return classes
}

// dottedGlobal evaluates a chain of names such as `a.b`. It returns nil for any other text.
func (in *Interp) dottedGlobal(module *py.Module, text string) py.Value {
	parts := strings.Split(text, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return !isIdentifier(part) }) {
		return nil
	}
	value := in.globalOrBuiltin(module, parts[0])
	for _, part := range parts[1:] {
		value = in.Attr(value, part)
	}
	return value
}
