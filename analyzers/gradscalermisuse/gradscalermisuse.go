// Package gradscalermisuse finds calls of a GradScaler in the wrong order, or for parameters of float16.
package gradscalermisuse

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "grad-scaler-misuse",
	Summary: "A GradScaler is called out of order, or for float16 parameters",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	calls := slices.Collect(event.Of[event.ScalerCall](pass.Log))
	if len(calls) == 0 {
		return
	}
	for i := range calls {
		checkRepeat(pass, calls[i], calls[i+1:])
	}
	for unscaled := range event.Of[event.HalfUnscaled](pass.Log) {
		reportHalf(pass, unscaled)
	}
	for _, history := range pass.Histories() {
		checkClipping(pass, history, calls)
	}
}

func reportHalf(pass *analysis.Pass, unscaled *event.HalfUnscaled) {
	if unscaled.Site == nil {
		return
	}
	var trace []finding.Step
	if unscaled.Origin != nil {
		trace = append(trace, analysis.Step(unscaled.Origin.At, "this makes a trained parameter float16"))
	}
	pass.Report(pass.FactClaim(unscaled.Operation, unscaled.When), finding.Finding{
		At:       unscaled.Site.Span(),
		Message:  "the optimizer trains parameters of float16, whose gradients the scaler refuses to unscale",
		Predicts: "ValueError: Attempting to unscale FP16 gradients",
		Help:     "Keep the trained parameters in float32, and let autocast lower the precision. Frozen ones may be float16.",
		Trace:    append(trace, analysis.Via(unscaled.Site, unscaled.Site, "the scaler raises")...),
		Evidence: analysis.Evidence(unscaled.Site),
	})
}

// checkRepeat looks for a call that the scaler refuses after the first, for want of an update.
func checkRepeat(pass *analysis.Pass, first *event.ScalerCall, later []*event.ScalerCall) {
	if first.Optimizer == nil {
		return
	}
	pending := first.Guard
	for _, call := range later {
		switch {
		case pending == guard.False:
			return
		case call.Scaler != first.Scaler:
		case call.Method == "update":
			pending = pass.Guards.Unless(pending, call.Guard)
		case call.Optimizer == first.Optimizer && (call.Method == "unscale_" || first.Method == "step"):
			g := pass.Guards.And(pending, call.Guard)
			if !pass.MayCall("update", first.Moment, call.Moment, first.Scaler) {
				reportRepeat(pass, g, first, call)
			} else if unknown := pass.UnknownCaller("update", first.Clock, call.Clock, first.Scaler); unknown != nil && pass.Guards.Possible(g) {
				pass.Withhold(call.Site, unknown.Site.Span())
			}
			pending = pass.Guards.Unless(pending, call.Guard)
		}
	}
}

func reportRepeat(pass *analysis.Pass, g guard.Guard, first, second *event.ScalerCall) {
	predicts := "RuntimeError: unscale_() has already been called on this optimizer since the last update()"
	switch {
	case second.Method == "step":
		predicts = "RuntimeError: step() has already been called since the last update()"
	case first.Method == "step":
		predicts = "RuntimeError: unscale_() is being called after step()"
	}
	trace := analysis.Via(first.Site, second.Site, "`%s` is called for the optimizer", first.Method)
	pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{first.Guard, second.Guard}}, finding.Finding{
		At:       second.Site.Span(),
		Message:  "`" + second.Method + "` follows `" + first.Method + "` for the same optimizer with no `update` between",
		Predicts: predicts,
		Help:     "Once for each step, call `unscale_`, clip, `step` and `update`. Call `update` when the step is skipped, too.",
		Trace:    append(trace, analysis.Via(second.Site, first.Site, "the scaler has not been updated since, and raises")...),
		Evidence: analysis.Evidence(second.Site),
	})
}

func checkClipping(pass *analysis.Pass, history analysis.History, calls []*event.ScalerCall) {
	guards, scaled := pass.Guards, guard.False
	var backward analysis.Touch
	for _, touch := range history.Touches {
		switch {
		case touch.Backward != nil && touch.Backward.Scaled != guard.False:
			backward, scaled = touch, guards.Or(scaled, guards.And(touch.Guard, touch.Backward.Scaled))
		case touch.Is(event.Unscaled), touch.Is(event.Cleared), touch.Is(event.Replaced):
			scaled = guards.Unless(scaled, touch.Guard)
		case touch.Is(event.Clipped) && scaled != guard.False:
			// With the scale in hand, a program can scale the limit instead.
			readsScale := slices.ContainsFunc(calls, func(call *event.ScalerCall) bool {
				return call.Method == "get_scale" && backward.Clock < call.Clock && call.Clock < touch.Clock
			})
			// The optimizer's list of parameters may be known only in part, so any unscale_ counts.
			for _, call := range calls {
				if call.Method == "unscale_" && backward.Clock < call.Clock && call.Clock < touch.Clock {
					scaled = guards.Unless(scaled, call.Guard)
				}
			}
			if !readsScale && !pass.MayCall("unscale_", backward.Moment, touch.Moment, history.Objects(calls[0].Scaler)...) {
				reportClipping(pass, pass.Regardless(scaled, guards.And(backward.Guard, touch.Guard)), backward, touch)
			}
		}
	}
}

func reportClipping(pass *analysis.Pass, g guard.Guard, backward, clip analysis.Touch) {
	trace := analysis.Fails(backward.Backward, clip.Site, "leaves gradients that are multiplied by the scale")
	pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{backward.Guard, clip.Guard}, Silent: true}, finding.Finding{
		At:      clip.Site.Span(),
		Message: "the gradients are clipped while they are still scaled, so the step divides them to almost nothing",
		Help:    "Call the scaler's `unscale_(optimizer)` before clipping, once for each step.",
		Trace:   append(trace, analysis.Via(clip.Site, backward.Site, "they are clipped before `unscale_`")...),
	})
}
