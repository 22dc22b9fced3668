// Package inplaceonview finds in-place writes to a view whose history autograd cannot rewrite.
package inplaceonview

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
	Name:    "inplace-on-view",
	Summary: "An in-place write changes a view that autograd forbids to change",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for written := range event.Of[event.ViewWritten](pass.Log) {
		write, origin := written.Write, written.Origin
		if write.Kind != event.ByOperation || write.Site == nil {
			continue
		}
		at := analysis.Place(write.Operation)
		words := describe(origin)
		trace := []finding.Step{analysis.Step(origin.Cause, "%s", words.cause)}
		trace = append(trace, analysis.Via(origin.Site, write.Site, "%s", words.made)...)
		trace = append(trace, analysis.Via(write.Site, origin.Site, "PyTorch refuses this write")...)
		evidence := analysis.Evidence(write.Site)
		evidence.Node = origin.Node
		pass.Report(analysis.Claim{Guard: written.Guard, Leads: []guard.Guard{origin.Guard, write.Guard}}, finding.Finding{
			At:       at.Span(),
			Message:  analysis.Name(write.Operation) + " changes " + words.view + " in place, which autograd forbids",
			Predicts: words.predicts,
			Help:     "Use the out-of-place form, or `clone()` the view first.",
			Trace:    trace,
			Evidence: evidence,
		})
	}
}

// wording is what a finding says of a view, of the place that makes it, and of the cause of that.
type wording struct{ view, made, cause, predicts string }

func describe(origin *event.ViewOrigin) wording {
	const predicts = "RuntimeError: Output is a view and is being modified inplace"
	name := analysis.Name(&event.Operation{Name: origin.Name})
	switch origin.Kind {
	case event.OneOfSeveral:
		return wording{"a result of " + name, name + " gives several views of one tensor", "", predicts}
	case event.FromFunction:
		return wording{"the view that " + name + " returns", "the result of this custom function is a view", "its forward makes a view", predicts}
	case event.FromBackwardHook:
		return wording{"a tensor that a backward hook has wrapped", "the hook wraps this module's inputs and outputs in views", "the hook is registered", predicts}
	}
	return wording{
		"a view that was made with gradients off", "the view is made", "gradients are turned off",
		"RuntimeError: A view was created in no_grad mode and is being modified inplace with grad mode enabled",
	}
}
