// Package inplaceonsaved finds in-place writes to tensors that a backward still needs.
package inplaceonsaved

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
	Name:    "inplace-on-saved",
	Summary: "An in-place write changes a tensor that the backward needs",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if changed.Write.Kind == event.ByOperation {
			report(pass, changed)
		}
	}
}

func report(pass *analysis.Pass, changed *event.SavedChanged) {
	write, saver := changed.Write, changed.Saver
	at := analysis.Place(write.Operation)
	if at == nil {
		return
	}
	role := "an input"
	if changed.IsOutput {
		role = "its output"
	}
	found := finding.Finding{
		At:       at.Span(),
		Message:  analysis.Name(write.Operation) + " overwrites a tensor that " + analysis.Name(saver) + " saved for the backward",
		Predicts: analysis.ChangedInPlace,
		Help: "Use the out-of-place form, or `clone()` the tensor before it is saved or before it is written. " +
			"`no_grad` and `detach()` do not help, and `.data` gives a wrong gradient.",
		Fixes:    fixes(changed, at),
		Evidence: analysis.Evidence(changed.Backward.Site),
	}
	if changed.IsOutput {
		found.Evidence.Node = saver.Node
	}
	how := "changes it in place"
	if write.Through {
		how += ", through a view or an alias of the same memory"
	}
	found.Trace = analysis.Via(saver.Site, write.Site, "%s saves %s", analysis.Name(saver), role)
	if layer := analysis.Place(saver); layer != saver.Site && site.Same(saver.Site, write.Site) {
		found.Trace = []finding.Step{analysis.Step(layer, "%s saves %s", analysis.Name(saver), role)}
	}
	found.Trace = append(found.Trace, analysis.Via(write.Site, saver.Site, "%s %s", analysis.Name(write.Operation), how)...)
	found.Trace = append(found.Trace, analysis.Fails(changed.Backward, changed.Backward.Site, "needs the old values")...)
	pass.Report(analysis.Claim{
		Guard: changed.Guard, Leads: []guard.Guard{saver.Guard, write.Guard, changed.Backward.Guard}, Assumes: analysis.Assumptions(saver),
	}, found)
}
