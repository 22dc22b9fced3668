// Package rankdivergentexit finds a decision on one rank's own data that skips a collective.
package rankdivergentexit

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
	Name:    "rank-divergent-exit",
	Summary: "A rank decides on its own to skip collectives that the others run",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	atoms := pass.RankAtoms()
	rank := slices.IndexFunc(atoms, func(atom *guard.Atom) bool { return atom.Kind == guard.Rank })
	for _, atom := range atoms {
		for _, split := range pass.Splits(atom) {
			// What a rank can never reach is rank-guarded-collective's.
			if atom.Kind == guard.Rank {
				split.Guard = pass.Guards.Unless(split.Guard, split.Never)
			} else if rank >= 0 {
				sides := pass.Guards.Sides(split.Guard, atoms[rank])
				split.Guard = pass.Guards.And(sides[0], sides[1])
			}
			if pass.Guards.Possible(split.Guard) {
				report(pass, atom, split)
			}
		}
	}
}

// exitBefore returns the last exit by which only the other side misses the collective, or nil.
func exitBefore(pass *analysis.Pass, atom *guard.Atom, split analysis.Split) (last *event.Exit) {
	guards := pass.Guards
	for exit := range event.Of[event.Exit](pass.Log) {
		if exit.Clock > split.Collective.Clock {
			break
		}
		if exit.Stops || guards.Possible(guards.And(exit.Guard, split.Collective.Guard)) {
			continue
		}
		sides := guards.Sides(exit.Guard, atom)
		if !guards.Possible(guards.And(sides[split.Side], guards.Sometimes(split.Guard, analysis.Passing))) &&
			guards.Possible(guards.And(sides[1-split.Side], split.Guard)) {
			last = exit
		}
	}
	return last
}

func report(pass *analysis.Pass, atom *guard.Atom, split analysis.Split) {
	collective, exit := split.Collective, exitBefore(pass, atom, split)
	claim := analysis.Claim{Guard: split.Guard, Leads: []guard.Guard{collective.Guard}}
	found := finding.Finding{
		At:       atom.At,
		Message:  "a rank can skip " + analysis.Collective(collective) + " on a value of its own, while the others wait there",
		Predicts: analysis.Hangs,
		Help:     "Reduce or broadcast the decision first, and act on it on every rank.",
		Evidence: analysis.Evidence(collective.Site),
	}
	if atom.Kind != guard.Rank {
		claim.Assumes = []string{analysis.Quote(atom.At) + " comes out differently on two ranks"}
		found.Trace = []finding.Step{{At: atom.At, Message: "each rank tests its own value"}}
	}
	if exit != nil {
		found.At = exit.Site.Span()
		found.Trace = append(found.Trace, analysis.Step(exit.Site, "some ranks leave here"))
		claim.Leads = append(claim.Leads, exit.Guard)
	}
	found.Trace = append(found.Trace, analysis.Step(collective.Site, "the others wait for them here"))
	pass.Report(claim, found)
}
