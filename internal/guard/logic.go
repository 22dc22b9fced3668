package guard

func (t *Table) cofactors(g Guard, level int32) (low, high Guard) {
	switch n := &t.nodes[g]; {
	case n.level == level:
		return n.low, n.high
	case level&changeLevel != 0:
		return g, n.shipped
	}
	return g, g
}

// And returns the conjunction. If that would take too long, the more complex operand is first replaced by a Vague atom.
func (t *Table) And(a, b Guard) Guard {
	for {
		t.allowance = t.operationLimit
		if result := t.and(a, b); result != tooHard {
			return result
		}
		if t.nodes[a].ways < t.nodes[b].ways {
			a, b = b, a
		}
		if t.nodes[a].ways <= 1 {
			t.allowance = workLimit
			return t.and(a, b)
		}
		a = t.blur(a)
	}
}

// tooHard is what an operation returns when it has spent its allowance.
const tooHard Guard = -1

// blur returns the atom that stands for a guard.
func (t *Table) blur(g Guard) Guard {
	if t.blurred[g] == False {
		atom := t.New(Atom{Kind: Opaque, Vague: true})
		t.blurred[g], t.blurred[t.Not(g)] = atom, t.Not(atom)
	}
	return t.blurred[g]
}

func (t *Table) and(a, b Guard) Guard {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == True || a == b:
		return b
	case a == False || t.nodes[a].negation == b:
		return False
	}
	hash := mix(0, int32(a), int32(b))
	if known := &t.andCache[hash&(len(t.andCache)-1)]; known.left == a && known.right == b {
		return known.result
	}
	level := max(t.nodes[a].level, t.nodes[b].level)
	if t.spend(); level&changeLevel == 0 {
		t.allowance--
	}
	if t.allowance < 0 {
		return tooHard
	}
	aLow, aHigh := t.cofactors(a, level)
	bLow, bHigh := t.cofactors(b, level)
	low := t.and(aLow, bLow)
	if low == tooHard {
		return tooHard
	}
	if level&changeLevel != 0 {
		t.allowance = t.operationLimit // each changed setting is a problem of its own
	}
	high := t.and(aHigh, bHigh)
	if high == tooHard {
		return tooHard
	}
	result := t.make(level, low, high)
	t.andCache[hash&(len(t.andCache)-1)] = cacheEntry{a, b, result}
	return result
}

// Restrict returns a guard that equals g wherever care holds, and is usually smaller.
func (t *Table) Restrict(g, care Guard) Guard {
	const largest = 256
	switch {
	case g <= True || care <= True || t.nodes[g].ways > largest || t.nodes[care].ways > largest:
		return g
	case g == care:
		return True
	}
	hash := mix(1, int32(g), int32(care))
	if known := &t.restrictCache[hash&(len(t.restrictCache)-1)]; known.left == g && known.right == care {
		return known.result
	}
	t.spend()
	level := max(t.nodes[g].level, t.nodes[care].level)
	low, high := t.cofactors(g, level)
	careLow, careHigh := t.cofactors(care, level)
	var result Guard
	switch {
	case careLow == False:
		result = t.Restrict(high, careHigh)
	case careHigh == False:
		result = t.Restrict(low, careLow)
	case t.nodes[g].level != level && level&changeLevel == 0:
		if result = t.Restrict(g, careLow); result != t.Restrict(g, careHigh) {
			result = g
		}
	case t.nodes[g].level != level && t.Restrict(high, careHigh) != t.Shipped(t.Restrict(g, careLow)):
		result = g
	default:
		result = t.make(level, t.Restrict(low, careLow), t.Restrict(high, careHigh))
	}
	t.restrictCache[hash&(len(t.restrictCache)-1)] = cacheEntry{g, care, result}
	return result
}

// Not returns the negation.
func (t *Table) Not(g Guard) Guard {
	if g <= True {
		return True - g
	}
	n := t.nodes[g]
	if n.negation != False {
		return n.negation
	}
	result := t.make(n.level, t.Not(n.low), t.Not(n.high))
	t.nodes[g].negation, t.nodes[result].negation = result, g
	return result
}

// Or returns the disjunction.
func (t *Table) Or(a, b Guard) Guard {
	switch {
	case a == False || a == b:
		return b
	case b == False:
		return a
	case a == True || b == True:
		return True
	}
	return t.Not(t.And(t.Not(a), t.Not(b)))
}

// All returns the conjunction of any number of guards.
func (t *Table) All(guards ...Guard) Guard {
	result := True
	for _, g := range guards {
		result = t.And(result, g)
	}
	return result
}

// Unless returns "a and not b".
func (t *Table) Unless(a, b Guard) Guard { return t.And(a, t.Not(b)) }

// If returns "yes where condition holds, else no".
func (t *Table) If(condition, yes, no Guard) Guard {
	if yes == no {
		return yes
	}
	return t.Or(t.And(condition, yes), t.Unless(no, condition))
}

// Shipped returns g with every setting at its shipped value.
func (t *Table) Shipped(g Guard) Guard { return t.nodes[g].shipped }

// Possible reports whether g can hold in a run that has not been ruled out.
func (t *Table) Possible(g Guard) bool { return t.Compatible(g, True) }

// Compatible reports whether a and b can hold together. It builds no guard for b, which makes it the cheaper question.
func (t *Table) Compatible(a, b Guard) bool {
	assumed := t.assumed
	if t.shippedOnly {
		a, b, assumed = t.Shipped(a), t.Shipped(b), t.Shipped(assumed)
	}
	if b == True {
		a, b = b, a
	}
	if assumed != True {
		a = t.And(a, assumed)
	}
	t.allowance = 4 * t.operationLimit
	return t.intersects(a, b)
}

// intersects searches for one way to satisfy both guards. Past its allowance, it says that there may be one.
func (t *Table) intersects(a, b Guard) bool {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == False || t.nodes[a].negation == b && a != True:
		return false
	case a == True || a == b:
		return true
	}
	hash := mix(2, int32(a), int32(b))
	if known := &t.intersectCache[hash&(len(t.intersectCache)-1)]; known.left == a && known.right == b {
		return known.result == True
	}
	level := max(t.nodes[a].level, t.nodes[b].level)
	if t.spend(); level&changeLevel == 0 {
		t.allowance--
	}
	aLow, aHigh := t.cofactors(a, level)
	bLow, bHigh := t.cofactors(b, level)
	// The shipped settings are the likeliest to do.
	result := t.allowance < 0 || level&changeLevel != 0 && t.intersects(t.Shipped(a), t.Shipped(b)) || t.intersects(aHigh, bHigh) || t.intersects(aLow, bLow)
	t.intersectCache[hash&(len(t.intersectCache)-1)] = cacheEntry{a, b, Of(result)}
	return result
}

// Implies reports whether b holds wherever a does.
func (t *Table) Implies(a, b Guard) bool {
	return a == b || b == True || !t.Compatible(a, t.Not(b))
}

// Independent reports whether g has only atoms that are newer than all of those in other, and none that can be ruled out.
func (t *Table) Independent(g, other Guard) bool {
	n := &t.nodes[g]
	return n.kinds&(Change|Selection|Environment) == 0 && n.level < t.nodes[other].lowest
}

// RuleOut drops the settings and environments under which g can hold, because the program refuses them.
// It does nothing if that would leave no run with the shipped settings.
func (t *Table) RuleOut(g Guard) {
	refused := t.Exists(g, func(atom *Atom) bool { return atom.Kind&(Change|Selection|Environment) == 0 })
	if rest := t.Unless(t.assumed, refused); t.Shipped(rest) != False {
		t.assumed = rest
	}
}
