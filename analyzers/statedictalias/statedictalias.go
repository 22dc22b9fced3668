// Package statedictalias finds a state_dict that is kept as a snapshot, although it shares memory with its module.
package statedictalias

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:     "state-dict-alias",
	Summary:  "A state_dict that was not copied is loaded or saved after further training",
	Page:     page,
	Requires: event.Request{Details: event.StateDicts},
	Run:      run,
}

func run(pass *analysis.Pass) {
	for use := range event.Of[event.StateDictUsed](pass.Log) {
		// Taken once, and saved or copied from in pass after pass, it is a live view on purpose.
		if !use.Restores && use.Taken.Pass == nil && use.Pass != nil || !hasBackwardBetween(pass, use) {
			continue
		}
		for step := range event.Of[event.Step](pass.Log) {
			if use.Taken.Clock < step.Clock && step.Clock < use.Clock {
				report(pass, use, step)
			}
		}
	}
}

// hasBackwardBetween reports whether anything can have changed: a step needs a gradient.
func hasBackwardBetween(pass *analysis.Pass, use *event.StateDictUsed) bool {
	return event.Any(pass.Log, func(backward *event.Backward) bool {
		return backward.Trains() && use.Taken.Clock < backward.Clock && backward.Clock < use.Clock
	})
}

// changed returns the condition under which the step changes a tensor that the snapshot has.
func changed(guards *guard.Table, use *event.StateDictUsed, step *event.Step) guard.Guard {
	for _, shown := range use.Leaves {
		if stepped := event.GradientOf(shown.Leaf, step.Parameters); stepped != nil {
			return guards.All(shown.Guard, stepped.Guard, step.Guard, use.Taken.Guard, use.Guard)
		}
	}
	return guard.False
}

// picksEntries reports whether an unknown test decides what is kept of a state that is taken at each step, and leads to none
// of the places involved. An average of the weights shares its buffers in this way, on purpose.
func picksEntries(pass *analysis.Pass, use *event.StateDictUsed, step *event.Step, test guard.Literal) bool {
	atEachStep := use.Taken.Pass != nil && step.Pass != nil && use.Taken.Pass.Loop == step.Pass.Loop
	leadsTo := func(place event.Moment) bool {
		return slices.ContainsFunc(pass.Guards.Literals(place.Guard), func(lead guard.Literal) bool { return lead.At == test.At })
	}
	return !use.Restores && atEachStep && test.Kind&analysis.Passing != 0 && !leadsTo(use.Taken) && !leadsTo(use.Moment) && !leadsTo(step.Moment)
}

func report(pass *analysis.Pass, use *event.StateDictUsed, step *event.Step) {
	taken, verb := use.Taken.Site, "loaded"
	if use.Saves {
		verb = "saved"
	}
	trace := analysis.Via(taken, use.Site, "the tensors share the parameters' memory")
	trace = append(trace, analysis.Step(step.Site, "this step changes them"))
	pass.Report(analysis.Claim{
		Guard: changed(pass.Guards, use, step), Leads: []guard.Guard{use.Taken.Guard, use.Guard}, Silent: true,
		Trusts: func(literal guard.Literal, _ []guard.Literal) bool { return !picksEntries(pass, use, step, literal) },
	}, finding.Finding{
		At:      taken.Span(),
		Message: "this `state_dict` is not a copy: when it is " + verb + ", it holds the latest weights",
		Help:    "Take `copy.deepcopy(...)` of it, or `clone()` each tensor. `.copy()`, `dict()` and `detach()` do not copy the tensors.",
		Trace:   append(trace, analysis.Via(use.Site, taken, "the changed weights are %s", verb)...),
		Fixes:   fixes(pass, taken),
	})
}
