package guard

import (
	"maps"
	"math"
	"slices"

	"gradvet/internal/source"
)

// Literal is an atom with the value that it takes.
type Literal struct {
	*Atom
	Value bool
	// IsGuess says that the literal of a witness counts among its Guesses.
	IsGuess bool
}

// Witness is the least demanding way for a guard to hold.
type Witness struct {
	// Literals must all hold, oldest first. Settings that keep their shipped value are left out.
	Literals []Literal
	// Guesses counts the opaque tests among them that do not simply lead to the code.
	Guesses int
	// Blind says that some guess lies on the way to none of the leads.
	Blind bool
	// Enablers are the shipped settings without which the guard would not hold.
	Enablers []*Atom

	// own is the guard, without what the program demands of every run.
	own Guard
}

// outcome identifies a test by its place, so that it is the same in every pass of a loop.
type outcome struct {
	at    source.Span
	vague *Atom
	value bool
}

func outcomeOf(atom *Atom, value bool) outcome {
	if atom.Vague {
		return outcome{vague: atom, value: value}
	}
	return outcome{at: atom.At, value: value}
}

// Explain finds the best witness for g. The opaque tests on the way to one of
// the leads, the guards of the places that a finding involves, are not guesses:
// code is there to be reached.
func (t *Table) Explain(g Guard, leads ...Guard) (best Witness, ok bool) {
	own := t.Proven(g)
	g = t.All(own, t.assumed, t.presumed)
	if g == False {
		return Witness{}, false
	}
	best = t.cheapest(g, nil)
	defer func() { best.own, best.Enablers = own, t.enablers(own, best) }()
	led := map[outcome]bool{}
	for _, lead := range leads {
		if best.Guesses == 0 {
			return best, true
		}
		free := t.outcomes(lead)
		if other := t.cheapest(g, free); other.Guesses < best.Guesses {
			best = other
		}
		maps.Copy(led, free)
	}
	for _, lead := range leads {
		if best.Guesses > 1 {
			best = t.onEveryWay(g, t.All(t.Proven(lead), t.assumed, t.presumed), best)
		}
	}
	best.Blind = slices.ContainsFunc(best.Literals, func(l Literal) bool { return l.IsGuess && !led[outcomeOf(l.Atom, l.Value)] })
	return best, true
}

// onEveryWay returns a witness without guesses if g holds on each of several ways to a lead, or else the fallback.
// No single test then leads there, but one of the ways is taken.
func (t *Table) onEveryWay(g, lead Guard, fallback Witness) Witness {
	always := t.Throughout(g, lead, Opaque)
	if always == False {
		return fallback
	}
	free := map[outcome]bool{}
	for _, literal := range t.Literals(always) {
		free[outcomeOf(literal.Atom, literal.Value)] = true
	}
	return t.cheapest(always, free)
}

// enablers lists the shipped settings that g needs, down to the one that its witness changes.
func (t *Table) enablers(g Guard, witness Witness) (atoms []*Atom) {
	for ; g > True && t.top(g).Kind == Change; g = t.nodes[g].low {
		atom := t.top(g)
		if len(witness.Literals) > 0 && witness.Literals[0].Atom == atom {
			break
		}
		if t.nodes[g].high == False && atom.Shipped != "" {
			atoms = append(atoms, atom)
		}
	}
	return atoms
}

// Literals lists the values that the atoms can take on the way to g holding.
func (t *Table) Literals(g Guard) []Literal {
	var literals []Literal
	seen := map[Guard]bool{False: true, True: true}
	var visit func(Guard)
	visit = func(g Guard) {
		if seen[g] {
			return
		}
		seen[g] = true
		n := t.nodes[g]
		if n.low != False {
			literals = append(literals, Literal{Atom: t.top(g)})
		}
		if n.high != False {
			literals = append(literals, Literal{Atom: t.top(g), Value: true})
		}
		visit(n.low)
		visit(n.high)
	}
	visit(g)
	return literals
}

func (t *Table) outcomes(g Guard) map[outcome]bool {
	outcomes := map[outcome]bool{}
	literals := t.Literals(g)
	taken := map[Literal]bool{}
	for _, literal := range literals {
		taken[literal] = true
	}
	for _, literal := range literals {
		// A test that may go either way on the way there does not lead there.
		if !taken[Literal{Atom: literal.Atom, Value: !literal.Value}] {
			outcomes[outcomeOf(literal.Atom, literal.Value)] = true
		}
	}
	return outcomes
}

// What a literal adds to the cost of a witness. The gaps are wide, so that one of a kind outweighs many of the next.
const (
	guessPrice       = 1 << 18
	changePrice      = 1 << 12
	environmentPrice = 1 << 8
	// leadPrice is for an opaque test that is no guess.
	leadPrice = 4
)

func isGuess(atom *Atom, value bool, free map[outcome]bool) bool {
	return atom.Kind == Opaque && !free[outcomeOf(atom, value)] && (value || !atom.Unlikely)
}

func price(atom *Atom, value bool, free map[outcome]bool) int {
	switch atom.Kind {
	case Change:
		if value {
			return changePrice
		}
		return 0
	case Opaque:
		if isGuess(atom, value, free) {
			if atom.Vague {
				return 2 * guessPrice
			}
			return guessPrice
		}
		return leadPrice
	case Environment:
		return environmentPrice
	case Selection:
		// Prefer a value that the program names to "any other".
		if !value {
			return 2
		}
	}
	return 1
}

func (t *Table) cheapest(g Guard, free map[outcome]bool) Witness {
	const never = math.MaxInt / 2
	costs := map[Guard]int{False: never, True: 0}
	var cost func(Guard) int
	// choose returns the branch to follow at a node, its cost, and whether the other would do as well.
	choose := func(g Guard) (value bool, total int, eitherWay bool) {
		n, atom := t.nodes[g], t.top(g)
		low, high := cost(n.low), cost(n.high)
		withLow, withHigh := low+price(atom, false, free), high+price(atom, true, free)
		if both := max(low, high) + leadPrice; atom.Kind == Opaque && both < min(withLow, withHigh) {
			return high > low, both, true
		}
		return withHigh < withLow, min(withLow, withHigh, never), false
	}
	cost = func(g Guard) int {
		known, ok := costs[g]
		if !ok {
			_, known, _ = choose(g)
			costs[g] = known
		}
		return known
	}

	var witness Witness
	guessed := map[outcome]bool{}
	for g > True {
		n, atom := t.nodes[g], t.top(g)
		value, _, eitherWay := choose(g)
		if g = n.low; value {
			g = n.high
		}
		if atom.Kind == Change && !value {
			continue
		}
		witness.Literals = append(witness.Literals, Literal{atom, value, !eitherWay && isGuess(atom, value, free)})
		if test := outcomeOf(atom, value); !eitherWay && isGuess(atom, value, free) {
			guessed[test] = true
			if atom.Vague {
				witness.Guesses++
			}
		}
	}
	witness.Guesses += len(guessed)
	return witness
}
