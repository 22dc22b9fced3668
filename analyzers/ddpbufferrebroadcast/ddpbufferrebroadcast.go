// Package ddpbufferrebroadcast finds a second call of a DDP model that rewrites a buffer which the first call saved.
package ddpbufferrebroadcast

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
	Name:    "ddp-buffer-rebroadcast",
	Summary: "A second call of a DDP model rewrites a buffer that the first call saved",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if changed.Write.Kind != event.ByBufferBroadcast {
			continue
		}
		second, saver, wrapper := changed.Write, changed.Saver, changed.Write.Wrapper
		buffer := "the buffer `" + changed.Buffer + "`"
		first, _ := site.Diverge(saver.Site, second.Site)
		trace := []finding.Step{analysis.Wrapping(wrapper, "which broadcasts buffers at each call")}
		if first != nil && first.Node != saver.Site.Node {
			trace = append(trace, analysis.Step(first, "the first call"))
		}
		trace = append(trace, analysis.Step(saver.Site, "%s saves %s", analysis.Name(saver), buffer))
		trace = append(trace, analysis.Via(second.Site, saver.Site, "the next call overwrites the buffer in place")...)
		trace = append(trace, analysis.Fails(changed.Backward, changed.Backward.Site, "needs the old values")...)
		option, edits := analysis.WrapperOption(wrapper, "broadcast_buffers", "False")
		pass.Report(analysis.Claim{Guard: changed.Guard, Leads: []guard.Guard{saver.Guard, second.Guard, changed.Backward.Guard}, Cause: wrapper.Site.Span()}, finding.Finding{
			At:       second.Site.Span(),
			Message:  "calling the DDP model again rewrites " + buffer + ", which the earlier call saved for the backward",
			Predicts: analysis.ChangedInPlace,
			Help: "Set " + option + "; or call the model once, on a concatenated batch; or use PyTorch 2.12 or later. " +
				"`eval()`, `no_grad` on the second call and `persistent=False` do not help.",
			Trace:    trace,
			Fixes:    analysis.Fix("Stop broadcasting buffers", false, edits),
			Evidence: analysis.Evidence(changed.Backward.Site),
		})
	}
}
