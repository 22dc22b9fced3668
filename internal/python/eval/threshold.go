package eval

import (
	"math"

	"gradvet/internal/guard"
)

// threshold is the condition that some unknown is below a bound.
type threshold struct {
	bound float64
	below guard.Guard
}

// undecidedLess is `left < right`. Tests of one unknown against several constants agree with each other:
// `r < 0.3` and `r > 0.7` do not both hold.
func (in *Interp) undecidedLess(kind guard.Kind, left, right Value) guard.Guard {
	test := func() guard.Guard { return in.atom(kind, "<", left, right) }
	if bound, ok := toFloat(right); ok {
		return in.below(left, bound, test)
	}
	bound, ok := toFloat(left)
	if !ok {
		return test()
	}
	next := math.Nextafter(bound, math.Inf(1))
	if kind == guard.Schedule {
		next = bound + 1 // a count of passes is whole
	}
	return in.Guards.Not(in.below(right, next, func() guard.Guard { return in.Guards.Not(test()) }))
}

func (in *Interp) below(subject Value, bound float64, fresh func() guard.Guard) guard.Guard {
	const mostRelated = 3
	key := in.keyOf(subject)
	known := in.thresholds[key]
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
			below = in.Guards.Or(below, other.below)
		} else {
			below = in.Guards.And(below, other.below)
		}
	}
	in.thresholds[key] = append(known, threshold{bound, below})
	return below
}
