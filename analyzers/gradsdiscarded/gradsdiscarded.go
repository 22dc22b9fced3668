// Package gradsdiscarded finds gradients that are cleared before any step has used them.
package gradsdiscarded

import (
	_ "embed"
	"slices"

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
	Name:    "grads-discarded",
	Summary: "Gradients are cleared before their optimizer steps",
	Page:    page,
	Run:     run,
}

// fate is what becomes of the gradients that one call of backward gives to the leaves of one history.
type fate struct {
	// used holds where a step or a read gets the gradient; usedLater where one in a later pass does.
	used, usedLater guard.Guard
	discards        []discard
}

// discard is a clear between a backward and the step that it is meant for.
type discard struct {
	guard                 guard.Guard
	backward, clear, step analysis.Touch
}

// call is a backward in the source, with a fate for each history.
type call struct {
	at    *site.Site
	fates []fate
	// isPartial says that it may reach leaves which are not known, or whose optimizer is not.
	isPartial bool
}

// varying are the kinds of atom that may go either way within one job.
const varying = analysis.Passing | guard.Rank | guard.Unproven

func run(pass *analysis.Pass) {
	histories := pass.Histories()
	var calls []call
	for h, history := range histories {
		stepped := slices.ContainsFunc(history.Touches, func(touch analysis.Touch) bool { return touch.Step != nil })
		for i, touch := range history.Touches {
			if touch.Backward == nil {
				continue
			}
			at := slices.IndexFunc(calls, func(c call) bool { return site.Same(c.at, touch.Site) })
			if at < 0 {
				at, calls = len(calls), append(calls, call{at: touch.Site, fates: make([]fate, len(histories))})
			}
			calls[at].isPartial = calls[at].isPartial || !touch.Backward.Complete || !stepped
			calls[at].fates[h].follow(pass, history, i)
		}
	}
	for _, c := range calls {
		for h := range c.fates {
			for _, lost := range c.fates[h].discards {
				// Optimizers that take turns on one backward each leave out the other's passes.
				takesTurns := pass.Guards.And(c.fates[h].used, steppedByOther(pass, lost))
				if g := pass.Guards.Unless(lost.guard, pass.Guards.Or(c.fates[h].usedLater, takesTurns)); pass.Guards.Possible(g) {
					report(pass, pass.Guards.Unless(g, byProduct(pass.Guards, calls, c, h, trainedUnseen(pass, lost))), lost)
				}
			}
		}
	}
}

// steppedByOther is the condition that another optimizer steps between a backward and the clearing of its gradients.
func steppedByOther(pass *analysis.Pass, lost discard) (stepped guard.Guard) {
	for step := range event.Of[event.Step](pass.Log) {
		if step.Optimizer != lost.step.Step.Optimizer && lost.backward.Clock < step.Clock && step.Clock < lost.clear.Clock {
			stepped = pass.Guards.Or(stepped, step.Guard)
		}
	}
	return stepped
}

// trainedUnseen is the condition that the step may get gradients that were not seen: those to clear are picked out by hand,
// or a backward that could not be followed to all its leaves comes between the clear and the step.
func trainedUnseen(pass *analysis.Pass, lost discard) guard.Guard {
	trained := guard.Of(lost.clear.Use.Singly)
	for backward := range event.Of[event.Backward](pass.Log) {
		if !backward.Complete && !backward.IsGrad && lost.clear.Clock < backward.Clock && backward.Clock < lost.step.Clock {
			trained = pass.Guards.Or(trained, pass.Guards.Sometimes(backward.Guard, varying))
		}
	}
	return trained
}

// byProduct is the condition that the gradients are a by-product, as a discriminator's are of the generator's
// backward: the call trains other leaves, and another call trains these, or may do so unseen.
func byProduct(guards *guard.Table, calls []call, c call, h int, unseen guard.Guard) guard.Guard {
	trainsOthers, trainedOtherwise := guard.Of(c.isPartial), unseen
	for other, f := range c.fates {
		if other != h {
			trainsOthers = guards.Or(trainsOthers, guards.Unless(f.used, f.lost(guards)))
		}
	}
	for _, other := range calls {
		if other.at != c.at {
			trainedOtherwise = guards.Or(trainedOtherwise, other.fates[h].used)
		}
	}
	return guards.And(trainsOthers, trainedOtherwise)
}

// lost returns the condition under which gradients are cleared unused, and never kept for a later pass.
func (f *fate) lost(guards *guard.Table) guard.Guard {
	some := guard.False
	for _, lost := range f.discards {
		some = guards.Or(some, lost.guard)
	}
	return guards.Unless(some, f.usedLater)
}

