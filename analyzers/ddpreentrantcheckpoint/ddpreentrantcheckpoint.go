// Package ddpreentrantcheckpoint finds reentrant checkpoints that make DDP mark a parameter ready twice.
package ddpreentrantcheckpoint

import (
	"cmp"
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
	Name:    "ddp-reentrant-checkpoint",
	Summary: "A reentrant checkpoint makes DDP mark a parameter ready twice",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for ready := range event.Of[event.ReadyTwice](pass.Log) {
		if checkpoint := ready.Checkpoint(); checkpoint != nil {
			report(pass, ready, checkpoint)
		}
	}
}

func report(pass *analysis.Pass, ready *event.ReadyTwice, checkpoint *event.Checkpoint) {
	wrapper, parameter := ready.Forward.Wrapper, analysis.Parameter(ready.Leaf)
	at := cmp.Or(checkpoint.Enabled, checkpoint.Site)
	found := finding.Finding{At: at.Span(), Predicts: analysis.ReadyTwice, Evidence: analysis.Evidence(ready.Backward.Site)}
	found.Evidence.Parameter, found.Fixes = ready.Leaf.Name, fixes(pass, checkpoint, wrapper)

	switch {
	case checkpoint.Custom:
		found.Help = "Use `torch.utils.checkpoint.checkpoint` with `use_reentrant=False` in place of this function"
	case checkpoint.Enabled != nil:
		found.Help = "Turn checkpointing on with `gradient_checkpointing_kwargs={\"use_reentrant\": False}`"
	default:
		found.Help = "Pass `use_reentrant=False`"
	}

	found.Trace = []finding.Step{analysis.Step(checkpoint.Enabled, "checkpointing is turned on here")}
	if ready.Other == nil {
		option, _ := analysis.WrapperOption(wrapper, "find_unused_parameters", "False")
		found.Message = "this reentrant checkpoint hides its parameters from DDP's search for unused ones, so they are marked ready twice"
		found.Help += "; or set " + option + ", if every parameter gets a gradient."
		found.Trace = append(found.Trace, analysis.Wrapping(wrapper, "with `find_unused_parameters` on"),
			analysis.Step(checkpoint.Site, "the checkpoint leaves %s out of the graph, and DDP marks it as unused", parameter))
	} else {
		found.Message = "this reentrant checkpoint gives " + parameter + " a second gradient in one backward, which DDP does not allow"
		found.Help += "; or wrap with `static_graph=True`, if the graph never changes and `no_sync()` is not used."
		found.Trace = append(found.Trace, analysis.Wrapping(wrapper, "which expects one gradient for each parameter"))
		first, second := place(ready.Use), place(*ready.Other)
		found.Trace = append(found.Trace, analysis.Via(first, second, "the parameter is used here")...)
		found.Trace = append(found.Trace, analysis.Via(second, first, "and again here")...)
	}
	found.Trace = append(found.Trace, analysis.Fails(ready.Backward, ready.Backward.Site, "marks it ready a second time")...)
	pass.Report(analysis.Claim{Guard: ready.Guard, Leads: []guard.Guard{checkpoint.Guard, ready.Backward.Guard}}, found)
}

func place(use event.Use) *site.Site {
	switch {
	case use.Checkpoint != nil:
		return use.Checkpoint.Site
	case use.Operation != nil:
		return use.Operation.Site
	}
	return nil
}
