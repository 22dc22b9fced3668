// Package inplaceonleaf finds in-place writes to a leaf that requires grad while gradients are on.
package inplaceonleaf

import (
	_ "embed"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "inplace-on-leaf",
	Summary: "An in-place write changes a leaf that requires grad",
	Page:    page,
	Run:     run,
}

// writer is a function, or the top level, that takes one leaf for plain data.
type writer struct {
	leaf     *event.Leaf
	function *syntax.Function
}

func run(pass *analysis.Pass) {
	for written := range event.Of[event.LeafWritten](pass.Log) {
		write := written.Write
		if write.Kind != event.ByOperation || write.Site == nil {
			continue
		}
		target, predicts := analysis.Parameter(written.Leaf), analysis.LeafInPlace
		if write.Through || write.Name == "item assignment" {
			target, predicts = "a view of "+target, strings.Replace(predicts, "a leaf", "a view of a leaf", 1)
		}
		at := analysis.Place(write.Operation)
		claim := analysis.Claim{Guard: written.Guard, Leads: []guard.Guard{write.Guard}, Cause: at.Stmt.Extent().In(at.File), Group: writer{written.Leaf, at.Function}}
		pass.Report(claim, finding.Finding{
			At:       at.Span(),
			Message:  analysis.Name(write.Operation) + " changes " + target + " in place while gradients are on",
			Predicts: predicts,
			Help:     "To set or update its values, write under `torch.no_grad()` or use `nn.init`. To compute with it, use the out-of-place form.",
			Trace: []finding.Step{
				analysis.Step(written.Leaf.Made, "the leaf is made here"),
				analysis.CalledFrom(write.Site.Caller),
				analysis.Step(write.Site, "PyTorch refuses this write"),
			},
			Fixes:    fixes(pass, written, at),
			Evidence: analysis.Evidence(write.Site),
		})
	}
}
