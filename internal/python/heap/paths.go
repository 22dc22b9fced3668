package heap

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Tick returns a number that is larger than any returned before.
func (h *Heap) Tick() int {
	h.clock++
	return h.clock
}

func (h *Heap) Now() py.Birth { return py.Birth{Guard: h.Paths, Clock: h.clock} }

// Certain reports whether g holds on every current path.
func (h *Heap) Certain(g guard.Guard) bool { return h.Guards.Implies(h.Paths, g) }

// Possible reports whether g holds on some current path.
func (h *Heap) Possible(g guard.Guard) bool {
	return g == guard.True || h.Guards.Compatible(h.Paths, g)
}

// Simplify replaces g by a constant if the current path decides it.
func (h *Heap) Simplify(g guard.Guard) guard.Guard {
	switch {
	case g <= guard.True || h.Guards.Independent(g, h.Paths):
		return g
	case h.Certain(g):
		return guard.True
	case !h.Possible(g):
		return guard.False
	}
	return h.Guards.Restrict(g, h.Paths)
}

// Branch runs yes where the condition holds and no where it does not. Either may be nil.
func (h *Heap) Branch(condition guard.Guard, yes, no func()) {
	run := func(arm func()) {
		if arm != nil {
			arm()
		}
	}
	switch condition = h.Simplify(condition); condition {
	case guard.True:
		run(yes)
		return
	case guard.False:
		run(no)
		return
	}
	entry := h.Paths
	taken, other := h.Guards.And(entry, condition), h.Guards.Unless(entry, condition)
	h.Paths = taken
	run(yes)
	afterYes := h.Paths
	h.Paths = other
	run(no)
	if afterYes == taken && h.Paths == other {
		h.Paths = entry
	} else {
		h.Paths = h.Guards.Or(afterYes, h.Paths)
	}
}

// Under runs body on the paths where the condition holds.
func (h *Heap) Under(condition guard.Guard, body func()) { h.Branch(condition, body, nil) }
