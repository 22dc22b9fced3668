// Package ddpbypassedforward finds training steps that never call the DDP wrapper around their parameters.
package ddpbypassedforward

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
	Name:    "ddp-bypassed-forward",
	Summary: "Training calls the module inside a DDP wrapper, so gradients are not averaged",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	wrappers := slices.Collect(event.Of[event.Wrapper](pass.Log))
	if len(wrappers) == 0 {
		return
	}
	for _, history := range pass.Histories() {
		var around []*event.Wrapper
		for _, wrapper := range wrappers {
			if managed(wrapper, history.Leaves[0]) != guard.False {
				around = append(around, wrapper)
			}
		}
		if len(around) > 0 {
			check(pass, history, around)
		}
	}
}

// managed returns the condition under which a wrapper averages a leaf's gradient.
func managed(wrapper *event.Wrapper, leaf *event.Leaf) guard.Guard {
	if parameter := event.GradientOf(leaf, wrapper.Parameters); parameter != nil {
		return parameter.Guard
	}
	return guard.False
}

func check(pass *analysis.Pass, history analysis.History, wrappers []*event.Wrapper) {
	guards, wrapper := pass.Guards, wrappers[0]
	wrapped := guards.And(wrapper.Guard, managed(wrapper, history.Leaves[0]))
	var pending []analysis.Touch
	var steps []*event.Step
	for _, touch := range history.Touches {
		switch {
		case touch.Clock < wrapper.Clock:
		case touch.Backward != nil:
			pending = append(pending, touch)
		case touch.Is(event.Cleared):
			for i := range pending {
				pending[i].Guard = guards.Unless(pending[i].Guard, guards.Sometimes(touch.Guard, analysis.Passing))
			}
		case touch.Step != nil:
			since := windowStart(guards, wrapper, steps, touch.Step)
			unsynchronised := guards.Unless(guards.And(wrapped, touch.Guard), synchronised(pass, wrappers, since, touch.Moment))
			for i, backward := range pending {
				pending[i].Guard = guards.Unless(backward.Guard, touch.Guard)
				if backward.Reader != nil && !pass.MayCall("forward", backward.Reader.Moment, touch.Moment, history.Objects()...) {
					report(pass, guards.And(unsynchronised, backward.Guard), wrapper, backward, touch)
				}
			}
			steps = append(steps, touch.Step)
		}
		pending = slices.DeleteFunc(pending, func(backward analysis.Touch) bool { return backward.Guard == guard.False })
	}
}

// windowStart returns the latest earlier step that is sure to have run. The forward that synchronises may lie anywhere after it.
func windowStart(guards *guard.Table, wrapper *event.Wrapper, earlier []*event.Step, step *event.Step) event.Moment {
	for _, other := range slices.Backward(earlier) {
		if other != step && guards.Implies(step.Guard, other.Guard) {
			return other.Moment
		}
	}
	return wrapper.Moment
}

// synchronised returns the condition under which a wrapper is called for training between two moments, or the project averages by hand.
func synchronised(pass *analysis.Pass, wrappers []*event.Wrapper, from, to event.Moment) guard.Guard {
	some := guard.False
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.Forward:
			if from.Clock < e.Clock && e.Clock < to.Clock && slices.Contains(wrappers, e.Wrapper) {
				some = pass.Guards.Or(some, pass.Guards.And(e.Guard, e.GradEnabled))
			}
		case *event.WeightsExchanged:
			if e.Clock > from.Clock && e.Pass != nil && to.Pass != nil && (e.Clock > to.Clock || site.Within(e.Pass, to.Pass)) {
				some = pass.Guards.Or(some, e.Guard)
			}
		}
	}
	return pass.Guards.Sometimes(some, guard.Opaque)
}

// runningForward returns the call of a wrapper inside which a backward runs, or nil.
func runningForward(pass *analysis.Pass, wrapper *event.Wrapper, backward analysis.Touch) *event.ForwardBegins {
	for begins := range event.Of[event.ForwardBegins](pass.Log) {
		isCall := func(at *site.Site) bool { return site.Same(at, begins.Site) }
		if begins.Wrapper == wrapper && backward.Site != nil && slices.ContainsFunc(backward.Site.Caller.Stack(), isCall) {
			return begins
		}
	}
	return nil
}

func report(pass *analysis.Pass, g guard.Guard, wrapper *event.Wrapper, backward, step analysis.Touch) {
	use := backward.Reader.Site
	call, _ := site.Diverge(use, backward.Site)
	if backward.Backward.ByFramework && use != nil && use.Caller != nil {
		call = use.Stack()[1]
	}
	trace := []finding.Step{analysis.Wrapping(wrapper, "whose forward prepares the averaging of gradients")}
	message := "the model is trained without a call of its DDP wrapper, so the replicas drift apart"
	help := "Call the wrapper, not the module inside it. For a method other than `forward`, dispatch to it from `forward`."
	if running := runningForward(pass, wrapper, backward); running != nil {
		message = "the model is trained inside the forward of its DDP wrapper, before that prepares the averaging, so the replicas drift apart"
		help = "Return the loss from `forward`, and run the backward and the step after the wrapper's call."
		trace = append(trace, analysis.Step(running.Site, "this call prepares it only when it returns"), analysis.Step(call, "the model runs here"))
	} else {
		trace = append(trace, analysis.Step(call, "the model runs without the wrapper"))
	}
	trace = append(trace, analysis.Fails(backward.Backward, wrapper.Site, "averages nothing")...)
	pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{backward.Guard, step.Guard}, Silent: true}, finding.Finding{
		At:      call.Span(),
		Message: message,
		Help:    help,
		Trace:   append(trace, analysis.Step(step.Site, "each rank steps with its own gradients")),
	})
}
