// Package inferencetensorsaved finds a tensor from inference mode that a backward would need.
package inferencetensorsaved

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
	Name:    "inference-tensor-saved",
	Summary: "A tensor made in inference mode is saved for a backward",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for saved := range event.Of[event.InferenceSaved](pass.Log) {
		maker, saver := saved.Maker, saved.Saver
		if saved.Entered == nil || saver.Site == nil {
			continue
		}
		trace := []finding.Step{analysis.Step(saved.Entered, "inference mode is turned on")}
		trace = append(trace, analysis.Via(maker.Site, saver.Site, "this makes an inference tensor")...)
		if kept := saved.Tensor.Kept; kept != nil {
			trace = append(trace, analysis.Step(kept.At, "it is stored in %s", analysis.Held(saved.Tensor, "")))
		}
		trace = append(trace, analysis.Via(saver.Site, maker.Site, "%s has to save it", analysis.Name(saver))...)
		pass.Report(analysis.Claim{
			Guard: saved.Guard, Leads: []guard.Guard{maker.Guard, saver.Guard}, Assumes: analysis.Assumptions(saver), Cause: saved.Entered.Span(),
		}, finding.Finding{
			At:       maker.Site.Span(),
			Message:  analysis.Held(saved.Tensor, "this result") + " is made in inference mode, and a later operation has to save it for its backward",
			Predicts: "RuntimeError: Inference tensors cannot be saved for backward",
			Help:     "Use `torch.no_grad()` for what training reads later, or `clone()` the tensor after leaving inference mode.",
			Trace:    trace,
			Evidence: analysis.Evidence(saver.Site),
		})
	}
}
