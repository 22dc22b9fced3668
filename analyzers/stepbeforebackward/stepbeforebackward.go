// Package stepbeforebackward finds an optimizer step between a forward and its backward.
package stepbeforebackward

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "step-before-backward",
	Summary: "An optimizer step changes weights that a pending backward needs",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if changed.Write.Kind != event.ByOptimizer || changed.IsLeftover() {
			continue
		}
		step, saver, backward := changed.Write, changed.Saver, changed.Backward
		weight := "a weight"
		if changed.Leaf != nil {
			weight = analysis.Parameter(changed.Leaf)
		}
		trace := analysis.Via(saver.Site, step.Site, "this forward saves %s", weight)
		trace = append(trace, analysis.Via(step.Site, backward.Site, "this step changes it in place")...)
		trace = append(trace, analysis.Fails(backward, step.Site, "needs the old values")...)
		pass.Report(analysis.Claim{
			Guard: changed.Guard, Leads: []guard.Guard{saver.Guard, step.Guard, backward.Guard},
			Assumes: append(analysis.Assumptions(saver), step.Assumes...),
		}, finding.Finding{
			At:       step.Site.Span(),
			Message:  "this step changes " + weight + " between a forward and its backward",
			Predicts: analysis.ChangedInPlace,
			Help: "Run every backward before any step; or run the forward again after the step; " +
				"or `detach()` the part that the later loss should not train. `retain_graph=True` does not help.",
			Trace:    trace,
			Evidence: analysis.Evidence(backward.Site),
		})
	}
}
