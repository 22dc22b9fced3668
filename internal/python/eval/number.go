package eval

import (
	"math"

	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// Number is an integer that is known relative to another, and within bounds:
// a loop's index, a counter, a length. Its value is base + offset.
type Number struct {
	base      *Symbol
	offset    int64
	low, high int64
	// advances says that the value changes from pass to pass, so tests of it are a schedule.
	advances bool
	stage    stage
}

// unbounded leaves room for offsets to be added without overflow.
const unbounded = math.MaxInt64 / 4

func (n *Number) plus(delta int64) *Number {
	sum := *n
	sum.offset += delta
	if sum.low > -unbounded {
		sum.low += delta
	}
	if sum.high < unbounded {
		sum.high += delta
	}
	return &sum
}

// asNumber views a symbol or an integer as a Number.
func asNumber(value Value) *Number {
	switch value := value.(type) {
	case *Number:
		return value
	case *Symbol:
		return &Number{base: value, low: -unbounded, high: unbounded}
	case int64:
		return &Number{offset: value, low: value, high: value}
	}
	return nil
}

// atLeast returns a count of which only a lower bound is known.
func atLeast(base *Symbol, low int64) *Number { return &Number{base: base, low: low, high: unbounded} }

// counted widens a counter that a sampled loop has just raised: the passes that were skipped raise it too.
func (in *Interp) counted(value Value) Value {
	return in.Map(value, func(value Value) Value {
		count, ok := value.(int64)
		if !ok {
			return value
		}
		number := atLeast(in.Derived(), count)
		number.advances = true
		return number
	})
}

// incremented is counted for an increment in a loop. While no pass has been skipped the count is still exact.
func (in *Interp) incremented(value Value) Value {
	for pass := in.pass; pass != nil; pass = pass.Outer {
		if pass.Sampled && pass.Index > 0 {
			return in.counted(value)
		}
	}
	return in.Map(value, func(value Value) Value {
		number, counts := value.(*Number)
		if count, ok := value.(int64); ok {
			number = &Number{base: in.Derived(), low: count, high: count, advances: true}
		} else if !counts {
			return value
		}
		in.exactCounts = append(in.exactCounts, number)
		return number
	})
}

func (n *Number) kind(other *Number) guard.Kind {
	if n.advances || other.advances {
		return guard.Schedule
	}
	return guard.Opaque
}

func (in *Interp) numberLess(a, b *Number) guard.Guard {
	switch {
	case a.base == b.base:
		return guard.Of(a.offset < b.offset)
	case a.high < b.low:
		return guard.True
	case a.low >= b.high:
		return guard.False
	}
	// A threshold is crossed once in a long run, so the sampled passes lie on one side of it.
	left, right := in.numberKey(a), in.numberKey(b)
	if a.advances && a.low != a.high {
		left = a.base
	} else if b.advances && b.low != b.high {
		right = b.base
	}
	return in.undecidedLess(a.kind(b), left, right)
}

func (in *Interp) numberEquals(a, b *Number) guard.Guard {
	switch {
	case a.base == b.base:
		return guard.Of(a.offset == b.offset)
	case a.high < b.low || b.high < a.low:
		return guard.False
	case a.low == a.high && b.low == b.high:
		return guard.True
	}
	if a.base == nil {
		a, b = b, a
	}
	fresh := func() guard.Guard { return in.atom(a.kind(b), "is", in.numberKey(a), in.numberKey(b)) }
	if b.base != nil {
		return fresh()
	}
	return in.exclusive("==", a.base, b.offset-a.offset, fresh)
}

type numberKey struct {
	base   *Symbol
	offset int64
}

func (in *Interp) numberKey(n *Number) Value {
	switch {
	case n.low == n.high:
		return n.low
	case n.offset == 0:
		return n.base
	}
	return numberKey{n.base, n.offset}
}

// residue is number % divisor.
type residue struct {
	number  numberKey
	divisor Value
}

const divisible = "divisible"

func (in *Interp) numberArithmetic(op syntax.Operator, left, right Value) Value {
	a, _ := left.(*Number)
	b, _ := right.(*Number)
	delta, byConstant := right.(int64)
	switch {
	case op == "+" && byConstant:
		return a.plus(delta)
	case op == "-" && byConstant:
		return a.plus(-delta)
	case op == "+" && b != nil && a == nil:
		if delta, ok := left.(int64); ok {
			return b.plus(delta)
		}
	case op == "&" && delta == 1 && a != nil:
		return in.numberArithmetic("%", left, int64(2))
	case op == "%" && a != nil && a.advances && (in.Building == 0 || a.low != a.high):
		return in.modulo(a, right)
	}
	if x, y := in.Concrete(left), in.Concrete(right); IsConstant(x) && IsConstant(y) && (in.Building > 0 || !advancing(a, b)) {
		return in.constantArithmetic(op, x, y)
	}
	result := in.remember(string(op), left, right)
	if advancing(a, b) {
		return &Number{base: result, low: -unbounded, high: unbounded, advances: true}
	}
	return result
}

func advancing(a, b *Number) bool { return a != nil && a.advances || b != nil && b.advances }

// modulo leaves the result open even for an exact index, so that a few passes can hold two full periods.
func (in *Interp) modulo(n *Number, divisor Value) Value {
	if in.remainders++; divisor == int64(1) || n.low == 0 && n.high == 0 {
		return int64(0)
	}
	key := numberKey{n.base, n.offset}
	result := in.remember("%", key, divisor)
	result.residue = &residue{key, in.keyOf(divisor)}
	return result
}

func (in *Interp) residueEquals(s *Symbol, constant Value) guard.Guard {
	wanted, ok := constant.(int64)
	divisor, known := s.residue.divisor.(int64)
	switch {
	case !ok || known && (wanted < 0 || wanted >= divisor):
		return guard.False
	case divisor == 2 && wanted == 1:
		return in.Guards.Not(in.residueEquals(s, int64(0)))
	case known && wanted == divisor-1:
		wanted = -1
	}
	return in.residueIs(s, wanted)
}

// residueIs keys its atom by the number that must be divisible, so that
// `(i + 1) % k == 0` is the same test as `i % k == 0` one pass later.
func (in *Interp) residueIs(s *Symbol, wanted int64) guard.Guard {
	multiple := s.residue.number
	multiple.offset -= wanted
	return in.exclusive("==", s, wanted, func() guard.Guard {
		return in.atom(guard.Schedule, divisible, multiple, s.residue.divisor)
	})
}

// Counter returns a count of steps whose value so far is not known.
func (in *Interp) Counter() Value { return in.counted(int64(0)) }
