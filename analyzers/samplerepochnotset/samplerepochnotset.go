// Package samplerepochnotset finds a shuffling DistributedSampler whose epoch does not change.
package samplerepochnotset

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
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
	// By the call that builds the sampler, since a new sampler can repeat an old order too.
	latest, trains := map[syntax.Node]*event.Shuffle{}, trainingBackwards(pass.Log.Whole())
	for second := range event.Of[event.Shuffle](pass.Log) {
		first := latest[second.Made.Node]
		if latest[second.Made.Node] = second; first == nil || !site.Same(first.Made, second.Made) {
			continue
		}
		loop := site.Crossing(first.Pass, second.Pass)
		if loop == nil || !trainOneModel(trains[first], trains[second], second) || pass.MayCall("set_epoch", first.Moment, second.Moment, first.Made, second.Made) {
			continue
		}
		trace := []finding.Step{analysis.Step(second.Made, "the sampler shuffles by its seed and its epoch")}
		trace = append(trace, analysis.Step(second.EpochSet, "the epoch that is set here stays the same"), analysis.Step(loop.At, "this loop repeats the pass"))
		scope := pass.Guards.And(first.Guard, second.Guard)
		pass.Report(analysis.Claim{
			Guard: pass.Guards.Throughout(sameOrder(pass.Guards, first, second), scope, analysis.Passing), Leads: []guard.Guard{scope}, Silent: true,
			// If the ranks would each train alone, the switch that shards the data is meant for another trainer.
			Trusts: func(literal guard.Literal, _ []guard.Literal) bool {
				return literal.Kind == guard.Environment || exchangesTensors(pass, scope)
			},
		}, finding.Finding{
			At:      second.Site.Span(),
			Message: "this loader gives the same order and the same shard in every epoch, since its sampler's epoch never changes",
			Help:    "Call the sampler's `set_epoch(epoch)` before each pass over the loader.",
			Trace:   append(trace, analysis.Step(second.Site, "each pass draws the same order")),
			// A look at the first batch, as for its size, is no epoch.
			Speculative: batchesOf(pass.Log.Whole(), first) == 1 && batchesOf(pass.Log.Whole(), second) == 1,
		})
	}
}

// exchangesTensors reports whether the ranks work together on some paths.
func exchangesTensors(pass *analysis.Pass, scope guard.Guard) bool {
	return event.Any(pass.Log.Whole(), func(collective *event.Collective) bool {
		return collective.Name != "barrier" && pass.Guards.Compatible(collective.Guard, scope)
	})
}

// batchesOf counts the batches that the run draws from a pass.
func batchesOf(log *event.Log, shuffle *event.Shuffle) (count int) {
	for batch := range event.Of[event.BatchLoaded](log) {
		if slices.Contains(batch.Shuffles, shuffle) {
			count++
		}
	}
	return count
}

// trainOneModel tells epochs from trials, each of which trains a new model.
func trainOneModel(first, second *event.Backward, later *event.Shuffle) bool {
	if first == nil || second == nil {
		// A generator that is read with next runs ahead of the steps that use its batches.
		return first != nil && first.Clock > later.Clock
	}
	if len(first.Gradients) == 0 || len(second.Gradients) == 0 {
		return true
	}
	return event.GradientOf(first.Gradients[0].Leaf, second.Gradients) != nil
}

// sameOrder returns the condition under which two passes have the same data set, seed and epoch.
func sameOrder(guards *guard.Table, first, second *event.Shuffle) guard.Guard {
	same := guards.And(first.Guard, second.Guard)
	for i, input := range second.Inputs {
		equal := guard.False
		for _, now := range input {
			for _, before := range first.Inputs[i] {
				if now.Value == before.Value {
					equal = guards.Or(equal, guards.And(now.Guard, before.Guard))
				}
			}
		}
		same = guards.And(same, equal)
	}
	return same
}

// trainingBackwards maps a pass to a backward that runs between two of its batches, or on a loss made from one.
func trainingBackwards(log *event.Log) map[*event.Shuffle]*event.Backward {
	trains, loadedAt := map[*event.Shuffle]*event.Backward{}, map[*event.Shuffle]int{}
	var latest *event.Backward
	for _, logged := range log.All() {
		switch e := logged.(type) {
		case *event.BackwardFinished:
			for _, shuffle := range e.Shuffles {
				if trains[shuffle] == nil && !e.IsGrad {
					trains[shuffle] = e.Backward
				}
			}
			if e.Trains() {
				latest = e.Backward
			}
		case *event.BatchLoaded:
			for _, shuffle := range e.Shuffles {
				if at, loaded := loadedAt[shuffle]; loaded && latest != nil && latest.Clock > at {
					trains[shuffle] = latest
				}
				loadedAt[shuffle] = e.Clock
			}
		}
	}
	return trains
}
