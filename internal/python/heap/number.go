package heap

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// Counted widens a counter that a sampled loop has just raised: the passes that were skipped raise it too.
func (h *Heap) Counted(value py.Value) py.Value {
	return h.Map(value, func(value py.Value) py.Value {
		count, ok := value.(int64)
		if !ok {
			return value
		}
		number := py.AtLeast(h.Derived(), count)
		number.Advances = true
		return number
	})
}

// Incremented is Counted for an increment in a loop. While no pass has been skipped the count is still exact.
func (h *Heap) Incremented(value py.Value, holder py.Birth) py.Value {
	if h.anyPassSince(holder, func(pass *site.Pass) bool { return pass.Sampled && pass.Index > 0 }) {
		return h.Counted(value)
	}
	return h.ExactCount(value)
}

// ExactCount is a counter that no skipped pass has raised.
func (h *Heap) ExactCount(value py.Value) py.Value {
	return h.Map(value, func(value py.Value) py.Value {
		number, counts := value.(*py.Number)
		if count, ok := value.(int64); ok {
			number = &py.Number{Base: h.Derived(), Low: count, High: count, Advances: true}
		} else if !counts {
			return value
		}
		h.ExactCounts = append(h.ExactCounts, number)
		return number
	})
}

// noteComparison records what an exact index or counter is compared with.
func (h *Heap) noteComparison(a, b *py.Number) {
	if !a.Advances || a.Low != a.High {
		a, b = b, a
	}
	if a.Advances && a.Low == a.High {
		if h.compared == nil {
			h.compared = map[*py.Symbol][]*py.Number{}
		}
		h.compared[a.Base] = append(h.compared[a.Base], b)
	}
}

// ComparedWith lists what the exact indices or counters with a base have been compared with.
func (h *Heap) ComparedWith(base *py.Symbol) []*py.Number { return h.compared[base] }

func (h *Heap) NumberLess(a, b *py.Number) guard.Guard {
	h.noteComparison(a, b)
	switch {
	case a.Base == b.Base:
		return guard.Of(a.Offset < b.Offset)
	case a.High < b.Low:
		return guard.True
	case a.Low >= b.High:
		return guard.False
	}
	// A threshold is crossed once in a long run, so the sampled passes lie on one side of it.
	left, right := h.numberKey(a), h.numberKey(b)
	if a.Advances && a.Low != a.High {
		left = a.Base
	} else if b.Advances && b.Low != b.High {
		right = b.Base
	}
	return h.UndecidedLess(a.Kind(b), left, right)
}

func (h *Heap) NumberEquals(a, b *py.Number) guard.Guard {
	h.noteComparison(a, b)
	switch {
	case a.Base == b.Base:
		return guard.Of(a.Offset == b.Offset)
	case a.High < b.Low || b.High < a.Low:
		return guard.False
	case a.Low == a.High && b.Low == b.High:
		return guard.True
	}
	if a.Base == nil {
		a, b = b, a
	}
	fresh := func() guard.Guard { return h.Atom(a.Kind(b), "is", h.numberKey(a), h.numberKey(b)) }
	if b.Base != nil {
		return fresh()
	}
	return h.Exclusive("==", a.Base, b.Offset-a.Offset, fresh)
}

func (h *Heap) numberKey(n *py.Number) py.Value {
	switch {
	case n.Low == n.High:
		return n.Low
	case n.Offset == 0:
		return n.Base
	}
	return py.NumberKey{Base: n.Base, Offset: n.Offset}
}

const divisible = "divisible"

func Advancing(a, b *py.Number) bool { return a != nil && a.Advances || b != nil && b.Advances }

// Modulo leaves the result open even for an exact index, so that a few passes can hold two full periods.
func (h *Heap) Modulo(n *py.Number, divisor py.Value) py.Value {
	if h.Remainders++; divisor == int64(1) || n.Low == 0 && n.High == 0 {
		return int64(0)
	}
	key := py.NumberKey{Base: n.Base, Offset: n.Offset}
	result := h.Remember("%", key, divisor)
	result.Residue = &py.Residue{Number: key, Divisor: h.KeyOf(divisor)}
	if n.Stage == py.LastStage && n.Low == n.High {
		result.Residue.AtEnd = n
	}
	return result
}

func (h *Heap) residueEquals(s *py.Symbol, constant py.Value) guard.Guard {
	wanted, ok := constant.(int64)
	divisor, known := s.Residue.Divisor.(int64)
	switch {
	case !ok || known && (wanted < 0 || wanted >= divisor):
		return guard.False
	case divisor == 2 && wanted == 1:
		return h.Guards.Not(h.residueEquals(s, int64(0)))
	case known && wanted == divisor-1:
		wanted = -1
	}
	return h.residueIs(s, wanted)
}

// residueIs keys its atom by the number that must be divisible, so that
// `(i + 1) % k == 0` is the same test as `i % k == 0` one pass later.
func (h *Heap) residueIs(s *py.Symbol, wanted int64) guard.Guard {
	multiple := s.Residue.Number
	multiple.Offset -= wanted
	return h.Exclusive("==", s, wanted, func() guard.Guard {
		test := h.Atom(guard.Schedule, divisible, multiple, s.Residue.Divisor)
		divisor, _ := s.Residue.Divisor.(int64)
		for _, literal := range h.Guards.Literals(test) {
			if s.Residue.AtEnd == nil || divisor <= 0 {
				literal.OpenAtEnd = true
			} else if (s.Residue.AtEnd.Low-wanted)%divisor != 0 {
				literal.FailsAtEnd = true
			}
		}
		return test
	})
}

// Counter returns a count of steps whose value so far is not known.
func (h *Heap) Counter() py.Value { return h.Counted(int64(0)) }
