// Package checkpointdropsgrad finds a reentrant checkpoint whose layers get no gradients.
package checkpointdropsgrad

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
	Name:    "checkpoint-drops-grad",
	Summary: "A reentrant checkpoint has no input that requires grad, so its layers do not train",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for starved := range event.Of[event.CheckpointWithoutGrad](pass.Log) {
		backward := training(pass, starved)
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
			At:      at.Span(),
			Message: "no input of this reentrant checkpoint requires grad, so the layers in it get no gradients",
			Help:    help,
			Trace:   append(trace, analysis.Fails(backward, backward.Site, "never enters the checkpoint")...),
			Fixes:   fixes(checkpoint),
		})
	}
}

// training returns the backward of the step that the checkpoint runs in, or nil.
func training(pass *analysis.Pass, starved *event.CheckpointWithoutGrad) *event.Backward {
	for backward := range event.Of[event.Backward](pass.Log) {
		if backward.Clock > starved.Checkpoint.Clock && backward.Within == nil {
			if backward.Assumed || !analysis.Within(starved.Checkpoint.Pass, backward.Pass) {
				break
			}
			return backward
		}
	}
	return nil
}