// follow traces the gradient of the backward at an index.
func (f *fate) follow(pass *analysis.Pass, history analysis.History, index int) {
	guards, touches, backward := pass.Guards, history.Touches, history.Touches[index]
	held := backward.Guard
	for _, touch := range touches[index+1:] {
		switch g := guards.And(held, touch.Guard); {
		case held == guard.False:
			return
		case touch.Step != nil || touch.Is(event.Read):
			f.used = guards.Or(f.used, guards.Sometimes(g, varying))
			if site.Crossing(backward.Pass, touch.Pass) != nil {
				f.usedLater = guards.Or(f.usedLater, guards.Sometimes(g, varying))
			}
			// Where a step runs without the leaf, the leaf is not that optimizer's to train.
			if held = guards.Unless(held, touch.Guard); touch.Step != nil {
				held = guards.Unless(held, touch.Step.Guard)
			}
		case touch.Is(event.Cleared):
			step, trains := stepBeside(touches, backward)
			if trains && !endsBeforeStep(pass, touches, touch) && inLoopOf(touch, backward) && !isSetByHand(touches, touch, step) && !isLeftover(pass, touches, backward, touch, step) &&
				!pass.MayCall("step", backward.Moment, touch.Moment, history.Objects()...) {
				// A batch that a test of its data drops is no fault.
				g = guards.And(guards.Throughout(g, backward.Guard, guard.Opaque|guard.Rank), guards.Sometimes(step.Guard, varying))
				if g != guard.False {
					f.discards = append(f.discards, discard{g, backward, touch, step})
				}
			}
			held = guards.Unless(held, touch.Guard)
		}
	}
}

// endsBeforeStep reports whether the run was left between a clear and the next step, which may have used the gradients where the clear did not run.
func endsBeforeStep(pass *analysis.Pass, touches []analysis.Touch, clear analysis.Touch) bool {
	return pass.CutShort && !slices.ContainsFunc(touches, func(touch analysis.Touch) bool { return touch.Step != nil && touch.Clock > clear.Clock })
}

// isLeftover reports whether a step has a backward of its own after a clear, and the cleared one has served another end:
// a hook has seen it, it runs only once in the loop, as a warm-up does, or another optimizer has stepped on it in an earlier pass.
func isLeftover(pass *analysis.Pass, touches []analysis.Touch, backward, clear, step analysis.Touch) bool {
	if !slices.ContainsFunc(touches, func(touch analysis.Touch) bool {
		return touch.Backward != nil && clear.Clock < touch.Clock && touch.Clock < step.Clock && pass.Guards.Implies(step.Guard, touch.Guard)
	}) {
		return false
	}
	if event.Any(pass.Log, func(watched *event.GradientWatched) bool { return watched.Clock < backward.Clock }) {
		return true
	}
	repeats := func(of analysis.Touch) bool {
		return slices.ContainsFunc(touches, func(touch analysis.Touch) bool {
			return site.Same(touch.Site, of.Site) && site.Crossing(touch.Pass, of.Pass) != nil
		})
	}
	if !repeats(backward) && repeats(clear) {
		return true
	}
	other := pass.NextStep(backward.Clock)
	return other.Optimizer != step.Step.Optimizer && other.Clock < clear.Clock && site.Crossing(other.Pass, clear.Pass) != nil &&
		pass.Guards.Implies(backward.Guard, other.Guard)
}

// isSetByHand reports whether the program assigns the gradient between a clear and a step.
func isSetByHand(touches []analysis.Touch, clear, step analysis.Touch) bool {
	return slices.ContainsFunc(touches, func(touch analysis.Touch) bool {
		return touch.Is(event.Replaced) && clear.Clock < touch.Clock && touch.Clock < step.Clock
	})
}

// inLoopOf reports whether a touch lies in some pass of the loop that is nearest around a backward.
func inLoopOf(touch, backward analysis.Touch) bool {
	for pass := touch.Pass; pass != nil && backward.Pass != nil; pass = pass.Outer {
		if pass.Loop == backward.Pass.Loop {
			return true
		}
	}
	return touch.Pass == backward.Pass
}

// stepBeside returns a step that the backward is there to feed: in its loop, or after it in the loop around that.
func stepBeside(touches []analysis.Touch, backward analysis.Touch) (analysis.Touch, bool) {
	for _, touch := range touches {
		if touch.Step != nil && touch.Clock > backward.Clock &&
			(inLoopOf(touch, backward) || backward.Pass != nil && touch.Pass == backward.Pass.Outer) {
			return touch, true
		}
	}
	return analysis.Touch{}, false
}

func report(pass *analysis.Pass, g guard.Guard, lost discard) {
	message := "this clears the gradients between the backward and the step, so the step has nothing to apply"
	if site.Crossing(lost.backward.Pass, lost.clear.Pass) != nil {
		message = "this clears the gradients of earlier micro-batches before the step, so only the last one counts"
	}
	trace := analysis.Fails(lost.backward.Backward, lost.clear.Site, "computes gradients")
	trace = append(trace, analysis.Via(lost.clear.Site, lost.backward.Site, "they are cleared here")...)
	pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{lost.backward.Guard}, Silent: true}, finding.Finding{
		At:      lost.clear.Site.Span(),
		Message: message,
		Help:    "Clear the gradients straight after the step, and nowhere else.",
		Trace:   append(trace, analysis.Step(lost.step.Site, "this step never sees them")),
	})
}
