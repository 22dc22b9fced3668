// Package missingzerograd finds an optimizer step that applies the previous step's gradients again.
package missingzerograd

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "missing-zero-grad",
	Summary: "Gradients are not cleared between two steps",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for _, history := range pass.Histories() {
		held := guard.False
		for i, touch := range history.Touches {
			switch {
			case touch.Backward != nil:
				held = pass.Guards.Or(held, touch.Guard)
			case clears(touch):
				held = pass.Guards.Unless(held, touch.Guard)
			case touch.Step != nil:
				follow(pass, pass.Guards.And(held, touch.Guard), touch, history.Touches[i+1:], history.Objects(touch.Step.Optimizer))
			}
		}
	}
}

func clears(touch analysis.Touch) bool { return touch.Is(event.Cleared) || touch.Is(event.Replaced) }

// follow traces the gradients that the first step has applied, on the paths where they are held, to the optimizer's next steps.
func follow(pass *analysis.Pass, held guard.Guard, first analysis.Touch, later []analysis.Touch, trained []any) {
	guards := pass.Guards
	var backward analysis.Touch
	added, cleared := guard.False, guard.False
	for _, touch := range later {
		switch {
		case guards.Implies(held, cleared):
			return
		case clears(touch):
			cleared = guards.Or(cleared, touch.Guard)
		case touch.Backward != nil:
			backward, added = touch, guards.Or(added, touch.Guard)
		case touch.Step != nil && touch.Step.Optimizer == first.Step.Optimizer && added != guard.False:
			if pass.MayCall("zero_grad", first.Moment, touch.Moment, trained...) {
				return
			}
			cleared = guards.Or(cleared, clearedWhole(pass, first, touch))
			// The sampled passes need not be neighbours, so a clear on a schedule may well match a step on one.
			unknown := guard.Opaque
			if guards.Mentions(first.Guard, guard.Schedule) {
				// A schedule that steps once in so many parts does not take both.
				if loop := loopOverParts(pass, first, touch); loop != nil && !loop.Sampled {
					return
				}
				unknown = analysis.Passing
			}
			report(pass, guards.Throughout(guards.Not(cleared), guards.All(held, added, touch.Guard), unknown), first, backward, touch)
			held = guards.Unless(held, touch.Guard)
		}
	}
}

// loopOverParts returns the loop over the parts of one batch in which two steps lie, if a loop around it clears the gradients; or nil.
func loopOverParts(pass *analysis.Pass, first, second analysis.Touch) *site.Loop {
	loop := site.Crossing(first.Pass, second.Pass)
	if loop == nil || event.Any(pass.Log, func(batch *event.BatchLoaded) bool { return first.Clock < batch.Clock && batch.Clock < second.Clock }) {
		return nil
	}
	if !event.Any(pass.Log, func(use *event.GradientUse) bool {
		return use.Action == event.Cleared && use.Pass != nil && use.Pass.Loop != loop && site.Within(first.Pass, use.Pass)
	}) {
		return nil
	}
	return loop
}

// assumedRepeat words the assumption that a batch has several parts, where nothing shows how many it has.
func assumedRepeat(pass *analysis.Pass, first, second analysis.Touch) []string {
	loop := loopOverParts(pass, first, second)
	if loop == nil || loop.At == nil || !loop.Sampled || loop.Counted && !loop.MayBeEmpty ||
		!event.Any(pass.Log, func(batch *event.BatchLoaded) bool { return batch.Clock <= loop.Began }) {
		return nil
	}
	return []string{"the loop at " + analysis.Quote(loop.At.Span()) + " makes more than one pass for a batch"}
}

// clearedWhole returns the paths on which the optimizer itself clears between two of its steps. That holds for
// all its leaves, also where the conditions for being among them are too tangled to compare.
func clearedWhole(pass *analysis.Pass, first, second analysis.Touch) guard.Guard {
	cleared := guard.False
	for call := range event.Of[event.OptimizerCleared](pass.Log) {
		if call.Optimizer == first.Step.Optimizer && first.Clock < call.Clock && call.Clock < second.Clock {
			cleared = pass.Guards.Or(cleared, call.Guard)
		}
	}
	return cleared
}

// isBetweenPhases reports whether two steps lie in long loops that follow each other. One stale gradient in so many does no harm.
func isBetweenPhases(first, second *site.Pass) bool {
	return first != nil && second != nil && first.Sampled && second.Sampled && first.At != nil && second.At != nil && first.At.Stmt != second.At.Stmt &&
		!site.Within(first, second) && !site.Within(second, first) && site.Crossing(first, second) == nil
}

func report(pass *analysis.Pass, g guard.Guard, first, backward, second analysis.Touch) {
	if g == guard.False {
		return
	}
	trace := []finding.Step{analysis.Step(first.Site, "this step applies the gradients, and leaves them in place")}
	trace = append(trace, analysis.Fails(backward.Backward, first.Site, "adds to them")...)
	claim := analysis.Claim{Guard: g, Leads: []guard.Guard{first.Guard, backward.Guard, second.Guard}, Group: first.Step.Optimizer, Silent: true}
	claim.Assumes = assumedRepeat(pass, first, second)
	pass.Report(claim, finding.Finding{
		At:          first.Site.Span(),
		Message:     "nothing clears the gradients after this step, so the next step applies them again",
		Help:        "Call the optimizer's `zero_grad()` once for each step, on every branch.",
		Trace:       append(trace, analysis.Step(second.Site, "the next step applies the sum")),
		Fixes:       fixes(pass, first, backward),
		Speculative: isBetweenPhases(first.Pass, second.Pass),
	})
}
