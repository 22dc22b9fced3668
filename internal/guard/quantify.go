package guard

import "slices"

// rewrite rebuilds g from the bottom up. For each atom, combine may replace the
// node by a function of its rewritten branches. It must leave Change atoms alone.
func (t *Table) rewrite(g Guard, combine func(atom *Atom, low, high Guard) (Guard, bool)) Guard {
	if g <= True {
		return g
	}
	done := map[Guard]Guard{}
	var visit func(Guard) Guard
	visit = func(g Guard) Guard {
		if g <= True {
			return g
		}
		if result, ok := done[g]; ok {
			return result
		}
		n := t.nodes[g]
		low, high := visit(n.low), visit(n.high)
		result, replaced := combine(t.top(g), low, high)
		if !replaced {
			result = t.make(n.level, low, high)
		}
		done[g] = result
		return result
	}
	return visit(g)
}

// Exists returns the condition that g holds for some value of the chosen atoms.
func (t *Table) Exists(g Guard, chosen func(*Atom) bool) Guard {
	return t.rewrite(g, func(atom *Atom, low, high Guard) (Guard, bool) {
		if atom.Kind == Change || !chosen(atom) {
			return False, false
		}
		return t.Or(low, high), true
	})
}

// Sometimes returns the condition that g holds for some value of the atoms of these kinds.
func (t *Table) Sometimes(g Guard, kinds Kind) Guard {
	if !t.Mentions(g, kinds) {
		return g
	}
	return t.Exists(g, func(atom *Atom) bool { return atom.Kind&kinds != 0 })
}

// Always returns the condition that g holds for every value of the atoms of these kinds.
func (t *Table) Always(g Guard, kinds Kind) Guard { return t.Not(t.Sometimes(t.Not(g), kinds)) }

// Throughout returns the part of scope on which g holds whichever way the atoms of these kinds go within it.
func (t *Table) Throughout(g, scope Guard, kinds Kind) Guard {
	return t.Unless(t.And(g, scope), t.Sometimes(t.Unless(scope, g), kinds))
}

// Given returns g with one atom, as New returned it, set to a value.
func (t *Table) Given(g, atom Guard, value bool) Guard { return t.assign(g, t.top(atom), value) }

// Sides returns g with one atom set to false, and to true.
func (t *Table) Sides(g Guard, fixed *Atom) [2]Guard {
	if !t.Mentions(g, fixed.Kind) {
		return [2]Guard{g, g}
	}
	return [2]Guard{t.assign(g, fixed, false), t.assign(g, fixed, true)}
}

func (t *Table) assign(g Guard, fixed *Atom, value bool) Guard {
	return t.rewrite(g, func(atom *Atom, low, high Guard) (Guard, bool) {
		if value {
			return high, atom == fixed
		}
		return low, atom == fixed
	})
}

// Proven returns the condition that g holds given the evidence so far, whatever is still unproven.
func (t *Table) Proven(g Guard) Guard {
	if !t.Mentions(g, Unproven) {
		return g
	}
	known, ok := t.proven[g]
	if !ok {
		known = t.rewrite(g, func(atom *Atom, low, high Guard) (Guard, bool) {
			if atom.Kind != Unproven {
				return False, false
			}
			if atom.confirmed {
				return high, true
			}
			return t.And(low, high), true
		})
		t.proven[g] = known
	}
	return known
}

// ConfirmNeeded takes g to hold, and confirms each Unproven atom that is on some path the only one that can make it so.
func (t *Table) ConfirmNeeded(g Guard) {
	const most = 6
	var candidates []*Atom
	for _, literal := range t.Literals(g) {
		if literal.Kind == Unproven && literal.Value && !slices.Contains(candidates, literal.Atom) {
			candidates = append(candidates, literal.Atom)
		}
	}
	for _, candidate := range candidates[:min(len(candidates), most)] {
		given := func(value bool) Guard {
			return t.rewrite(g, func(atom *Atom, low, high Guard) (Guard, bool) {
				if (atom == candidate) == value {
					return high, atom.Kind == Unproven
				}
				return low, atom.Kind == Unproven
			})
		}
		if t.Compatible(given(true), t.Not(given(false))) {
			t.confirm(candidate)
		}
	}
}

// Without returns g with the chosen atoms set to false.
func (t *Table) Without(g Guard, chosen func(*Atom) bool) Guard {
	return t.rewrite(g, func(atom *Atom, low, _ Guard) (Guard, bool) { return low, chosen(atom) })
}
