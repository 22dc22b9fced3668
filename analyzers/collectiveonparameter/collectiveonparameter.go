// Package collectiveonparameter finds collectives that write into a tensor which requires grad.
package collectiveonparameter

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
	Name:    "collective-on-parameter",
	Summary: "A collective writes into a parameter that is not detached",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for written := range event.Of[event.LeafWritten](pass.Log) {
		write := written.Write
		if write.Kind != event.ByCollective || write.Site == nil {
			continue
		}
		pass.Report(analysis.Claim{Guard: written.Guard, Leads: []guard.Guard{write.Guard}}, finding.Finding{
			At:       write.Site.Span(),
			Message:  analysis.Name(write.Operation) + " writes into a parameter that requires grad",
			Predicts: analysis.LeafInPlace,
			Help: "Pass `p.detach()`, which shares the parameter's memory. Up to PyTorch 2.5 `no_grad` does not help, " +
				"and a copy such as `p + 0` leaves each rank with its own weights.",
			Trace: []finding.Step{
				analysis.Step(written.Leaf.Made, "%s is made here", analysis.Parameter(written.Leaf)),
				analysis.CalledFrom(write.Site.Caller),
				analysis.Step(write.Site, "gloo copies the result into it, in place"),
			},
			Fixes:    fixes(write),
			Evidence: analysis.Evidence(write.Site),
		})
	}
}
