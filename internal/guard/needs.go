package guard

import (
	"slices"

	"gradvet/internal/source"
)

// writtenTest is one evaluation of a test in the project. An atom may be its negation, or only a part of it.
type writtenTest struct {
	at    source.Span
	holds Guard
}

// NoteTest says that the test at a place is true where holds is. A finding quotes the first test that depends on an atom.
func (t *Table) NoteTest(at source.Span, holds Guard) {
	if t.needsTest(holds) {
		t.attach(&writtenTest{at, holds}, holds)
	}
}

func (t *Table) needsTest(g Guard) bool { return t.Mentions(g, Opaque|Schedule) && !t.noted[g] }

func (t *Table) attach(test *writtenTest, g Guard) {
	if !t.needsTest(g) {
		return
	}
	t.noted[g] = true
	if atom := t.top(g); atom.test == nil {
		atom.test = test
	}
	t.attach(test, t.nodes[g].low)
	t.attach(test, t.nodes[g].high)
}

// Written returns the test that a literal of a witness decides, as the project wrote it, and that test's value.
func (t *Table) Written(literal Literal, witness Witness) (at source.Span, value, ok bool) {
	test := literal.test
	if test == nil {
		return source.Span{}, false, false
	}
	values := valuesOf(witness.Literals)
	if value, ok = t.decides(values, test.holds); ok {
		return test.at, value, true
	}
	// The literal is one of several that the test needs.
	values[literal.Atom] = !literal.Value
	value, ok = t.decides(values, test.holds)
	return test.at, !value, ok
}

func (t *Table) decides(values map[*Atom]bool, g Guard) (value, ok bool) {
	value = t.forces(values, g, True)
	return value, value || t.forces(values, g, False)
}

// Needed returns the literals of a witness without those that its guard can do without.
func (t *Table) Needed(witness Witness) []Literal {
	values := valuesOf(witness.Literals)
	for _, literal := range slices.Backward(witness.Literals) {
		if literal.Kind&(Change|Selection) != 0 {
			continue
		}
		if delete(values, literal.Atom); !literal.comesAnyway() && !t.forces(values, witness.own, True) {
			values[literal.Atom] = literal.Value
		}
	}
	return slices.DeleteFunc(slices.Clone(witness.Literals), func(literal Literal) bool {
		_, needed := values[literal.Atom]
		return !needed
	})
}

// comesAnyway reports whether some process or some pass is sure to see each value of the atom.
func (a *Atom) comesAnyway() bool { return a.Kind == Rank || a.Recurs }

func valuesOf(literals []Literal) map[*Atom]bool {
	values := make(map[*Atom]bool, len(literals))
	for _, literal := range literals {
		values[literal.Atom] = literal.Value
	}
	return values
}

// forces reports whether g equals a constant once some atoms have values and the other settings are as shipped.
// It builds no guard, so wording a finding spends none of the table's budget.
func (t *Table) forces(values map[*Atom]bool, g, constant Guard) bool {
	known := map[Guard]bool{}
	var visit func(Guard) bool
	visit = func(g Guard) bool {
		if g <= True {
			return g == constant
		}
		forced, ok := known[g]
		if ok {
			return forced
		}
		n, atom := t.nodes[g], t.top(g)
		switch value, given := values[atom]; {
		case value:
			forced = visit(n.high)
		case given || atom.Kind == Change:
			forced = visit(n.low)
		case atom.comesAnyway():
			forced = visit(n.low) || visit(n.high)
		default:
			forced = visit(n.low) && visit(n.high)
		}
		known[g] = forced
		return forced
	}
	return visit(g)
}

// Demands returns the atoms at a literal's place that must have its value for g to hold under the settings of a witness.
// It is empty if g can hold when that test always goes the other way; possible says whether g can hold at all.
func (t *Table) Demands(g Guard, literal Literal, witness Witness) (atoms []*Atom, possible bool) {
	settings := valuesOf(witness.Literals)
	reaches := func(opposed bool) bool {
		failed := map[Guard]bool{False: true}
		var visit func(Guard) bool
		visit = func(g Guard) bool {
			if g == True || failed[g] {
				return g == True
			}
			failed[g] = true
			n, atom := t.nodes[g], t.top(g)
			value, fixed := settings[atom], atom.Kind&(Change|Selection) != 0
			if atom.Kind == literal.Kind && atom.At == literal.At {
				value, fixed, atoms = !literal.Value, opposed, append(atoms, atom)
			}
			return (!fixed || value) && visit(n.high) || (!fixed || !value) && visit(n.low)
		}
		return visit(g)
	}
	if reaches(true) {
		return nil, true
	}
	possible = reaches(false)
	return atoms, possible
}
