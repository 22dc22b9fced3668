// Package traininevalmode finds training forwards that follow an evaluation without a call of train.
package traininevalmode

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
	Name:     "train-in-eval-mode",
	Summary:  "Training goes on in the mode that an evaluation has left",
	Page:     page,
	Requires: event.Request{Details: event.Modes},
	Run:      run,
}

func run(pass *analysis.Pass) {
	for _, trained := range trainedInEval(pass) {
		switched, backward := trained.Switched, trained.Backward
		// A backward whose gradients no step uses serves an attack or a saliency map.
		if pass.NextStep(backward.Clock) == nil || isDiscarded(pass, trained) || pass.MayCall("train", switched, trained.Moment, trained.Module) {
			continue
		}
		forward, _ := site.Diverge(trained.Site, backward.Site)
		trace := analysis.Via(switched.Site, trained.Site, "the model is put in eval mode")
		trace = append(trace, analysis.Step(forward, "the next training forward follows with no `train()` between"),
			analysis.Step(trained.Site, "`%s` still runs as for evaluation", trained.Layer))
		scope := pass.Guards.All(switched.Guard, trained.Evaluated.Guard, backward.Guard)
		pass.Report(analysis.Claim{Guard: pass.Regardless(trained.Guard, scope), Leads: []guard.Guard{scope}, Silent: true}, finding.Finding{
			At:      switched.Site.Span(),
			Message: "the model stays in eval mode after this evaluation, so training goes on without dropout and with frozen batch statistics",
			Help:    "Call `train()` after each evaluation.",
			Trace:   trace,
		})
	}
}
