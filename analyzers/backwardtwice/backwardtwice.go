// Package backwardtwice finds two backward calls through one graph within a training step.
package backwardtwice

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "backward-twice",
	Summary: "Two backward calls run through the same graph",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for freed := range event.Of[event.GraphFreed](pass.Log) {
		if !freed.AcrossPasses() {
			report(pass, freed)
		}
	}
}

func report(pass *analysis.Pass, freed *event.GraphFreed) {
	first, second := freed.First, freed.Second
	shared := freed.Path[max(0, slices.IndexFunc(freed.Path, func(hop event.Hop) bool { return hop.Visited }))]
	name := analysis.Held(shared.Tensor, "a shared tensor")
	made := shared.Tensor.Made
	if shared.Tensor.Bound != nil {
		made = shared.Tensor.Bound.At
	}
	found := finding.Finding{
		At:       first.Site.Span(),
		Message:  "this backward frees the graph of " + name + ", which a later backward needs",
		Predicts: analysis.SecondBackward,
		Help: "Add the losses and call backward once; or `detach()` " + name + " in the loss that should not train it. " +
			"If both calls need the graph, give `retain_graph=True` to the first, not the last, and step only after both.",
		Fixes:    fixes(pass, freed),
		Evidence: analysis.Evidence(second.Site),
		Trace:    []finding.Step{analysis.Step(made, "%s is computed here, once", name)},
	}
	switch {
	case first.Within != nil:
		found.Message = "each reentrant checkpoint runs a backward of its own through " + name + ", which its function captures"
		found.Help = "Pass " + name + " to `checkpoint` as an argument, or use `use_reentrant=False`."
	case first.IsGrad:
		found.Message = "`autograd.grad` frees the graph of " + name + ", which a later backward needs"
		found.Help = "Pass `create_graph=True` if the gradient is part of a loss, and `retain_graph=True` if it is only read."
	case second.ByFramework:
		found.Help = "The framework calls backward on the loss that is returned. Remove this call, or turn automatic optimization off."
	}
	found.Trace = append(found.Trace, analysis.Via(first.Site, second.Site, "this call frees its graph")...)
	if shared.User != nil {
		found.Trace = append(found.Trace, analysis.Step(shared.User.Site, "the second loss uses %s too", name))
		slices.SortStableFunc(found.Trace[1:], func(a, b finding.Step) int {
			return order(a, shared.User, first) - order(b, shared.User, first)
		})
	}
	found.Trace = append(found.Trace, analysis.Fails(second, first.Site, "finds it freed")...)
	pass.Report(analysis.Claim{
		Guard: freed.Guard, Leads: []guard.Guard{first.Guard, second.Guard},
		Assumes: analysis.Assumptions(freed.Operations()...),
	}, found)
}

// order puts the second use before the first backward if it happened before.
func order(step finding.Step, use *event.Operation, first *event.Backward) int {
	if step.At == use.Site.Span() {
		return use.Clock
	}
	return first.Clock
}
