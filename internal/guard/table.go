// Package guard represents path conditions as binary decision diagrams over named atoms.
//
// At most one Change atom is true at a time. The diagrams build that in: Change
// atoms lie above all others, and none appears below the true branch of another.
// A guard therefore grows with the number of settings, not with their combinations.
package guard

import "errors"

// Guard is a condition, meaningful within its Table. Equal conditions are equal Guards.
type Guard int32

// The constant conditions.
const (
	False Guard = iota
	True
)

// Of returns the constant guard for b.
func Of(b bool) Guard {
	if b {
		return True
	}
	return False
}

// ErrTooComplex is what a Table panics with when its budget is spent.
var ErrTooComplex = errors.New("too many conditions")

const (
	changeLevel = 1 << 30
	// workLimit bounds the time and memory that one table can take.
	workLimit = 3 << 17
)

type branch struct {
	// level orders the atoms. Older ones lie higher: they select among the newer, and the reverse order is exponential.
	level     int32
	low, high Guard
}

type node struct {
	branch
	shipped  Guard // this guard with every setting as shipped
	negation Guard // False until it is computed
	kinds    Kind
	// guesses is the most opaque atoms on any way through the diagram.
	guesses uint8
}

type conjunction struct{ left, right, result Guard }

// Table holds the guards of one run. It is not safe for concurrent use.
type Table struct {
	atoms  []*Atom
	nodes  []node
	unique []Guard // open addressing over nodes
	cache  []conjunction
	// restricted caches Restrict.
	restricted  []conjunction
	assumed     Guard
	shippedOnly bool
	work        int
}

// NewTable returns a table that holds only the constants.
func NewTable() *Table {
	return &Table{
		nodes:      []node{{branch: branch{level: -1}, shipped: False}, {branch: branch{level: -1}, shipped: True}},
		unique:     make([]Guard, 64),
		cache:      make([]conjunction, 64),
		restricted: make([]conjunction, 64),
		assumed:    True,
	}
}

// Work measures what the table has computed so far.
func (t *Table) Work() int { return t.work }

// Renew grants a fresh budget, for judging the findings of a run that spent its own.
func (t *Table) Renew() { t.work, t.shippedOnly = 0, false }

func mix(a, b, c int32) int {
	h := uint64(uint32(a))*0x9E3779B97F4A7C15 + uint64(uint32(b))*0xC2B2AE3D27D4EB4F + uint64(uint32(c))*0x165667B19E3779F9
	return int(h >> 33)
}

func (t *Table) slot(b branch) *Guard {
	mask := len(t.unique) - 1
	for at := mix(b.level, int32(b.low), int32(b.high)); ; at++ {
		if slot := &t.unique[at&mask]; *slot == False || t.nodes[*slot].branch == b {
			return slot
		}
	}
}

func (t *Table) make(level int32, low, high Guard) Guard {
	isChange := level&changeLevel != 0
	if low == high || isChange && t.nodes[low].shipped == high {
		return low
	}
	b := branch{level, low, high}
	slot := t.slot(b)
	if *slot != False {
		return *slot
	}
	g := Guard(len(t.nodes))
	n := node{branch: b, shipped: g, kinds: t.atomAt(level).Kind | t.nodes[low].kinds | t.nodes[high].kinds}
	if n.guesses = max(t.nodes[low].guesses, t.nodes[high].guesses); t.atomAt(level).Kind == Opaque && n.guesses < 255 {
		n.guesses++
	}
	if isChange {
		n.shipped = t.nodes[low].shipped
	}
	t.nodes = append(t.nodes, n)
	*slot = g
	if 2*len(t.nodes) > len(t.unique) {
		t.grow()
	}
	return g
}

func (t *Table) grow() {
	t.unique = make([]Guard, 4*len(t.unique))
	t.cache = make([]conjunction, min(len(t.unique), 1<<16))
	t.restricted = make([]conjunction, len(t.cache)/2)
	for g := 2; g < len(t.nodes); g++ {
		*t.slot(t.nodes[g].branch) = Guard(g)
	}
}

func (t *Table) cofactors(g Guard, level int32) (low, high Guard) {
	switch n := &t.nodes[g]; {
	case n.level == level:
		return n.low, n.high
	case level&changeLevel != 0:
		return g, n.shipped
	}
	return g, g
}

// And returns the conjunction.
func (t *Table) And(a, b Guard) Guard {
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
	if known := &t.cache[hash&(len(t.cache)-1)]; known.left == a && known.right == b {
		return known.result
	}
	t.spend()
	level := max(t.nodes[a].level, t.nodes[b].level)
	aLow, aHigh := t.cofactors(a, level)
	bLow, bHigh := t.cofactors(b, level)
	result := t.make(level, t.And(aLow, bLow), t.And(aHigh, bHigh))
	t.cache[hash&(len(t.cache)-1)] = conjunction{a, b, result}
	return result
}

func (t *Table) spend() {
	if t.work++; t.work > workLimit {
		panic(ErrTooComplex)
	}
}

// Restrict returns a guard that equals g wherever care holds, and is usually smaller.
func (t *Table) Restrict(g, care Guard) Guard {
	switch {
	case g <= True || care <= True:
		return g
	case g == care:
		return True
	}
	hash := mix(1, int32(g), int32(care))
	if known := &t.restricted[hash&(len(t.restricted)-1)]; known.left == g && known.right == care {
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
	case t.nodes[g].level != level:
		result = t.Restrict(g, t.Or(careLow, careHigh))
	default:
		result = t.make(level, t.Restrict(low, careLow), t.Restrict(high, careHigh))
	}
	t.restricted[hash&(len(t.restricted)-1)] = conjunction{g, care, result}
	return result
}

// Guesses returns the most opaque tests that one way through g depends on.
func (t *Table) Guesses(g Guard) int { return int(t.nodes[g].guesses) }

// Strained reports whether half of the table's budget is spent.
func (t *Table) Strained() bool { return t.work > workLimit/2 }

// KeepShipped stops the exploring of changed settings: from now on only shipped paths are Possible.
func (t *Table) KeepShipped() { t.shippedOnly = true }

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
func (t *Table) Possible(g Guard) bool {
	if t.shippedOnly {
		return t.And(t.Shipped(g), t.Shipped(t.assumed)) != False
	}
	return t.And(g, t.assumed) != False
}

// Implies reports whether b holds wherever a does.
func (t *Table) Implies(a, b Guard) bool {
	return a == b || b == True || !t.Possible(t.Unless(a, b))
}

// RuleOut drops the settings and environments under which g can hold, because the program refuses them.
// It does nothing if that would leave no run with the shipped settings.
func (t *Table) RuleOut(g Guard) {
	refused := t.Exists(g, func(atom *Atom) bool { return atom.Kind&(Change|Selection|Environment) == 0 })
	if rest := t.Unless(t.assumed, refused); t.Shipped(rest) != False {
		t.assumed = rest
	}
}
