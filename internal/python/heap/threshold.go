package heap

import (
	"math"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// threshold is the condition that some unknown is below a bound.
type threshold struct {
	bound float64
	below guard.Guard
}

// UndecidedLess is `left < right`. Tests of one unknown against several constants agree with each other:
// `r < 0.3` and `r > 0.7` do not both hold.
func (h *Heap) UndecidedLess(kind guard.Kind, left, right py.Value) guard.Guard {
	test := func() guard.Guard { return h.Atom(kind, "<", left, right) }
	if bound, ok := py.ToFloat(right); ok {
		return h.below(left, bound, test)
	}
	bound, ok := py.ToFloat(left)
	if !ok {
		return test()
	}
	next := math.Nextafter(bound, math.Inf(1))
	if kind == guard.Schedule {
		next = bound + 1 // a count of passes is whole
	}
	return h.Guards.Not(h.below(right, next, func() guard.Guard { return h.Guards.Not(test()) }))
}

func (h *Heap) below(subject py.Value, bound float64, fresh func() guard.Guard) guard.Guard {
	const mostRelated = 3
	key := h.KeyOf(subject)
	known := h.thresholds[key]
	for _, other := range known {
		if other.bound == bound {
			return other.below
		}
	}
	below := fresh()
	if len(known) == mostRelated {
		return below
	}
	for _, other := range known {
		if other.bound < bound {
			below = h.Guards.Or(below, other.below)
		} else {
			below = h.Guards.And(below, other.below)
		}
	}
	h.thresholds[key] = append(known, threshold{bound, below})
	return below
}
