// Package gatherdropsgrad finds a gather without a backward on the way from a model to its loss.
package gatherdropsgrad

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
	Name:    "gather-drops-grad",
	Summary: "A loss uses a gathered tensor, through which no gradient flows",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for loss := range event.Of[event.GatheredLoss](pass.Log) {
		gather, backward := loss.Gather, loss.Backward
		trace := analysis.Via(gather.Site, backward.Site, "the input has a graph, and the result has none")
		if loss.Use != nil {
			trace = append(trace, analysis.Via(loss.Use.Site, backward.Site, "the result is used in its place")...)
		}
		pass.Report(analysis.Claim{Guard: loss.Guard, Leads: []guard.Guard{gather.Guard, backward.Guard}, Silent: true}, finding.Finding{
			At:      gather.Site.Span(),
			Message: "no gradient flows through `" + gather.Name + "`, so the loss does not train what made its input",
			Help:    "Put the local tensor back in its place (`parts[rank] = local`), or use a gather that has a backward.",
			Trace:   append(trace, analysis.Fails(backward, gather.Site, "stops at the gathered tensor")...),
		})
	}
}
