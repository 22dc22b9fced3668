// Package guard represents path conditions as binary decision diagrams over named atoms.
//
// At most one Change atom is true at a time. The diagrams build that in: Change
// atoms lie above all others, and none appears below the true branch of another.
// A guard therefore grows with the number of settings, not with their combinations.
package guard

import (
	"errors"
	"slices"
	"sync"
)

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
	// workLimit bounds the time and memory that one table can take, unless Limit lowers it.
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
	// lowest is the level of the newest atom.
	lowest int32
	kinds  Kind
	// guesses is the most opaque atoms on any way through the diagram.
	guesses uint8
	// ways counts, up to a bound, the decisions in the diagram as a tree, for its worst setting.
	ways uint16
}

type conjunction struct{ left, right, result Guard }

// Table holds the guards of one run. It is not safe for concurrent use.
type Table struct {
	atoms  []*Atom
	nodes  []node
	unique []Guard // open addressing over nodes
	cache  []conjunction
	// restricted caches Restrict, and met caches meet.
	restricted, met []conjunction
	assumed         Guard
	proven          map[Guard]Guard
	blurred         map[Guard]Guard
	// patience is what the running operation may still spend.
	patience, operationLimit int
	shippedOnly              bool
	limit                    int
	opaques                  int
	work                     int
}

// released holds tables whose memory can be used again. A run would otherwise spend much of its time growing its own.
var released = sync.Pool{New: func() any { return new(Table) }}

// NewTable returns a table that holds only the constants.
func NewTable() *Table {
	const firstSize = 64
	t := released.Get().(*Table)
	*t = Table{
		nodes: append(t.nodes[:0],
			node{branch: branch{level: -1}, shipped: False, lowest: changeLevel}, node{branch: branch{level: -1}, shipped: True, lowest: changeLevel}),
		unique:         emptied(t.unique, firstSize),
		cache:          emptied(t.cache, firstSize),
		restricted:     emptied(t.restricted, firstSize),
		met:            emptied(t.met, firstSize),
		limit:          workLimit,
		proven:         map[Guard]Guard{},
		blurred:        map[Guard]Guard{},
		operationLimit: 40,
		assumed:        True,
	}
	return t
}

// Release ends the use of a table. Its atoms stay valid.
func (t *Table) Release() {
	t.atoms = nil
	released.Put(t)
}

// emptied returns a zeroed slice, in the old one's memory if it fits.
func emptied[T any](old []T, length int) []T {
	if length > cap(old) {
		return make([]T, length)
	}
	clear(old[:length])
	return old[:length]
}

// Work measures what the table has computed so far.
func (t *Table) Work() int { return t.work }

// Renew grants a fresh budget, for judging the findings of a run that spent its own.
func (t *Table) Renew() {
	t.work, t.shippedOnly, t.operationLimit, t.limit = 0, false, 1<<12, workLimit
}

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
	n.lowest = min(level, t.nodes[low].lowest, t.nodes[high].lowest)
	n.ways = uint16(min(1+int(t.nodes[low].ways)+int(t.nodes[high].ways), 1<<15))
	if isChange {
		n.shipped, n.ways = t.nodes[low].shipped, max(t.nodes[low].ways, t.nodes[high].ways)
	}
	if len(t.nodes) == cap(t.nodes) {
		t.nodes = slices.Grow(t.nodes, len(t.nodes)) // append would grow it by only a quarter
	}
	t.nodes = append(t.nodes, n)
	*slot = g
	if 2*len(t.nodes) > len(t.unique) {
		t.grow()
	}
	return g
}

func (t *Table) grow() {
	t.unique = emptied(t.unique, 4*len(t.unique))
	t.cache = emptied(t.cache, min(len(t.unique)/2, 1<<15))
	t.restricted, t.met = emptied(t.restricted, len(t.cache)/4), emptied(t.met, len(t.cache)/2)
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

// And returns the conjunction. If that would take too long, the more complex operand is first replaced by a Vague atom.
func (t *Table) And(a, b Guard) Guard {
	for {
		t.patience = t.operationLimit
		if result := t.and(a, b); result != tooHard {
			return result
		}
		if t.nodes[a].ways < t.nodes[b].ways {
			a, b = b, a
		}
		if t.nodes[a].ways <= 1 {
			t.patience = workLimit
			return t.and(a, b)
		}
		a = t.blur(a)
	}
}

// tooHard is what an operation returns when it runs out of patience.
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
	if known := &t.cache[hash&(len(t.cache)-1)]; known.left == a && known.right == b {
		return known.result
	}
	level := max(t.nodes[a].level, t.nodes[b].level)
	if t.spend(); level&changeLevel == 0 {
		t.patience--
	}
	if t.patience < 0 {
		return tooHard
	}
	aLow, aHigh := t.cofactors(a, level)
	bLow, bHigh := t.cofactors(b, level)
	low := t.and(aLow, bLow)
	if low == tooHard {
		return tooHard
	}
	if level&changeLevel != 0 {
		t.patience = t.operationLimit // each changed setting is a problem of its own
	}
	high := t.and(aHigh, bHigh)
	if high == tooHard {
		return tooHard
	}
	result := t.make(level, low, high)
	t.cache[hash&(len(t.cache)-1)] = conjunction{a, b, result}
	return result
}

func (t *Table) spend() {
	if t.work++; t.work > t.limit {
		panic(ErrTooComplex)
	}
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
	case t.nodes[g].level != level && level&changeLevel == 0:
		if result = t.Restrict(g, careLow); result != t.Restrict(g, careHigh) {
			result = g
		}
	case t.nodes[g].level != level && t.Restrict(high, careHigh) != t.Shipped(t.Restrict(g, careLow)):
		result = g
	default:
		result = t.make(level, t.Restrict(low, careLow), t.Restrict(high, careHigh))
	}
	t.restricted[hash&(len(t.restricted)-1)] = conjunction{g, care, result}
	return result
}

// Guesses returns the most opaque tests that one way through g depends on.
func (t *Table) Guesses(g Guard) int { return int(t.nodes[g].guesses) }

// Strained reports whether a third of the table's budget is spent.
func (t *Table) Strained() bool { return t.work > t.limit/3 }

// Limit sets the budget for the table's work.
func (t *Table) Limit(work int) { t.limit = work }

// ShippedOnly reports whether KeepShipped is in force.
func (t *Table) ShippedOnly() bool { return t.shippedOnly }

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
	t.patience = 4 * t.operationLimit
	return t.meet(a, b)
}

// meet searches for one way to satisfy both guards. Out of patience, it says that there may be one.
func (t *Table) meet(a, b Guard) bool {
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
	if known := &t.met[hash&(len(t.met)-1)]; known.left == a && known.right == b {
		return known.result == True
	}
	level := max(t.nodes[a].level, t.nodes[b].level)
	if t.spend(); level&changeLevel == 0 {
		t.patience--
	}
	aLow, aHigh := t.cofactors(a, level)
	bLow, bHigh := t.cofactors(b, level)
	// The shipped settings are the likeliest to do.
	result := t.patience < 0 || level&changeLevel != 0 && t.meet(t.Shipped(a), t.Shipped(b)) || t.meet(aHigh, bHigh) || t.meet(aLow, bLow)
	t.met[hash&(len(t.met)-1)] = conjunction{a, b, Of(result)}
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
