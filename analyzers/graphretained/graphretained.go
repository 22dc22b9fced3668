// Package graphretained finds sums and lists that keep the graph of every batch.
package graphretained

import (
	_ "embed"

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
	Name:     "graph-retained",
	Summary:  "A loop keeps every pass's graph alive",
	Page:     page,
	Requires: event.Request{Details: event.Stores},
	Run:      run,
}

func run(pass *analysis.Pass) {
	for _, kept := range keptGraphs(pass) {
		first, second, store := kept.First, kept.Second, kept.Store
		// Outside training and eval mode, only the whole program shows that no backward follows.
		if kept.Differentiated || pass.IsModule || !kept.Trains && !kept.Evaluates && !pass.IsWhole() {
			continue
		}
		loop := site.Crossing(first.Pass, second.Pass)
		if pass.IsMadeUp(loop) {
			continue // the caller may empty it
		}
		if keepsOnlyLookups(kept.producers, loop) || !kept.Loads && (isPartOfStep(pass, loop, second.Pass) || !store.Appended && isOneRound(pass, loop, second.Pass)) {
			continue
		}
		name := analysis.QuoteNode(store.At, store.Holder)
		help := "Use `item()` or `detach()` of the tensor here."
		scope := pass.Guards.And(first.Guard, second.Guard)
		claim := analysis.Claim{Guard: pass.Regardless(kept.Guard, scope), Leads: []guard.Guard{scope}, Silent: true}
		if !kept.Trains {
			claim.Cause = loop.At.Span() // one no_grad mends all that the loop keeps
			help = "Run the loop under `torch.no_grad()`, or use `detach()` of the tensor here. `eval()` does not turn gradients off."
		}
		found := finding.Finding{
			At:      store.At.Span(),
			Message: name + " keeps the graph of every pass, so memory grows with each batch",
			Help:    help,
			Trace:   []finding.Step{analysis.Step(loop.At, "in each pass of this loop")},
			Fixes:   fixes(kept, loop),
			// Code that only a made-up caller runs is often dead, and its loop may be short.
			Speculative: pass.Assumes != "" || kept.Trains && keepsFew(pass, kept, loop),
		}
		if call := place(kept, loop); call != store.At {
			found.MoveTo(call.Span())
			found.Message = analysis.QuoteNode(call, call.Node.(*syntax.Call).Callee) + " keeps the graph of every pass, so memory grows with each batch"
			found.Trace = append(found.Trace, analysis.Step(call, "this call passes on a tensor with its graph"))
		}
		found.Trace = append(found.Trace, analysis.Step(store.At, "%s takes a tensor with a graph, and no backward reaches it through there", name))
		pass.Report(claim, found)
	}
}

// isOneRound reports whether a loop repeats an inner loop of steps, and is itself repeated by an outer one,
// as the few epochs of one PPO update or one federated round are.
func isOneRound(pass *analysis.Pass, loop *site.Loop, inside *site.Pass) bool {
	if inside.Loop == loop || !site.InSample(passOf(loop, inside).Outer, 0) {
		return false
	}
	return event.Any(pass.Log, func(backward *event.Backward) bool {
		return site.Within(backward.Pass, inside)
	})
}

// passOf returns the pass of a loop in which an inner pass lies.
func passOf(loop *site.Loop, inside *site.Pass) *site.Pass {
	for inside.Loop != loop {
		inside = inside.Outer
	}
	return inside
}

// isPartOfStep reports whether a loop runs over the terms or the chunks of one step: it lies within loops over both
// epochs and batches, or follows a backward in one pass of the loop around it.
func isPartOfStep(pass *analysis.Pass, loop *site.Loop, inside *site.Pass) bool {
	inside = passOf(loop, inside)
	around := 0
	for outer := inside.Outer; outer != nil; outer = outer.Outer {
		if outer.Sampled {
			around++
		}
	}
	if around >= 2 {
		return true
	}
	return event.Any(pass.Log, func(backward *event.Backward) bool {
		return backward.Clock < loop.Began && backward.Pass != nil && backward.Pass == inside.Outer
	})
}
