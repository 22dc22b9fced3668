// Package shapemismatch finds sizes and ranks that cannot fit.
package shapemismatch

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:         "shape-mismatch",
	Summary:      "Sizes or ranks cannot fit",
	Page:         page,
	Run:          run,
	OffByDefault: true,
}

func run(pass *analysis.Pass) {
	for refusal := range pass.Refusals(event.Shapes) {
		pass.ReportRefusal(refusal, nil, help(refusal), origin)
	}
}

func help(refusal *event.Refused) string {
	switch {
	case refusal.NotContiguous:
		return "Use `reshape`, or view the result of `.contiguous()`."
	case refusal.Name == "backward" || refusal.Name == "item":
		return "Reduce the tensor first, as with `.mean()`."
	case len(refusal.Sides) == 2 && refusal.Sides[0].Origin.At != nil && refusal.Sides[1].Origin.At != nil:
		return "Change one of the two sizes that the trace shows, or add or drop a dimension."
	}
	return "Give the tensor the shape that the operation takes, as with `squeeze`, `unsqueeze` or `reshape`."
}

func origin(side event.Side) string { return "the size " + side.Size + " comes from here" }
