// Package stalegraph finds a tensor that carries one training step's graph into the next.
package stalegraph

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "stale-graph",
	Summary: "A tensor carries a graph from one training step into the next",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for freed := range event.Of[event.GraphFreed](pass.Log) {
		if freed.AcrossPasses() {
			report(pass, freed.Guard, &freed.Reuse, nil)
		}
	}
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if changed.IsLeftover() {
			report(pass, changed.Guard, changed.Retained, changed.Write)
		}
	}
}

// carrier returns the hop at which the new graph meets the old, and where the project holds that tensor.
func carrier(reuse *event.Reuse) (event.Hop, *site.Store) {
	old := reuse.Path[max(0, slices.IndexFunc(reuse.Path, func(hop event.Hop) bool { return hop.Producer.Clock < reuse.First.Clock })):]
	// The tensor may also have been put away after the first backward.
	for _, hop := range slices.Backward(reuse.Path[:len(reuse.Path)-len(old)+1]) {
		isOld := hop.Producer.Clock < reuse.First.Clock || site.Crossing(hop.Producer.Pass, reuse.Second.Pass) != nil
		if kept := hop.Tensor.Kept; kept != nil && isOld {
			return hop, kept
		}
	}
	if old[0].Tensor.Bound == nil {
		return old[0], writtenInPlace(old[0].Producer.Site)
	}
	return old[0], old[0].Tensor.Bound
}

// writtenInPlace takes a call such as `self.center.mul_(m).add_(x)` for a store to the attribute. It returns nil for any other place.
func writtenInPlace(at *site.Site) *site.Store {
	if at == nil {
		return nil
	}
	receiver := at.Node
	for call, ok := receiver.(*syntax.Call); ok; call, ok = receiver.(*syntax.Call) {
		method, isMethod := call.Callee.(*syntax.Attribute)
		if !isMethod || !strings.HasSuffix(method.Name, "_") {
			return nil
		}
		receiver = method.Object
	}
	if _, isAttribute := receiver.(*syntax.Attribute); !isAttribute || receiver == at.Node {
		return nil
	}
	return &site.Store{At: at, Holder: receiver}
}

// report is given the optimizer's step if the old graph was retained. The backward then fails on the changed weights instead.
func report(pass *analysis.Pass, g guard.Guard, reuse *event.Reuse, step *event.Write) {
	if pass.WithholdsSplit(reuse) {
		return
	}
	hop, store := carrier(reuse)
	first, second := reuse.First, reuse.Second
	loop := site.Crossing(first.Pass, second.Pass)
	// A call that nothing shows to be a module may detach what it gets, and may make no graph.
	if hop.User != nil && hop.User.Guessed || hop.Producer.Guessed && hop.Producer.Clock < loop.Began {
		pass.Withhold(second.Site, cmp.Or(hop.User, hop.Producer).Site.Span())
		return
	}
	at, name := hop.Producer.Site, "this result"
	if store != nil {
		at, name = store.At, analysis.QuoteNode(store.At, store.Holder)
	} else if hop.Producer.Clock > loop.Began {
		pass.Withhold(second.Site, at.Span()) // nothing in the project was seen to carry it over
		return
	}
	found := finding.Finding{At: at.Span(), Predicts: analysis.SecondBackward, Evidence: analysis.Evidence(second.Site)}
	found.Speculative = isSpeculative(pass, reuse, hop.Producer, store)
	// Between calls that no script makes, the real caller may reset the state in ways that were not run.
	if pass.IsMadeUp(loop) && hop.Producer.Clock > loop.Began && resetElsewhere(pass, store) {
		return
	}
	if store != nil && hop.User != nil && !pass.Crashed {
		// Unknown code on a schedule, such as a validation, leaves the other steps as they are.
		reset := pass.Guards.Sometimes(resetUnseen(pass, store, hop.Producer.Moment, hop.User.Moment), guard.Opaque|guard.Unproven)
		if g = pass.Guards.Unless(g, reset); reset != guard.False && !pass.Guards.Possible(g) {
			pass.Withhold(second.Site, at.Span())
			return
		}
	}
	arises := name + " gets a tensor with a graph"
	if store == nil {
		arises = "this result has a graph"
	}
	found.Trace = analysis.Via(at, first.Site, "%s", arises)
	if call := receiver(at, store, loop); call != nil && hop.Producer.Clock < loop.Began {
		found.MoveTo(call.Span())
		name = "the result of " + analysis.QuoteNode(call, call.Node.(*syntax.Call).Callee)
		found.Trace = []finding.Step{analysis.Step(at, "the graph is made here"), analysis.Step(call, "this call returns the tensor with its graph")}
		store = &site.Store{At: call, Holder: call.Node, Value: call.Node}
	}
	const notRetain = " `retain_graph=True` and `clone()` do not help."
	switch {
	case hop.Producer.Clock < loop.Began:
		found.Message = name + " is computed once, with a graph, and used in every training step"
		found.Help = "Compute it inside the loop if it should be trained; otherwise compute it under `torch.no_grad()`, or `detach()` it." + notRetain
	case store.Appended:
		found.Message = name + " still holds the previous step's graph"
		found.Help = "Clear it after every backward, on every path to the next forward; or store detached tensors." + notRetain
	default:
		found.Message = name + " still holds the previous step's graph"
		found.Help = "Reset it, or replace it by its `detach()`, on every path from one backward to the next forward." + notRetain
	}
	if step == nil {
		found.Fixes = fixes(pass, hop, store, reuse)
		found.Trace = append(found.Trace, analysis.Fails(first, at, "frees that graph")...)
	} else {
		found.Predicts = analysis.ChangedInPlace
		found.Trace = append(found.Trace, analysis.Step(first.Site, "this backward keeps that graph"),
			analysis.Step(step.Site, "this step changes the weights that it saved"))
	}
	for _, other := range reuse.Path {
		if kept := other.Tensor.Kept; kept != nil && store != nil && kept.Appended && kept.At.Stmt != store.At.Stmt && other.Producer.Clock < first.Clock {
			found.Trace = append(found.Trace, analysis.Step(kept.At, "%s keeps a part of that graph too", analysis.QuoteNode(kept.At, kept.Holder)))
			break
		}
	}
	if hop.User != nil {
		found.Trace = append(found.Trace, analysis.Step(hop.User.Site, "a later step uses the old tensor"))
	}
	found.Trace = append(found.Trace, analysis.Fails(second, second.Site, "then runs into the old graph")...)
	claim := analysis.Claim{
		Guard: g, Leads: []guard.Guard{first.Guard, second.Guard, hop.Producer.Guard},
		Assumes: analysis.Assumptions(reuse.Operations()...),
	}
	found.Speculative = found.Speculative || hop.User != nil && isSwitchedOff(pass, claim, at, hop.User.Site)
	pass.Report(claim, found)
}
