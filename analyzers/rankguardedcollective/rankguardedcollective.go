// Package rankguardedcollective finds a collective that a test of the rank keeps some processes from.
package rankguardedcollective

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
	Name:    "rank-guarded-collective",
	Summary: "Only some ranks reach a collective",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for _, atom := range pass.RankAtoms() {
		if atom.Kind != guard.Rank {
			continue
		}
		for _, split := range pass.Splits(atom) {
			report(pass, split)
		}
	}
}

// rankTestBefore returns the test of the rank that is nearest before a collective, and the call in the test's function that leads on.
func rankTestBefore(pass *analysis.Pass, collective *event.Collective) (test, call *site.Site) {
	call = collective.Site
	for branch := range event.Of[event.RankTest](pass.Log) {
		if branch.Clock > collective.Clock {
			break
		}
		if pass.Guards.Implies(collective.Guard, branch.Guard) && !pass.Guards.Mentions(branch.Guard, guard.Rank) {
			for _, at := range collective.Site.Stack() {
				if at.Caller == branch.Site.Caller && at.File == branch.Site.File {
					test, call = branch.Site, at
				}
			}
		}
	}
	return test, call
}

func report(pass *analysis.Pass, split analysis.Split) {
	collective := split.Collective
	test, call := rankTestBefore(pass, collective)
	who, others := "only rank 0 reaches", "the other ranks"
	if split.Side == 0 {
		who, others = "rank 0 does not reach", "rank 0"
	}
	found := finding.Finding{
		At:       call.Span(),
		Message:  who + " " + analysis.Collective(collective) + ", which every rank must run",
		Predicts: analysis.Hangs,
		Help:     "Make the call on every rank, and guard only the printing or saving.",
		Trace:    []finding.Step{analysis.Step(test, "the ranks part here")},
		Evidence: analysis.Evidence(collective.Site),
	}
	if collective.Name == event.ForwardCollective {
		found.Help = "DDP broadcasts buffers in its forward, even under `no_grad`. Call `.module` where only some ranks run the model."
	}
	if call != collective.Site {
		found.Trace = append(found.Trace, analysis.CalledFrom(call))
	}
	found.Trace = append(found.Trace, analysis.Step(collective.Site, "this call waits for %s", others))
	if split.Instead != nil {
		found.Trace = append(found.Trace, analysis.Step(split.Instead.Site, "meanwhile this call holds up %s", others))
	}
	claim := analysis.Claim{Guard: pass.Guards.And(split.Guard, split.Never), Leads: []guard.Guard{collective.Guard, split.Lead}, Cause: test.Span()}
	if split.AtEnd && split.Instead == nil {
		// Nobody is held up by it, so only the sender can fail.
		claim.Assumes = []string{"the backend makes a broadcast wait for its receivers, as gloo does"}
	}
	found.Speculative = split.AtEnd && pass.NeedsCoincidence(claim, collective.Moment)
	pass.Report(claim, found)
}
