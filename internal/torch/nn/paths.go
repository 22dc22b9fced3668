package nn

import (
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// notePath names a parameter after the module whose parameters the project asks for, if that says more than its name so far.
func notePath(leaf *event.Leaf, owner, name string) {
	if owner != "" && strings.Count(owner, ".")+strings.Count(name, ".") > strings.Count(leaf.Path, ".") {
		leaf.Path = owner + name
	}
}

// listedModule returns "critic.net." for a call of `critic.net.parameters()`, and nothing for any other place.
func listedModule(at *site.Site) string {
	if at == nil {
		return ""
	}
	if call, ok := at.Node.(*syntax.Call); ok {
		if method, ok := call.Callee.(*syntax.Attribute); ok && strings.HasSuffix(method.Name, "parameters") {
			return dotted(method.Object, at)
		}
	}
	return ""
}

// dotted spells a chain of attributes, with a dot at its end. A constructor's self is spelled as what its result is assigned to.
func dotted(e syntax.Expr, at *site.Site) string {
	switch e := e.(type) {
	case *syntax.Attribute:
		return dotted(e.Object, at) + e.Name + "."
	case *syntax.Name:
		method := at.Function
		if method == nil || method.Class == nil || len(method.Params) == 0 || method.Params[0].Name != e.ID {
			return e.ID + "."
		}
		if method.Name == "__init__" && at.Caller != nil {
			if assign, ok := at.Caller.Stmt.(*syntax.Assign); ok && assign.Value == at.Caller.Node {
				return dotted(assign.Targets[0], at.Caller)
			}
		}
	}
	return ""
}
