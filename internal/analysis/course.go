package analysis

import (
	"hash/maphash"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Spot is an offset in a file as the user has it.
type Spot struct {
	Path   string
	Offset int
}

// Course is how a run trains, in terms that an edit of the code leaves alone.
type Course struct {
	// kept counts what a fix must not lose: the backwards and steps that run, and the leaves that get a gradient.
	// graphless counts the backwards whose loss may have no graph.
	kept, graphless tallies
	// Stuck says that, as the project is shipped, some backward's loss has no graph on any path.
	Stuck bool
	// ProbesHold says that all is true that the fixes in the code need.
	ProbesHold  bool
	shippedOnly bool
}

// tallies are keyed by a hash of the calls that lead to a place.
type tallies map[uint64]tally

// tally is a count with the shipped settings, and how each changed setting alters it.
type tally struct {
	shipped int
	changes map[string]int
}

var placeSeed = maphash.MakeSeed()

// CourseOf sums up a run. The origin of a span is where it starts in the code before any edit.
func CourseOf(log *event.Log, guards *guard.Table, origin func(source.Span) Spot) *Course {
	c := &Course{kept: tallies{}, graphless: tallies{}, ProbesHold: probesHold(log), shippedOnly: guards.ShippedOnly()}
	place := func(at *site.Site) (hash uint64) {
		for ; at != nil; at = at.Caller {
			hash = 31*hash + maphash.Comparable(placeSeed, origin(at.Span()))
		}
		return hash
	}
	var runs, graphless guardsByKey[uint64]
	var trained guardsByKey[*event.Leaf]
	for step := range event.Of[event.Step](log) {
		runs.add(guards, place(step.Site), step.Guard)
	}
	for backward := range event.Of[event.Backward](log) {
		for _, gradient := range backward.Gradients {
			trained.add(guards, gradient.Leaf, gradient.Guard)
		}
		if backward.Within != nil {
			continue
		}
		at, lacks := place(backward.Site), guards.Unless(backward.Guard, guards.Sometimes(backward.Requires, guard.Unproven))
		runs.add(guards, at, backward.Guard)
		graphless.add(guards, at, lacks)
		shipped := guards.Shipped(backward.Guard)
		c.Stuck = c.Stuck || backward.Complete && !backward.Assumed && guards.Possible(shipped) && guards.Implies(shipped, guards.Shipped(lacks))
	}
	for _, at := range runs.order {
		c.kept.add(guards, at, runs.of[at])
		if g := graphless.of[at]; g != guard.False {
			c.graphless.add(guards, at, g)
		}
	}
	for _, leaf := range trained.order {
		c.kept.add(guards, place(leaf.Made), trained.of[leaf])
	}
	return c
}

// guardsByKey joins the guards of each key. It keeps their order, so that the work on guards repeats.
type guardsByKey[K comparable] struct {
	of    map[K]guard.Guard
	order []K
}

func (c *guardsByKey[K]) add(guards *guard.Table, key K, g guard.Guard) {
	known, ok := c.of[key]
	if c.of == nil {
		c.of = map[K]guard.Guard{}
	}
	if !ok {
		c.order = append(c.order, key)
	}
	c.of[key] = guards.Or(known, g)
}

// add counts one for each setting under which g can hold.
func (t tallies) add(guards *guard.Table, key uint64, g guard.Guard) {
	count := func(g guard.Guard) int {
		if guards.Possible(g) {
			return 1
		}
		return 0
	}
	sum, shipped := t[key], count(guards.Shipped(g))
	sum.shipped += shipped
	if !guards.ShippedOnly() && guards.Mentions(g, guard.Change) {
		seen := map[*guard.Atom]bool{}
		for _, literal := range guards.Literals(g) {
			if literal.Kind != guard.Change || seen[literal.Atom] {
				continue
			}
			seen[literal.Atom] = true
			if change := count(guards.Shipped(guards.Sides(g, literal.Atom)[1])) - shipped; change != 0 {
				if sum.changes == nil {
					sum.changes = map[string]int{}
				}
				sum.changes[literal.WhenTrue] += change
			}
		}
	}
	t[key] = sum
}

// covers reports whether no count is below the other's, with any one setting changed or with none.
func (t tallies) covers(other tallies, shippedOnly bool) bool {
	for key, least := range other {
		have := t[key]
		if have.shipped < least.shipped {
			return false
		}
		for _, changes := range []map[string]int{have.changes, least.changes} {
			for setting := range changes {
				if !shippedOnly && have.shipped+have.changes[setting] < least.shipped+least.changes[setting] {
					return false
				}
			}
		}
	}
	return true
}

// TrainsAllOf reports whether the run gets as far as an earlier one, and gives a gradient to every leaf that had one.
func (c *Course) TrainsAllOf(before *Course) bool {
	return (before.shippedOnly || !c.shippedOnly) &&
		c.kept.covers(before.kept, before.shippedOnly) && before.graphless.covers(c.graphless, before.shippedOnly)
}
