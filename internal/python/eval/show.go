package eval

import (
	"cmp"
	"fmt"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// Show spells a value for a trace. An alternative that needs a changed setting is marked with ~, an opaque test with ?.
func (in *Interp) Show(value py.Value) string { return in.show(value, 2) }

func (in *Interp) show(value py.Value, depth int) string {
	const mostItems = 5
	several := func(items []py.Guarded, separator string) string {
		if depth == 0 {
			return fmt.Sprint(len(items), " items")
		}
		var parts []string
		for _, item := range items[:min(len(items), mostItems)] {
			mark := ""
			if in.Guards.Shipped(item.Guard) == guard.False {
				mark = "~"
			} else if in.Guards.Mentions(item.Guard, guard.Opaque) {
				mark = "?"
			}
			parts = append(parts, mark+in.show(item.Value, depth-1))
		}
		return strings.Join(parts, separator)
	}
	switch value := value.(type) {
	case *py.Choice:
		return "(" + several(value.Alternatives, " | ") + ")"
	case *py.List:
		return fmt.Sprintf("[%s] of %d", several(value.Items, ", "), len(value.Items))
	case *py.Dict:
		return fmt.Sprintf("dict of %d", len(value.Entries))
	case *py.Instance:
		return value.Class.Name + "()"
	case *py.Class:
		return value.Name
	case *py.Option:
		return py.Repr(value.Shipped)
	case *py.Symbol:
		return cmp.Or(value.Path, "unknown") + in.Library.Show(value)
	}
	if py.IsConstant(value) {
		return py.Repr(value)
	}
	return fmt.Sprintf("%T", value)
}

func (in *Interp) trace(statement syntax.Stmt, value py.Value) {
	if in.Trace != nil && !in.frame.isLibrary {
		in.Trace(statement.Extent().In(in.frame.module.Syntax.File), value)
	}
}
