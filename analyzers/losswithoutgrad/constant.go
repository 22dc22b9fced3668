package losswithoutgrad

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// reportConstants finds a branch that gives a constant in place of the loss, for some batches only.
// Two passes of the training loop tell the tests of a batch from those of the set-up, which both passes share.
func reportConstants(pass *analysis.Pass) {
	var earlier []*event.Backward
	for backward := range event.Of[event.Backward](pass.Log) {
		if len(backward.Constants) == 0 || backward.Assumed || !backward.Trains() {
			continue
		}
		at := slices.IndexFunc(earlier, func(other *event.Backward) bool { return site.Same(other.Site, backward.Site) })
		if at < 0 {
			earlier = append(earlier, backward)
			continue
		}
		// A test of the batch on the way to the backward may be there to skip just these.
		if len(newTests(pass.Guards, backward.Guard, earlier[at].Guard)) > 0 {
			continue
		}
		for _, constant := range backward.Constants {
			if isForSomeBatches(pass.Guards, constant, earlier[at].Constants) {
				reportConstant(pass, constant, backward)
			}
		}
	}
}

// newTests lists the opaque tests that one condition depends on, and an earlier one does not.
func newTests(guards *guard.Table, now, before guard.Guard) []guard.Literal {
	old := guards.Literals(before)
	return slices.DeleteFunc(guards.Literals(now), func(test guard.Literal) bool {
		return test.Kind != guard.Opaque || slices.ContainsFunc(old, func(other guard.Literal) bool { return other.Atom == test.Atom })
	})
}

func isForSomeBatches(guards *guard.Table, constant *event.Operation, earlier []*event.Operation) bool {
	return slices.ContainsFunc(earlier, func(other *event.Operation) bool {
		return site.Same(other.Site, constant.Site) && len(newTests(guards, constant.Guard, other.Guard)) > 0
	})
}

func reportConstant(pass *analysis.Pass, constant *event.Operation, backward *event.Backward) {
	guards := pass.Guards
	// The branch alone must leave the loss without a graph, and only that branch.
	lacks := pass.Regardless(guards.Not(backward.Requires), guards.And(constant.Guard, backward.Guard))
	hasOtherwise := guards.Sometimes(guards.All(backward.Guard, backward.Requires, guards.Not(constant.Guard)), guard.Opaque|guard.Unproven)
	pass.Report(analysis.Claim{Guard: guards.And(lacks, hasOtherwise), Leads: []guard.Guard{backward.Guard}}, finding.Finding{
		At:       constant.Site.Span(),
		Message:  "for some batches the loss is this constant, which has no graph",
		Predicts: predicted,
		Help:     "Make the zero from the model's output, as in `output.sum() * 0`, or skip the backward for such a batch.",
		Trace:    append(analysis.Via(constant.Site, backward.Site, "a constant takes the place of the loss"), analysis.Fails(backward, constant.Site, "has nothing to differentiate")...),
		Evidence: analysis.Evidence(backward.Site),
	})
}
