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
	// parents are the first nodes of which this is the newer child. Most have no more, and so need no place in the hash table,
	// where nearly every look-up would miss the processor's cache.
	parents [2]Guard
}

// cacheEntry is the result of an operation on two guards.
type cacheEntry struct{ left, right, result Guard }

// Table holds the guards of one run. It is not safe for concurrent use.
type Table struct {
	atoms  []*Atom
	nodes  []node
	unique []Guard // open addressing over the nodes that found no place among a child's parents
	hashed []Guard // lists those nodes
	// cacheRoom is the number of nodes for which the caches are sized.
	cacheRoom                               int
	andCache, restrictCache, intersectCache []cacheEntry
	// assumed is what RuleOut has left; presumed is the conjunction of the Presumed atoms.
	assumed, presumed Guard
	// noted holds the guards whose atoms all have a written test.
	noted   map[Guard]bool
	proven  map[Guard]Guard
	blurred map[Guard]Guard
	// allowance is what the running operation may still spend.
	allowance, operationLimit int
	shippedOnly               bool
	limit                     int
	opaques                   int
	work                      int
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
		hashed:         t.hashed[:0],
		cacheRoom:      firstSize / 2,
		andCache:       emptied(t.andCache, firstSize),
		restrictCache:  emptied(t.restrictCache, firstSize),
		intersectCache: emptied(t.intersectCache, firstSize),
		limit:          workLimit,
		proven:         map[Guard]Guard{},
		blurred:        map[Guard]Guard{},
		operationLimit: 40,
		assumed:        True,
		presumed:       True,
		noted:          map[Guard]bool{},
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

// Refund takes back what was computed since Work gave a value.
func (t *Table) Refund(work int) { t.work = work }

// Renew grants a fresh budget, for judging the findings of a run that spent its own.
func (t *Table) Renew() {
	t.work, t.shippedOnly, t.operationLimit, t.limit = 0, false, 1<<12, workLimit
}

func mix(a, b, c int32) int {
	h := uint64(uint32(a))*0x9E3779B97F4A7C15 + uint64(uint32(b))*0xC2B2AE3D27D4EB4F + uint64(uint32(c))*0x165667B19E3779F9
	return int(h >> 33)
}

// place finds where a node is noted, or is to be.
func (t *Table) place(b branch) (slot *Guard, isHashed bool) {
	parents := &t.nodes[max(b.low, b.high)].parents
	for i, parent := range parents {
		if parent == False || t.nodes[parent].branch == b {
			return &parents[i], false
		}
	}
	return t.slot(b), true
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
	slot, isHashed := t.place(b)
	if *slot != False {
		return *slot
	}
	g := Guard(len(t.nodes))
	*slot = g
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
	if isHashed {
		if t.hashed = append(t.hashed, g); 2*len(t.hashed) > len(t.unique) {
			t.growUnique()
		}
	}
	if len(t.nodes) > t.cacheRoom {
		t.growCaches()
	}
	return g
}

func (t *Table) growUnique() {
	t.unique = emptied(t.unique, 4*len(t.unique))
	for _, g := range t.hashed {
		*t.slot(t.nodes[g].branch) = g
	}
}

func (t *Table) growCaches() {
	t.cacheRoom *= 4
	t.andCache = emptied(t.andCache, min(t.cacheRoom, 1<<15))
	t.restrictCache, t.intersectCache = emptied(t.restrictCache, len(t.andCache)/4), emptied(t.intersectCache, len(t.andCache)/2)
}

func (t *Table) spend() {
	if t.work++; t.work > t.limit {
		panic(ErrTooComplex)
	}
}

// Guesses returns the most opaque tests that one way through g depends on.
func (t *Table) Guesses(g Guard) int { return int(t.nodes[g].guesses) }

// Budget returns the limit of the table's work.
func (t *Table) Budget() int { return t.limit }

// Limit sets the budget for the table's work.
func (t *Table) Limit(work int) { t.limit = work }

// ShippedOnly reports whether KeepShipped is in force.
func (t *Table) ShippedOnly() bool { return t.shippedOnly }

// KeepShipped stops the exploring of changed settings: from now on only shipped paths are Possible.
func (t *Table) KeepShipped() { t.shippedOnly = true }
