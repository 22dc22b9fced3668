package analysis

import (
	"cmp"
	"slices"

	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

func isEnvironment(literal guard.Literal) bool { return literal.Kind == guard.Environment }

// pool joins a claim that needs guesses, or some environment, with the earlier ones for its cause. Each branch of
// an undecided test gives a claim of its own, and a fault that holds on every branch does not need the test.
func (p *Pass) pool(claim *Claim, cause source.Span, alone guard.Witness, holds bool) (guard.Witness, bool) {
	const mostLeads = 12
	pooled, known := p.pooled[cause]
	pooled.Guard, pooled.Assumes = p.Guards.Or(pooled.Guard, claim.Guard), union(pooled.Assumes, claim.Assumes)
	if len(pooled.Leads) < mostLeads {
		pooled.Leads = union(pooled.Leads, claim.Leads)
	}
	if p.pooled == nil {
		p.pooled = map[source.Span]Claim{}
	}
	if p.pooled[cause] = pooled; !known {
		return alone, holds
	}
	together, ok := p.explain(pooled)
	if !ok || holds && cmp.Or(together.Guesses-alone.Guesses, p.weight(together)-p.weight(alone)) >= 0 {
		return alone, holds
	}
	claim.Assumes = slices.Clone(pooled.Assumes)
	return together, true
}

func (p *Pass) weight(witness guard.Witness) (sum int) {
	for _, literal := range p.Guards.Needed(witness) {
		sum += doubt(literal)
	}
	return sum
}

func union[T comparable](known, more []T) []T {
	for _, item := range more {
		if !slices.Contains(known, item) {
			known = append(known, item)
		}
	}
	return known
}

// Withheld is a failure that may happen, and is not reported since it needs too many guesses.
type Withheld struct {
	// Stack lists the calls down to where it would be raised.
	Stack []source.Span
	// Test is one of the guesses. It has no place if the analysis simplified it.
	Test source.Span
}

// Withhold notes that a rule stays silent about a failure at a site, because of the unknown code or test at a place.
func (p *Pass) Withhold(failing *site.Site, because source.Span) {
	if failing != nil {
		p.withheld = append(p.withheld, Withheld{Evidence(failing).Stack, because})
	}
}

func (p *Pass) withholdForGuesses(witness guard.Witness, found finding.Finding) {
	if witness.Guesses == 0 || len(found.Evidence.Stack) == 0 {
		return
	}
	withheld := Withheld{Stack: found.Evidence.Stack}
	for _, literal := range witness.Literals {
		if literal.IsGuess && literal.At.File != nil {
			withheld.Test = literal.At
		}
	}
	p.withheld = append(p.withheld, withheld)
}
