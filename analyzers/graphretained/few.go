package graphretained

import (
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// keepsFew reports whether a holder has far fewer graphs than training takes steps. Their backwards have freed them, so they cost little.
func keepsFew(pass *analysis.Pass, kept *keptGraph, loop *site.Loop) bool {
	return isOnSchedule(pass.Guards, kept) || isWithinOneStep(pass, loop, kept.Second) || followsLoopOfSteps(pass, kept.Second)
}

// isOnSchedule reports whether only every so many passes fill the holder, or some empty it.
func isOnSchedule(guards *guard.Table, kept *keptGraph) bool {
	return slices.ContainsFunc(guards.Literals(kept.Held), func(literal guard.Literal) bool {
		sides := guards.Sides(kept.Held, literal.Atom)
		return literal.Recurs && (sides[0] == guard.False || sides[1] == guard.False)
	})
}

// isWithinOneStep reports whether a loop runs over micro-batches: the first step since it began follows it, in the loop around it.
func isWithinOneStep(pass *analysis.Pass, loop *site.Loop, at event.Moment) bool {
	step := pass.NextStep(loop.Began)
	return step != nil && step.Pass != nil && step.Pass == passOf(loop, at.Pass).Outer
}

// followsLoopOfSteps reports whether the latest backward before a moment lies in a long loop that has ended since, as an epoch has.
func followsLoopOfSteps(pass *analysis.Pass, at event.Moment) (follows bool) {
	for backward := range event.Of[event.Backward](pass.Log) {
		if inner := backward.Pass; backward.Clock < at.Clock {
			follows = inner != nil && inner.Sampled && inner != at.Pass && site.Within(inner, at.Pass)
		}
	}
	return follows
}

// keepsOnlyLookups reports whether all that a pass adds to a sum is rows of an embedding, as when tokens are generated.
// Their graph holds nothing but the indices.
func keepsOnlyLookups(producers []event.Edge, loop *site.Loop) (found bool) {
	for _, sum := range producers {
		if !isSum(sum) {
			return false
		}
		for term := range sum.Next() {
			if op := term.Op(); op.Clock > loop.Began {
				if found = strings.HasPrefix(op.Node, "EmbeddingBackward"); !found {
					return false
				}
			}
		}
	}
	return found
}
