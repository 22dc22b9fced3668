package graphretained

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// place returns the code that should have detached: the store, or the call that hands the tensor to a helper such as
// a meter, which only adds up or collects what it gets.
func place(kept *keptGraph, loop *site.Loop) *site.Site {
	at := kept.Store.At
	if !storesArgument(kept.Store) {
		return at
	}
	for loop.At != nil && at.Depth > loop.At.Depth {
		call, ok := at.Caller.Node.(*syntax.Call)
		if !ok || len(call.Args) == 0 || computes(at.Caller, kept.producers, map[event.Node]bool{}) {
			break
		}
		at = at.Caller
	}
	return at
}

// storesArgument reports whether what is stored can come from the caller, and not only from the object's own state.
func storesArgument(store *site.Store) (found bool) {
	function, value := store.At.Function, syntax.Node(store.At.Stmt)
	if store.Value != nil {
		value = store.Value
	}
	if function == nil || len(function.Params) == 0 {
		return false
	}
	syntax.Inspect(value, func(node syntax.Node) bool {
		name, ok := node.(*syntax.Name)
		found = found || ok && (function.Class == nil || name.ID != function.Params[0].Name)
		return !found
	})
	return found
}

// computes reports whether a call has done more to make these nodes than to weigh and add its arguments.
func computes(call *site.Site, edges []event.Edge, seen map[event.Node]bool) bool {
	return slices.ContainsFunc(edges, func(e event.Edge) bool {
		op := e.Op()
		if seen[e.Node] || op == nil || !slices.ContainsFunc(op.Site.Stack(), func(at *site.Site) bool { return site.Same(at, call) }) {
			return false
		}
		seen[e.Node] = true
		return !isSum(e) && op.Name != "*" && op.Name != "/" || computes(call, slices.Collect(e.Next()), seen)
	})
}
