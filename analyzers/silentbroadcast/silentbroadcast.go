// Package silentbroadcast finds a column and a vector that are broadcast to a matrix, which is then averaged.
package silentbroadcast

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "silent-broadcast",
	Summary: "A column meets a vector, and the matrix that results is averaged",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for averaged := range event.Of[event.OuterAveraged](pass.Log) {
		outer := averaged.Outer
		claim := pass.ShapeClaim(averaged.Operation, averaged.When)
		claim.Silent = true
		found := finding.Finding{
			At:      outer.At.Span(),
			Message: "the shapes " + outer.Left.String() + " and " + outer.Right.String() + " are broadcast, so each element is paired with all the others",
			Help:    "Give both the same shape, with `squeeze(-1)` on the column or `unsqueeze(-1)` on the vector.",
		}
		column := outer.Left
		if len(outer.Right.Sizes) > len(column.Sizes) {
			column = outer.Right
		}
		found.Trace = []finding.Step{
			analysis.Step(column.Size(-1).At, "the dimension of length 1 comes from here"),
			analysis.Step(outer.At, "`%s` makes a matrix of the two", outer.Name),
			analysis.Step(averaged.Site, "%s reduces it to one number, which hides the shape", analysis.Name(averaged.Operation)),
		}
		if made := outer.Column; made != nil && made.Stmt != outer.At.Stmt && made.Span() != found.Trace[0].At {
			found.Trace = slices.Insert(found.Trace, 1, analysis.Step(made, "this gives the column, %s", column))
		}
		found.Speculative = pass.Assumes != ""
		pass.Report(claim, found)
	}
}
