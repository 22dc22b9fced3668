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
	at, passed := kept.Store.At, kept.Store.At.Stmt
	if kept.Store.Value != nil {
		passed = kept.Store.Value
	} else if sum, ok := passed.(*syntax.AugAssign); ok {
		passed = sum.Value
	}
	for loop.At != nil && at.Depth > loop.At.Depth && at.Function != nil && usesAny(passed, arguments(at.Function)) {
		call, ok := at.Caller.Node.(*syntax.Call)
		if !ok || len(call.Args) == 0 || computes(at.Caller, kept.producers, map[event.Node]bool{}) {
			break
		}
		at, passed = at.Caller, call
	}
	return at
}

// arguments names a function's parameters other than self, and the variables of its loops over them.
func arguments(function *syntax.Function) (names []string) {
	for i, param := range function.Params {
		if i > 0 || function.Class == nil {
			names = append(names, param.Name)
		}
	}
	for _, statement := range function.Code().Body {
		if loop, ok := statement.(*syntax.For); ok && usesAny(loop.Iterable, names) {
			syntax.Inspect(loop.Target, func(node syntax.Node) bool {
				if name, ok := node.(*syntax.Name); ok {
					names = append(names, name.ID)
				}
				return true
			})
		}
	}
	return names
}

// usesAny reports whether code uses one of the variables, other than as an index.
func usesAny(code syntax.Node, names []string) (uses bool) {
	syntax.Inspect(code, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subscript:
			uses = uses || usesAny(node.Object, names)
			return false
		case *syntax.Name:
			uses = uses || slices.Contains(names, node.ID)
		}
		return !uses
	})
	return uses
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
