// Package backwardtwice finds two backward calls through one graph within a training step.
package backwardtwice

import (
	"cmp"
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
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
	causes := map[*event.Operation]source.Span{}
	for freed := range event.Of[event.GraphFreed](pass.Log) {
		if !freed.AcrossPasses() && !pass.WithholdsSplit(&freed.Reuse) {
			report(pass, freed, causes)
		}
	}
}

// report notes in causes the first finding for each shared tensor, so that other backwards through it make no further one.
func report(pass *analysis.Pass, freed *event.GraphFreed, causes map[*event.Operation]source.Span) {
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
	// One loss function often serves two optimizers, and an option tells it what to detach.
	found.Speculative = shared.User != nil && shared.User.Guessed && shared.User.HasOptions || mayFreeOnlyLast(pass, freed)
	if kept := shared.Tensor.Kept; kept != nil && kept.At.Stmt != stmtOf(made) {
		found.Trace[0] = analysis.Step(made, "a tensor is computed here, once")
		found.Trace = append(found.Trace, analysis.Step(kept.At, "it is stored in %s, with its graph", name))
	}
	origin := len(found.Trace)
	var forgot *site.Site
	switch {
	case first.Within != nil:
		found.Message = "each reentrant checkpoint runs a backward of its own through " + name + ", which its function captures"
		found.Help = "Pass " + name + " to `checkpoint` as an argument, or use `use_reentrant=False`."
	case first.IsGrad:
		found.Message = "`autograd.grad` frees the graph of " + name + ", which a later backward needs"
		found.Help = "Pass `create_graph=True` if the gradient is part of a loss, and `retain_graph=True` if it is only read."
	case second.ByFramework:
		found.Help = "The framework calls backward on the loss that is returned. Remove this call, or turn automatic optimization off."
	default:
		forgot = advise(&found, sharingOf(pass, freed, shared), shared.Tensor, name)
		// A helper that makes both calls is right for each alone.
		if call, other := site.Diverge(first.Site, second.Site); forgot == nil && call != other && first.Site != nil && second.Site != nil &&
			first.Site.Function == second.Site.Function && call.Depth < first.Site.Depth {
			found.MoveTo(call.Span())
		}
	}
	cause := found.At
	if forgot == nil {
		cause = cmp.Or(causes[shared.Producer], cause)
		causes[shared.Producer] = cause
	}
	found.Trace = append(found.Trace, analysis.Via(first.Site, second.Site, "this call frees its graph")...)
	if shared.User != nil {
		found.Trace = append(found.Trace, analysis.Step(shared.User.Site, "the second loss uses %s too", name))
		slices.SortStableFunc(found.Trace[origin:], func(a, b finding.Step) int {
			return clockOf(a, shared.User, first) - clockOf(b, shared.User, first)
		})
	}
	found.Trace = append(found.Trace, analysis.Fails(second, first.Site, "finds it freed")...)
	pass.Report(analysis.Claim{
		Guard: freed.Guard, Cause: cause, Leads: []guard.Guard{first.Guard, second.Guard},
		Assumes: analysis.Assumptions(freed.Operations()...),
	}, found)
}

// mayFreeOnlyLast reports whether a loop retains the graph in some passes, and a test that was not decided picks the pass
// that frees it. Such a test is nearly always one for the last pass.
func mayFreeOnlyLast(pass *analysis.Pass, freed *event.GraphFreed) bool {
	guards, second := pass.Guards, freed.Second
	return site.Crossing(freed.First.Pass, second.Pass) != nil && guards.Possible(guards.And(freed.Guard, second.Retains)) &&
		!guards.Possible(guards.And(second.Guard, pass.Regardless(freed.Guard, second.Guard)))
}

// advise fits a finding to losses that have different optimizers. It returns the use that forgot to detach, if it can tell.
func advise(found *finding.Finding, shared sharing, tensor event.Tensor, name string) (forgot *site.Site) {
	if !shared.apart {
		return nil
	}
	found.Help = "The two losses have different optimizers. `detach()` " + name + " in the loss that should not train it, or compute it again for the second."
	if shared.needless != nil {
		forgot = callNaming(shared.needless, tensor)
	}
	if forgot != nil {
		found.MoveTo(forgot.Span())
		found.Message = name + " is not detached here, so two backward calls run through its graph"
		found.Help = "`detach()` " + name + " here: the optimizer of this loss has none of the parameters that made it."
	}
	return forgot
}

func stmtOf(at *site.Site) syntax.Stmt {
	if at == nil {
		return nil
	}
	return at.Stmt
}

// clockOf says when a step of the trace happened: it is the second use, or else belongs to the first backward.
func clockOf(step finding.Step, use *event.Operation, first *event.Backward) int {
	if step.At == use.Site.Span() {
		return use.Clock
	}
	return first.Clock
}
