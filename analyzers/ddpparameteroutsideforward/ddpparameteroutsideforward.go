// Package ddpparameteroutsideforward finds parameters that get a gradient although DDP's last forward did not use them.
package ddpparameteroutsideforward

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
	Name:    "ddp-parameter-outside-forward",
	Summary: "A parameter gets a gradient after DDP has marked it as unused",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for ready := range event.Of[event.ReadyTwice](pass.Log) {
		use := ready.Use.Operation
		if ready.Checkpoint() != nil || ready.Other != nil || use == nil {
			continue
		}
		forward, wrapper, parameter := ready.Forward, ready.Forward.Wrapper, analysis.Parameter(ready.Leaf)
		at, _ := site.Diverge(use.Site, forward.Site)
		option, _ := analysis.WrapperOption(wrapper, "find_unused_parameters", "False")
		used := analysis.Via(use.Site, forward.Site, "%s is used here", parameter)
		searched := analysis.Via(forward.Site, use.Site, "the output of the last forward does not depend on it, so DDP marks it as unused")
		if use.Clock > forward.Clock {
			used, searched = searched, used
		}
		trace := append(append([]finding.Step{analysis.Wrapping(wrapper, "with `find_unused_parameters` on")}, used...), searched...)
		found := finding.Finding{
			At:       at.Span(),
			Message:  parameter + " is used outside the DDP model's last forward, so it is marked ready twice",
			Predicts: analysis.ReadyTwice,
			Help: "Compute all that the loss needs in one call of the model's `forward`; or set " + option +
				", if every parameter gets a gradient. Calling `.module` for everything turns synchronisation off.",
			Trace:    append(trace, analysis.Fails(ready.Backward, ready.Backward.Site, "then gives it a gradient")...),
			Evidence: analysis.Evidence(ready.Backward.Site),
		}
		found.Evidence.Parameter = ready.Leaf.Name
		pass.Report(analysis.Claim{Guard: ready.Guard, Leads: []guard.Guard{use.Guard, forward.Guard, ready.Backward.Guard}, Cause: wrapper.Site.Span()}, found)
	}
}
