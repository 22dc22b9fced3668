package guard

// Sides returns g with one atom set to false, and to true.
func (t *Table) Sides(g Guard, fixed *Atom) [2]Guard {
	if !t.Mentions(g, fixed.Kind) {
		return [2]Guard{g, g}
	}
	return [2]Guard{
		t.rewrite(g, func(atom *Atom, low, _ Guard) (Guard, bool) { return low, atom == fixed }),
		t.rewrite(g, func(atom *Atom, _, high Guard) (Guard, bool) { return high, atom == fixed }),
	}
}

// Throughout returns the part of scope on which g holds whichever way the atoms of these kinds go within it.
func (t *Table) Throughout(g, scope Guard, kinds Kind) Guard {
	return t.Unless(t.And(g, scope), t.Sometimes(t.Unless(scope, g), kinds))
}
