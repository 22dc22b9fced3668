// Package samplerepochnotset finds a shuffling DistributedSampler whose epoch does not change.
package samplerepochnotset

import (
	_ "embed"
	"slices"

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
	Name:    "sampler-epoch-not-set",
	Summary: "A DistributedSampler gives the same order in every epoch",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for same := range event.Of[event.SameOrder](pass.Log) {
		first, second := same.First, same.Second
		loop := site.Crossing(first.Pass, second.Pass)
		if loop == nil || !trainOneModel(first, second) || pass.MayCall("set_epoch", first.Moment, second.Moment) {
			continue
		}
		trace := []finding.Step{analysis.Step(second.Made, "the sampler shuffles by its seed and its epoch")}
		trace = append(trace, analysis.Step(second.EpochSet, "the epoch that is set here stays the same"), analysis.Step(loop.At, "this loop repeats the pass"))
		scope := pass.Guards.And(first.Guard, second.Guard)
		pass.Report(analysis.Claim{
			Guard: pass.Guards.Throughout(same.Guard, scope, analysis.Passing), Leads: []guard.Guard{scope}, Silent: true,
		}, finding.Finding{
			At:      second.Site.Span(),
			Message: "this loader gives the same order and the same shard in every epoch, since its sampler's epoch never changes",
			Help:    "Call the sampler's `set_epoch(epoch)` before each pass over the loader.",
			Trace:   append(trace, analysis.Step(second.Site, "each pass draws the same order")),
		})
	}
}

// trainOneModel tells epochs from trials, each of which trains a new model.
func trainOneModel(earlier, later *event.Shuffle) bool {
	first, second := earlier.Trains, later.Trains
	if first == nil || second == nil {
		// A generator that is read with next runs ahead of the steps that use its batches.
		return first != nil && first.Clock > later.Clock
	}
	if len(first.Gradients) == 0 || len(second.Gradients) == 0 {
		return true
	}
	return slices.ContainsFunc(second.Gradients, func(g event.Gradient) bool { return g.Leaf == first.Gradients[0].Leaf })
}
