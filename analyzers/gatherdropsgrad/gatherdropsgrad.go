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
	previous := 0 // the clock's reading at the backward of the previous step
	for backward := range event.Of[event.BackwardFinished](pass.Log) {
		for _, loss := range backward.Gathered {
			if backward.Within == nil && loss.Gather.Clock > previous {
				report(pass, loss, backward.Backward, dropped(pass.Guards, loss, backward))
			}
		}
		if backward.Trains() {
			previous = backward.Clock
		}
	}
}

// dropped returns the condition under which the loss uses the gather's result where the graph of its input was needed.
func dropped(guards *guard.Table, loss event.Gathered, backward *event.BackwardFinished) guard.Guard {
	g := guards.All(backward.Guard, loss.Guard, loss.Gather.Guard)
	if loss.IsTerm && loss.Gather.GradEnabled {
		return g // a term without a graph has no effect, whatever the others train
	}
	return guards.Unless(g, guards.Sometimes(backward.Ran(loss.Gather.Input), guard.Opaque|guard.Rank))
}

func report(pass *analysis.Pass, loss event.Gathered, backward *event.Backward, g guard.Guard) {
	gather := loss.Gather
	trace := analysis.Via(gather.Site, backward.Site, "the input has a graph, and the result has none")
	if loss.Use != nil {
		trace = append(trace, analysis.Via(loss.Use.Site, backward.Site, "the result is used in its place")...)
	}
	pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{gather.Guard, backward.Guard}, Silent: true}, finding.Finding{
		At:      gather.Site.Span(),
		Message: "no gradient flows through `" + gather.Name + "`, so the loss does not train what made its input",
		Help:    "Put the local tensor back in its place (`parts[rank] = local`), or use a gather that has a backward.",
		Trace:   append(trace, analysis.Fails(backward, gather.Site, "stops at the gathered tensor")...),
	})
}
