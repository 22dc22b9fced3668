package stalegraph

import (
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

func fixes(pass *analysis.Pass, hop event.Hop, store *site.Store, reuse *event.Reuse) []finding.Fix {
	if store == nil {
		return nil
	}
	return append(detach(pass, hop, store, reuse), resetAlways(pass, store, reuse)...)
}

func detach(pass *analysis.Pass, hop event.Hop, store *site.Store, reuse *event.Reuse) []finding.Fix {
	if store.Nested && store.Value == nil || takesDerivatives(pass) {
		return nil
	}
	// Where the first backward needs the tensor's graph, it can be cut only afterwards.
	backward := reuse.First.Site
	if name, ok := store.Holder.(*syntax.Name); ok && store != hop.Tensor.Kept && hop.Visited && hop.Producer.Pass != nil && !store.Nested {
		if _, accumulates := store.At.Stmt.(*syntax.AugAssign); accumulates || backward == nil || backward.Function != store.At.Function ||
			backward.File != store.At.File || reuse.First.Pass == nil || hop.Producer.Pass.Loop != reuse.First.Pass.Loop {
			return nil
		}
		line := name.ID + " = " + name.ID + ".detach()"
		probed := name.ID + " = " + analysis.IsTensor.Of(name.ID) + ".detach()"
		return analysis.Fix("Detach `"+name.ID+"` after the backward", false, analysis.Probed(analysis.LineAfter(backward, line), line, probed))
	}
	// Without another source of gradients the loss would be left with no graph at all.
	if store.Value == nil || reuse.Second.LatestLeafUse <= reuse.First.Clock || isCache(store) {
		return nil
	}
	return analysis.Fix("Store it detached", false, analysis.Detach(store.At.File, store.Value, analysis.IsTensor))
}

// takesDerivatives reports whether the run calls autograd.grad, which a detached input would break.
func takesDerivatives(pass *analysis.Pass) bool {
	return event.Any(pass.Log, func(backward *event.Backward) bool {
		return backward.IsGrad
	})
}

// isCache reports whether a tensor is stored under a key. Detached there, what it was computed from would never train.
func isCache(store *site.Store) bool {
	assignment, ok := store.At.Stmt.(*syntax.Assign)
	if !ok {
		return false
	}
	_, keyed := assignment.Targets[0].(*syntax.Subscript)
	return keyed
}

// resetAlways is for a training loop that resets the holder under a condition: it takes the reset out of the condition.
func resetAlways(pass *analysis.Pass, store *site.Store, reuse *event.Reuse) []finding.Fix {
	resets := resetRecognizer(pass, store)
	// The innermost test after the backward comes first.
	for at := reuse.First.Site; at != nil; at = at.Caller {
		for _, test := range testsAfter(at, reuse.First.Pass) {
			if edits := hoist(at.File, test, resets); edits != nil {
				return analysis.Fix("Clear it after every backward", false, edits)
			}
		}
	}
	return nil
}

// testsAfter lists the if statements that follow a call, in its function and within the loop around the backward.
func testsAfter(call *site.Site, pass *site.Pass) (tests []*syntax.If) {
	var scope syntax.Node
	if pass != nil && pass.At != nil && pass.At.Function == call.Function && pass.At.File == call.File {
		scope = pass.At.Stmt
	} else if call.Function != nil && (pass == nil || pass.At == nil || call.Depth > pass.At.Depth) {
		scope = &syntax.With{Body: call.Function.Code().Body}
	}
	syntax.Inspect(scope, func(node syntax.Node) bool {
		if test, ok := node.(*syntax.If); ok && test.Start >= call.Stmt.Extent().End {
			tests = append(tests, test)
			return false
		}
		return true
	})
	return tests
}

// resetRecognizer tells the statements that may empty the holder, by its name. The trial shows whether they do.
func resetRecognizer(pass *analysis.Pass, store *site.Store) func(syntax.Stmt) bool {
	name := summary.LastName(store.Holder)
	isResetter := func(called string) (resets bool) {
		pass.InspectFile(store.At.File, func(node syntax.Node) bool {
			definition, ok := node.(*syntax.FunctionDef)
			resets = resets || ok && definition.Function.Name == called && mayReset(definition.Function, store, nil)
			return !ok
		})
		return resets
	}
	return func(statement syntax.Stmt) bool {
		switch statement := statement.(type) {
		case *syntax.Assign:
			return name != "" && len(statement.Targets) == 1 && summary.LastName(statement.Targets[0]) == name
		case *syntax.ExprStmt:
			call, ok := statement.Value.(*syntax.Call)
			if !ok || len(call.Args) > 0 {
				return false
			}
			method := syntax.MethodOf(call)
			return isResetMethod(method) && summary.LastName(method.Object) == name || isResetter(summary.LastName(call.Callee))
		}
		return false
	}
}

// hoist moves the resets among an if statement's own statements to before it. It returns nothing if what they would pass may read the holder.
func hoist(file *source.File, test *syntax.If, resets func(syntax.Stmt) bool) []finding.Edit {
	indent, ok := analysis.Indent(file, test)
	if !ok {
		return nil
	}
	var moved strings.Builder
	var removals []finding.Edit
	passed := []syntax.Node{test.Test}
	for _, statement := range test.Then {
		if !resets(statement) {
			passed = append(passed, statement)
			continue
		}
		inner, end, ok := analysis.OwnLines(file, statement)
		if !ok || len(test.Then) > 1 && mentionsSubject(statement, passed) {
			return nil
		}
		start := int(statement.Extent().Start)
		moved.WriteString(file.Text[start:end] + "\n" + indent)
		removals = append(removals, finding.Edit{At: source.Span{File: file, Start: start - len(inner) - 1, End: int(end)}})
	}
	switch {
	case len(removals) == 0 || len(removals) == len(test.Then) && (len(test.Else) > 0 || mayHaveEffect(test.Test)):
		return nil
	case len(removals) == len(test.Then):
		whole := source.Span{File: file, Start: int(test.Start), End: removals[len(removals)-1].At.End}
		return []finding.Edit{{At: whole, Text: strings.TrimSuffix(moved.String(), "\n"+indent)}}
	}
	return append([]finding.Edit{analysis.Insert(file, test.Start, moved.String())}, removals...)
}

// mentionsSubject reports whether any of the nodes mentions what a reset assigns, or what it calls a method of.
func mentionsSubject(reset syntax.Stmt, nodes []syntax.Node) bool {
	var subject syntax.Expr
	switch reset := reset.(type) {
	case *syntax.Assign:
		subject = reset.Targets[0]
	case *syntax.ExprStmt:
		if method := syntax.MethodOf(reset.Value); method != nil {
			subject = method.Object
		}
	}
	name := summary.LastName(subject)
	isSubject := func(node syntax.Node) bool { return summary.LastName(node) == name }
	return name != "" && slices.ContainsFunc(nodes, func(node syntax.Node) bool { return syntax.Contains(node, isSubject) })
}

// mayHaveEffect reports whether a test may have an effect, so that it cannot be dropped.
func mayHaveEffect(test syntax.Expr) bool {
	return syntax.Contains(test, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Call:
			return summary.LastName(node.Callee) != "len"
		case *syntax.Walrus:
			return true
		}
		return false
	})
}
