package ddpunusedparameter

import (
	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// unknowns are the parts of one training step that could not be followed.
type unknowns struct {
	pass      *analysis.Pass
	reduction *event.Reduction
	// began is the clock's reading at the last forward; previous at the backward before, which further forwards may have followed.
	began, previous int
	// hiding are the operations of the graph behind which leaves may lie. The computations matter only if there is one.
	hiding       []*event.Operation
	computations []*event.UnknownComputation
	// offShipped holds the changed settings under which there are further computations, which are not listed.
	offShipped guard.Guard
}

func unknownsOf(pass *analysis.Pass, reduction *event.Reduction, forward event.Prepared) *unknowns {
	u := &unknowns{pass: pass, reduction: reduction, began: forward.Began}
	for earlier := range event.Of[event.Reduction](pass.Log) {
		if earlier.Wrapper == reduction.Wrapper && earlier.Clock < forward.Began {
			u.previous = earlier.Clock
		}
	}
	for node := range reduction.Nodes() {
		if node.Op().Clock > u.began && node.Guard != guard.False && node.HidesLeaves() {
			u.hiding = append(u.hiding, node.Op())
		}
	}
	for call := range event.Of[event.UnknownComputation](pass.Log) {
		switch {
		case len(u.hiding) == 0 || call.Clock <= u.began || call.Clock >= reduction.Clock:
		case call.Reach == nil && pass.Guards.Shipped(call.Guard) == guard.False && pass.Guards.Shipped(reduction.Guard) != guard.False:
			u.offShipped = pass.Guards.Or(u.offShipped, pass.Guards.Sometimes(call.Guard, analysis.Passing|guard.Rank))
		default:
			u.computations = append(u.computations, call)
		}
	}
	return u
}

// wasRead reports whether any forward of the step has used a leaf.
func (u *unknowns) wasRead(leaf *event.Leaf) bool {
	return u.reduction.ReadAt[leaf] > max(u.previous, u.reduction.Wrapper.Clock)
}

// mayUse reports whether an unknown may give a leaf a gradient, and where that unknown is.
func (u *unknowns) mayUse(leaf *event.Leaf) (*site.Site, bool) {
	if checkpoint := u.pass.LibraryCheckpoint(u.began, u.reduction.Clock); checkpoint != nil {
		return checkpoint.Enabled, true
	}
	if call := u.pass.UnknownCaller("forward", u.began, u.reduction.Clock, leaf); call != nil {
		return call.Site, true
	}
	isMember := u.reduction.Exposed[leaf] || leaf.Sampled
	for _, call := range u.computations {
		if call.Reach.Has(leaf) || call.MayBeMember && isMember {
			return call.Site, true
		}
	}
	// What was computed from the leaf may have come back as an unknown, and so may the leaf itself.
	wasRead := u.wasRead(leaf)
	for _, op := range u.hiding {
		if wasRead || !op.Assumed && (u.reduction.Exposed[leaf] || op.IsFailedLookup() || op.IsLeftOut() && isMember) {
			if op.Loss != nil {
				return op.Loss.At, true
			}
			return op.Site, true
		}
	}
	return nil, false
}
