package backwardtwice

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func fixes(pass *analysis.Pass, freed *event.GraphFreed) []finding.Fix {
	first, at := freed.First, freed.First.Site
	switch {
	case first.Within != nil:
		return analysis.Fix("Use a non-reentrant checkpoint", false, analysis.SetKeyword(at, analysis.CallAt(at, "checkpoint"), "use_reentrant", "False"))
	case stepsBetween(pass, freed):
		return nil
	case first.IsGrad:
		call := analysis.CallAt(at, "grad")
		return append(createGraph(at, call), retainGraph(at, call)...)
	case freed.Second.ByFramework:
		return nil
	}
	return retainGraph(at, analysis.CallAt(at, "backward"))
}

// stepsBetween reports whether a step lies between the calls. It would turn the crash into an in-place error, or a wrong gradient.
func stepsBetween(pass *analysis.Pass, freed *event.GraphFreed) bool {
	return event.Any(pass.Log, func(step *event.Step) bool {
		return freed.First.Clock < step.Clock && step.Clock < freed.Second.Clock
	})
}

// createGraph is for a gradient that goes into a loss: with retain_graph it would be a constant there.
func createGraph(at *site.Site, call *syntax.Call) []finding.Fix {
	edits := analysis.SetKeyword(at, call, "create_graph", "True")
	if edits == nil {
		return nil
	}
	if slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool { return arg.Keyword == "retain_graph" }) {
		edits = append(edits, analysis.SetKeyword(at, call, "retain_graph", "True")...)
	}
	return analysis.Fix("Make the gradient differentiable with `create_graph=True`", false, append(edits, analysis.IsDifferentiated.Around(at.File, call)...))
}

func retainGraph(at *site.Site, call *syntax.Call) []finding.Fix {
	return analysis.Fallback(analysis.Fix("Keep the graph with `retain_graph=True`", false, analysis.SetKeyword(at, call, "retain_graph", "True")))
}
