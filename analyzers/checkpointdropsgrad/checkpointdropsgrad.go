// Package checkpointdropsgrad finds a reentrant checkpoint whose layers get no gradients.
package checkpointdropsgrad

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
	Name:    "checkpoint-drops-grad",
	Summary: "A reentrant checkpoint gives its layers no gradients, or refuses autograd.grad",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for refused := range event.Of[event.CheckpointRefused](pass.Log) {
		reportRefusal(pass, refused)
	}
	for starved := range event.Of[event.CheckpointWithoutGrad](pass.Log) {
		backward := backwardOfStep(pass, starved)
		if backward == nil || !starved.Leaf.Optimized && !starved.Leaf.Listed {
			continue
		}
		checkpoint, at := starved.Checkpoint, starved.Checkpoint.Site
		help := "Pass `use_reentrant=False`, or make an input require grad."
		if checkpoint.Enabled != nil {
			at, help = checkpoint.Enabled, "Pass `use_reentrant=False` in `gradient_checkpointing_kwargs`, or call `enable_input_require_grads()`."
		}
		trace := []finding.Step{
			analysis.Step(starved.Leaf.Made, "%s requires grad", analysis.Parameter(starved.Leaf)),
			analysis.Step(checkpoint.Enabled, "checkpointing is switched on"),
			analysis.Step(checkpoint.Site, "no input requires grad, so the result has no graph"),
		}
		pass.Report(analysis.Claim{
			Guard: pass.Guards.And(pass.Regardless(starved.Guard, checkpoint.Guard), backward.Guard),
			Leads: []guard.Guard{checkpoint.Guard, backward.Guard}, Silent: true,
		}, finding.Finding{
			At:       at.Span(),
			Message:  "no input of this reentrant checkpoint requires grad, so the layers in it get no gradients",
			Help:     help,
			Trace:    append(trace, analysis.Fails(backward, backward.Site, "never enters the checkpoint")...),
			Fixes:    fixes(checkpoint),
			Evidence: analysis.Evidence(backward.Site),
		})
	}
}

func reportRefusal(pass *analysis.Pass, refused *event.CheckpointRefused) {
	checkpoint, backward := refused.Checkpoint, refused.Checkpoint.Outer
	at, help := checkpoint.Site, "Pass `use_reentrant=False`."
	if checkpoint.Enabled != nil {
		at, help = checkpoint.Enabled, "Pass `use_reentrant=False` in `gradient_checkpointing_kwargs`."
	}
	trace := []finding.Step{analysis.Step(checkpoint.Enabled, "checkpointing is switched on")}
	trace = append(trace, analysis.Via(checkpoint.Site, backward.Site, "the checkpoint runs in its reentrant form")...)
	pass.Report(analysis.Claim{Guard: refused.Guard, Leads: []guard.Guard{checkpoint.Guard, backward.Guard}}, finding.Finding{
		At:       at.Span(),
		Message:  "this reentrant checkpoint refuses a backward for chosen inputs, such as `autograd.grad`",
		Predicts: "RuntimeError: When use_reentrant=True, torch.utils.checkpoint is incompatible with .grad() or passing an `inputs` parameter to .backward()",
		Help:     help,
		Trace:    append(trace, analysis.Fails(backward, checkpoint.Site, "has to go through it")...),
		Fixes:    fixes(checkpoint),
		Evidence: analysis.Evidence(backward.Site),
	})
}

// backwardOfStep returns the backward of the step that the checkpoint runs in, or nil.
func backwardOfStep(pass *analysis.Pass, starved *event.CheckpointWithoutGrad) *event.Backward {
	for backward := range event.Of[event.Backward](pass.Log) {
		if backward.Clock > starved.Checkpoint.Clock && backward.Within == nil {
			if backward.Assumed || !site.Within(starved.Checkpoint.Pass, backward.Pass) {
				break
			}
			return backward
		}
	}
	return nil
}
