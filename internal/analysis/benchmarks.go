package analysis

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// isInBenchmark reports whether a place lies in code that repeats a step only to time it. Nobody minds what such a step learns.
func (p *Pass) isInBenchmark(at source.Span) (isTimed bool) {
	for backward := range event.Of[event.Backward](p.Log) {
		call := backward.Site
		if call == nil || call.File != at.File || backward.Pass == nil || backward.Pass.At == nil || backward.Pass.At.Function != call.Function {
			continue
		}
		body := p.bodies.around(call)
		if len(body) == 0 || at.Start < int(body[0].Extent().Start) || int(body[len(body)-1].Extent().End) < at.End {
			continue
		}
		loop, isFor := backward.Pass.At.Stmt.(*syntax.For)
		if isTimed = isFor && onlyRepeats(loop) && ignoresLoss(body, call.Node) && readsClock(body); !isTimed {
			return false
		}
	}
	return isTimed
}

// onlyRepeats reports whether a loop goes over a range, and never looks at its index.
func onlyRepeats(loop *syntax.For) bool {
	index, isName := loop.Target.(*syntax.Name)
	over, isCall := loop.Iterable.(*syntax.Call)
	return isName && isCall && summary.Dotted(over.Callee) == "range" && len(readsOf(index.ID, loop.Body)) == 0
}

// ignoresLoss reports whether the variable on which a backward is called serves for nothing else.
func ignoresLoss(body []syntax.Stmt, backward syntax.Node) bool {
	method := syntax.MethodOf(backward)
	if method == nil {
		return false
	}
	loss, isNamed := method.Object.(*syntax.Name)
	return !isNamed || !slices.ContainsFunc(readsOf(loss.ID, body), func(attribute string) bool { return attribute != "backward" })
}

// readsOf lists, for each read of a variable, the attribute that is taken from it, or "".
func readsOf(variable string, body []syntax.Stmt) (attributes []string) {
	isVariable := func(node syntax.Node) bool {
		name, ok := node.(*syntax.Name)
		return ok && name.ID == variable
	}
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		if assign, ok := node.(*syntax.Assign); ok && len(assign.Targets) == 1 && isVariable(assign.Targets[0]) {
			syntax.Inspect(assign.Value, visit)
			return false
		}
		if attribute, ok := node.(*syntax.Attribute); ok && isVariable(attribute.Object) {
			attributes = append(attributes, attribute.Name)
			return false
		}
		if isVariable(node) {
			attributes = append(attributes, "")
		}
		return true
	}
	for _, statement := range body {
		syntax.Inspect(statement, visit)
	}
	return attributes
}

func readsClock(body []syntax.Stmt) bool {
	return summary.OfTopLevel(body...).Calls.HasAny("time", "perf_counter", "process_time", "monotonic", "default_timer", "elapsed_time")
}
