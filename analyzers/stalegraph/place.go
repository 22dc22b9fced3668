package stalegraph

import (
	"slices"

	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// receiver follows a tensor that is computed once out of the helpers that return it, since they have other callers
// that need the graph. It gives the call that forgot to detach, or nil if no helper returns the tensor.
func receiver(at *site.Site, store *site.Store, loop *site.Loop) (call *site.Site) {
	returns := isReturned(at) || store != nil && returnsVariable(store)
	for returns && at.Caller != nil && !runsIn(loop.At, at) {
		if _, isCall := at.Caller.Node.(*syntax.Call); !isCall {
			break
		}
		at, call = at.Caller, at.Caller
		returns = isReturned(at)
	}
	return call
}

func isReturned(at *site.Site) bool {
	_, ok := at.Stmt.(*syntax.Return)
	return ok
}

// runsIn reports whether inner lies in the very call of a function that holds at, or in what that calls.
func runsIn(inner, at *site.Site) bool {
	return slices.ContainsFunc(inner.Stack(), func(outer *site.Site) bool {
		return outer.Function == at.Function && site.Same(outer.Caller, at.Caller)
	})
}

// returnsVariable reports whether the storing function returns just the variable that it assigns.
func returnsVariable(store *site.Store) (found bool) {
	variable, ok := store.Holder.(*syntax.Name)
	if !ok || store.At.Function == nil || store.Nested || store.Appended {
		return false
	}
	for _, statement := range store.At.Function.Code().Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			if exit, ok := node.(*syntax.Return); ok {
				name, isName := exit.Value.(*syntax.Name)
				found = found || isName && name.ID == variable.ID
			}
			_, nested := node.(*syntax.FunctionDef)
			return !nested
		})
	}
	return found
}
