// Package dtypemismatch finds dtypes that an operation refuses.
package dtypemismatch

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "dtype-mismatch",
	Summary: "An operation gets a dtype that it refuses",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for refusal := range pass.Refusals(event.DTypes) {
		var change *site.Site
		for _, side := range refusal.Sides {
			if side.Suspect && side.Origin.Cause == meta.Default {
				change = side.Origin.At
			}
		}
		pass.ReportRefusal(refusal, change, "Cast the tensor, as with `.float()` or `.long()`, or give the `dtype=` where it is made.", origin)
	}
}

func origin(side event.Side) string {
	if side.Origin.Cause == meta.Autocast {
		return "autocast makes this " + side.Has
	}
	return "this gives " + side.Has
}
