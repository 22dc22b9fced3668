package analysis

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/source"
)

// isSpeculative reports whether a finding is of a kind that is seldom true, whichever rule makes it.
func (p *Pass) isSpeculative(claim Claim, at source.Span, needed []guard.Literal) bool {
	needs := func(matches func(guard.Literal) bool) bool { return slices.ContainsFunc(needed, matches) }
	switch {
	case needs(func(l guard.Literal) bool { return l.IsGuess && l.Abandoned }):
		return true // the code that was passed over may well rule the guess out
	case needs(func(l guard.Literal) bool { return l.IsGuess && l.InLibrary }):
		return true // nothing in the project shows that the library ever takes this way
	case p.IsModule && at.File != p.File && needs(func(l guard.Literal) bool { return l.Kind == guard.Opaque }):
		return true // whether anyone builds the module so that it reaches this other file is one assumption more
	case p.Assumes != "" && len(p.Guessed) > 0 && slices.Contains(claim.Assumes, inferredGraph):
		return true // the caller, the callee and the graph are all made up
	}
	return claim.Silent && p.isInBenchmark(at)
}

// isFarFetched reports whether a finding needs a changed setting, or several unknown tests.
func (p *Pass) isFarFetched(needed []guard.Literal, witness guard.Witness) bool {
	ofKind := func(kind guard.Kind) []guard.Literal {
		return slices.DeleteFunc(slices.Clone(needed), func(l guard.Literal) bool { return l.Kind != kind })
	}
	return len(ofKind(guard.Change)) > 0 || len(p.testConditions(ofKind(guard.Opaque), witness)) > 1
}
