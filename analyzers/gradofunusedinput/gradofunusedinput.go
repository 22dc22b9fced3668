// Package gradofunusedinput finds autograd.grad for a tensor that the output does not depend on.
package gradofunusedinput

import (
	"cmp"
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
	Name:    "grad-of-unused-input",
	Summary: "A gradient is asked for a tensor that is outside the graph",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for unreached := range event.Of[event.InputUnreached](pass.Log) {
		// A made-up caller's tensors do not require grad, where a real one's may.
		if unreached.NeedsNoGrad && !pass.IsScript {
			continue
		}
		claim := analysis.Claim{Guard: unreached.Guard, Leads: []guard.Guard{unreached.Backward.Guard}}
		if unknown, found := mayHideInput(pass, unreached); found {
			if unknown != nil && pass.Holds(claim) {
				pass.Withhold(unreached.Site, unknown.Span())
			}
			continue
		}
		report(pass, claim, unreached)
	}
}

// mayHideInput looks for a reason why the input may get a gradient after all. It has a place if it is code that was not followed.
func mayHideInput(pass *analysis.Pass, unreached *event.InputUnreached) (at *site.Site, found bool) {
	if leaf := unreached.Leaf; leaf != nil && (leaf.Summary || leaf.Assumed || leaf.Sampled) {
		return nil, true
	}
	for node := range unreached.Nodes() {
		switch op := node.Op(); {
		// Unknown code that had the input may have made it require grad.
		case op.Assumed || !op.Loss.IsData():
			return op.Site, true
		case unreached.NeedsNoGrad:
		case op.IsDerivative, op.Node == "CheckpointFunctionBackward", isSampledApart(op.Pass, unreached.Pass):
			return nil, true
		}
	}
	return nil, !unreached.NeedsNoGrad && !unreached.Complete
}

// isSampledApart reports whether a pass lies in a loop that was sampled, and that has ended by the time of the other.
func isSampledApart(pass, other *site.Pass) bool {
	for ; pass != nil && !site.Within(other, pass); pass = pass.Outer {
		if pass.Sampled {
			return true
		}
	}
	return false
}

func report(pass *analysis.Pass, claim analysis.Claim, unreached *event.InputUnreached) {
	name, made := analysis.Held(unreached.Input, "this tensor"), unreached.Input.Made
	if leaf := unreached.Leaf; leaf != nil && leaf.IsParameter && !unreached.IsView {
		name = analysis.Parameter(leaf)
	}
	found := finding.Finding{
		At:       unreached.Site.Span(),
		Message:  "the output does not depend on " + name + ", so `autograd.grad` has no gradient for it",
		Predicts: "RuntimeError: One of the differentiated Tensors appears to not have been used in the graph",
		Help:     "Pass the very tensor that the forward used, and make it require grad before that. If it may be unused, pass `allow_unused=True`.",
		Evidence: analysis.Evidence(unreached.Site),
	}
	what := "the input is made here, and is no part of the output's graph"
	switch {
	case unreached.NeedsNoGrad:
		what = "the input is made here, and does not require grad"
		found.Message = name + " does not require grad, so `autograd.grad` has no gradient for it"
		found.Predicts = "RuntimeError: One of the differentiated Tensors does not require grad"
		found.Help = "Call `requires_grad_()` on it before the forward, or leave it out of the inputs."
	case unreached.IsView:
		found.At, what = cmp.Or(made, unreached.Site).Span(), "this view is a new tensor, which the forward did not use"
		found.Message = "the output does not depend on this view, so `autograd.grad` has no gradient for it"
		found.Help = "Take the gradient for the whole tensor, and index the result; or make the view first, and compute the output from it."
	}
	found.Trace = append([]finding.Step{analysis.Step(made, "%s", what)}, analysis.Via(unreached.Site, made, "PyTorch refuses this call")...)
	pass.Report(claim, found)
}
