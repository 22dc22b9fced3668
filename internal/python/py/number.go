package py

import (
	"math"

	"gradvet/internal/guard"
)

// Number is an integer that is known relative to another, and within bounds:
// a loop's index, a counter, a length. Its value is base + offset.
type Number struct {
	Base      *Symbol
	Offset    int64
	Low, High int64
	// Advances says that the value changes from pass to pass, so tests of it are a schedule.
	Advances bool
	Stage    Stage
}

// Unbounded leaves room for offsets to be added without overflow.
const Unbounded = math.MaxInt64 / 4

func (n *Number) Plus(delta int64) *Number {
	sum := *n
	sum.Offset += delta
	if sum.Low > -Unbounded {
		sum.Low += delta
	}
	if sum.High < Unbounded {
		sum.High += delta
	}
	return &sum
}

// AsNumber views a symbol or an integer as a Number.
func AsNumber(value Value) *Number {
	switch value := value.(type) {
	case *Number:
		return value
	case *Symbol:
		return &Number{Base: value, Low: -Unbounded, High: Unbounded}
	case int64:
		return &Number{Offset: value, Low: value, High: value}
	}
	return nil
}

// AtLeast returns a count of which only a lower bound is known.
func AtLeast(base *Symbol, low int64) *Number { return &Number{Base: base, Low: low, High: Unbounded} }

func (n *Number) Kind(other *Number) guard.Kind {
	if n.Advances || other.Advances {
		return guard.Schedule
	}
	return guard.Opaque
}

type NumberKey struct {
	Base   *Symbol
	Offset int64
}

// Residue is number % divisor.
type Residue struct {
	// AtEnd is the dividend, if that is exact and comes from the last pass of a loop.
	AtEnd   *Number
	Number  NumberKey
	Divisor Value
}

// Stage is which of a sampled loop's passes is running.
type Stage uint8

const (
	NoStage Stage = iota
	FirstStage
	MiddleStage
	LastStage
)
