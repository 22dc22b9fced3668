package losswithoutgrad

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

// reportFrozen finds a loss without a graph whose optimizer holds only frozen parameters.
func reportFrozen(pass *analysis.Pass, backward *event.Backward) {
	frozen, guards := backward.Frozen, pass.Guards
	if pass.Assumes != "" && !pass.Crashed {
		return // the real caller may thaw some
	}
	lacks := pass.Regardless(guards.Unless(frozen.Guard, backward.Requires), backward.Guard)
	claim := analysis.Claim{Guard: lacks, Leads: []guard.Guard{backward.Guard}}
	if !pass.Holds(claim) {
		return
	}
	// Unknown code may thaw a parameter, and may have added trainable ones at any time.
	held := analysis.History{Leaves: frozen.Held}.Objects()
	if call := pass.UnknownCaller("requires_grad_", 0, backward.Clock, held...); call != nil {
		pass.Withhold(backward.Site, call.Site.Span())
		return
	}
	// A leaf that stands for several parameters may stand for a trainable one.
	if at := slices.IndexFunc(frozen.Held, func(leaf *event.Leaf) bool { return leaf.Sampled || leaf.Summary }); at >= 0 {
		pass.Withhold(backward.Site, frozen.Held[at].Made.Span())
		return
	}
	pass.Report(claim, finding.Finding{
		At:       frozen.At.Span(),
		Message:  "this leaves every parameter of the optimizer frozen, so the loss has no graph",
		Predicts: predicted,
		Help:     "Leave `requires_grad` on for the parameters that are to be trained, or turn it on again before the forward.",
		Trace: append(analysis.Via(frozen.At, backward.Site, "%s is frozen here", analysis.Parameter(frozen.Leaf)),
			analysis.Fails(backward, frozen.At, "has nothing to differentiate")...),
		Evidence: analysis.Evidence(backward.Site),
	})
}
