package engine

import (
	"slices"

	"gradvet/internal/plan"
)

// isUnlikelyTrained reports whether the project speaks against the made-up training of a module root.
// Its findings are then speculative: such a module is most often dead, or serves only to sample or export.
func (s *session) isUnlikelyTrained(r plan.Root, steps []Step) bool {
	if r.Kind != plan.Module {
		return false
	}
	var ranIt bool
	for _, other := range s.roots {
		if o := s.outcomes[other]; s.isEntry(other) {
			if o.trained[r.Function] {
				return false
			}
			ranIt = ranIt || o.entered[r.Function] && len(o.trail.steps) > 0
		}
	}
	knowsAllTraining := len(steps) > 0 && !slices.ContainsFunc(steps, func(step Step) bool { return step.State != Followed })
	return knowsAllTraining || ranIt || s.outcomes[r].forwardOnly || s.trainsItselfOtherwise(r)
}

// trainsItselfOtherwise reports whether a module's class has a backward of its own, which does not lead through the root's method.
func (s *session) trainsItselfOtherwise(r plan.Root) bool {
	for function, calls := range plan.BackwardsIn(r.File) {
		if function == nil || function.Class != r.Function.Class {
			continue
		}
		for _, other := range s.roots {
			if o := s.outcomes[other]; other.Kind != plan.Module && o.reached[calls[0]] && !o.trained[r.Function] {
				return true
			}
		}
	}
	return false
}
