// Package numpyongradtensor finds conversions to NumPy of a tensor that requires grad.
package numpyongradtensor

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
	Name:    "numpy-on-grad-tensor",
	Summary: "A tensor that requires grad is turned into a NumPy array",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	if pass.IsModule {
		return // the inputs, and with them the graph, are made up
	}
	for conversion := range event.Of[event.NumpyConversion](pass.Log) {
		at, tensor := conversion.Site, analysis.Held(conversion.Tensor, "a tensor")
		claim := analysis.Claim{Guard: pass.Regardless(conversion.Requires, conversion.Guard), Leads: []guard.Guard{conversion.Guard}}
		if pass.Guards.Mentions(conversion.Requires, guard.Unproven) {
			claim.Assumes = []string{"a module that could not be followed has trainable parameters"}
		}
		found := finding.Finding{
			At:       at.Span(),
			Message:  "`numpy()` is called on " + tensor + " while it requires grad",
			Predicts: "RuntimeError: Can't call numpy() on Tensor that requires grad",
			Help:     "Call `detach()` first, or run the code under `torch.no_grad()`. `eval()` does not turn gradients off.",
			Trace:    append([]finding.Step{analysis.Step(conversion.Tensor.Made, "this result requires grad")}, analysis.Via(at, conversion.Tensor.Made, "the conversion raises")...),
			Fixes:    fixes(at),
			Evidence: analysis.Evidence(at),
		}
		if conversion.Function != "" {
			found.Message = "`numpy." + conversion.Function + "` converts " + tensor + " while it requires grad"
		}
		pass.Report(claim, found)
	}
}
