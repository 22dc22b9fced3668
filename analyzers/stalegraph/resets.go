package stalegraph

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// resetElsewhere reports whether the file offers a way to reset the holder, beyond its one initialisation.
func resetElsewhere(pass *analysis.Pass, store *site.Store) bool {
	if store.At.Function == nil {
		return false
	}
	count := 0
	pass.InspectFile(store.At.File, resetCounter(store, &count))
	return count > 1 || len(resetters(pass, store)) > 0
}

// resetUnseen returns the paths on which code that was not followed may reset a holder between two moments.
func resetUnseen(pass *analysis.Pass, store *site.Store, from, to event.Moment) guard.Guard {
	methods := resetters(pass, store)
	for callback := range event.Of[event.Callback](pass.Log) {
		if pass.NoteSearch(callback.Definition.File); mayReset(callback.Definition.Function, store, methods) {
			return guard.True
		}
	}
	attribute, ok := store.Holder.(*syntax.Attribute)
	if !ok {
		return guard.False
	}
	paths := guard.False
	for _, method := range methods {
		paths = pass.Guards.Or(paths, pass.WhereMayCall(method, from, to, event.InstanceOf(store.At.Function.Class.Target.ID)))
	}
	for touched := range event.Of[event.UnknownTouched](pass.Log) {
		if from.Clock < touched.Clock && touched.Clock < to.Clock && (touched.Name == attribute.Name || slices.Contains(methods, touched.Name)) {
			paths = pass.Guards.Or(paths, touched.Guard)
		}
	}
	return paths
}

// mayReset reports whether a function, other than those that led to the store, assigns or clears something of the holder's name.
func mayReset(function *syntax.Function, store *site.Store, resetters []string) bool {
	for call := store.At; call != nil; call = call.Caller {
		if call.Function == function {
			return false
		}
	}
	name := lastName(store.Holder)
	isHolder := func(e syntax.Expr) bool { return lastName(e) == name }
	resets := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			return slices.ContainsFunc(node.Targets, isHolder)
		case *syntax.Attribute:
			return slices.Contains(resetters, node.Name) || isResetMethod(node) && isHolder(node.Object)
		case *syntax.Call:
			return lastName(node.Callee) == "setattr" && len(node.Args) > 1 && isHolder(node.Args[1].Value)
		}
		return false
	}
	return name != "" && slices.ContainsFunc(function.Code().Body, func(statement syntax.Stmt) bool { return syntax.Contains(statement, resets) })
}

// isResetMethod reports whether a method, which may be nil, leaves its object without a graph.
func isResetMethod(method *syntax.Attribute) bool {
	return method != nil && (method.Name == "clear" || method.Name == "detach_")
}

// lastName returns the name of a variable or an attribute, or the text of a string.
func lastName(e syntax.Expr) (name string) {
	switch e := e.(type) {
	case *syntax.Name:
		name = e.ID
	case *syntax.Attribute:
		name = e.Name
	case *syntax.Constant:
		name, _ = e.Value.(string)
	}
	return name
}

// resetters names the other methods of the storing class that reset the holder, and need no arguments.
func resetters(pass *analysis.Pass, store *site.Store) (names []string) {
	storing := store.At.Function
	if storing == nil || storing.Class == nil {
		return nil
	}
	pass.NoteSearch(store.At.File)
	for _, member := range storing.Class.Body {
		definition, ok := member.(*syntax.FunctionDef)
		if !ok || definition.Function == storing || definition.Function.Name == "__init__" {
			continue
		}
		method := definition.Function
		needsNoArguments := len(method.Params) == 1 || len(method.Params) > 1 && method.Params[1].Default != nil
		if !needsNoArguments {
			continue
		}
		count := 0
		if syntax.Inspect(definition, resetCounter(store, &count)); count > 0 {
			names = append(names, method.Name)
		}
	}
	return names
}

// resetCounter counts the statements that assign, clear or delete the holder, outside the storing function.
func resetCounter(store *site.Store, count *int) func(syntax.Node) bool {
	return func(node syntax.Node) bool {
		var targets []syntax.Expr
		switch node := node.(type) {
		case *syntax.FunctionDef:
			return node.Function.Range != store.At.Function.Range
		case *syntax.Assign:
			if node.Value != nil {
				targets = node.Targets
			}
		case *syntax.Delete:
			targets = node.Targets
		case *syntax.Call:
			if method := syntax.MethodOf(node); isResetMethod(method) {
				targets = []syntax.Expr{method.Object}
			}
		}
		if includes(targets, store.Holder) {
			*count++
		}
		return true
	}
}

func includes(targets []syntax.Expr, holder syntax.Expr) bool {
	return slices.ContainsFunc(targets, func(target syntax.Expr) bool {
		if several, ok := target.(*syntax.Sequence); ok {
			return includes(several.Items, holder)
		}
		return summary.Same(target, holder)
	})
}
