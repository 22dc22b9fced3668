// Package meta describes a tensor apart from its values: its device, its dtype and its shape.
// The zero value of each type means "unknown".
package meta

import (
	"iter"

	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Meta is what is known of one tensor. Facts are immutable, so tensors share them.
type Meta struct {
	Device *Fact[Device]
	DType  *Fact[DType]
	Shape  *Fact[*Shape]
}

// Aspect is a device, a dtype or a shape.
type Aspect[T any] interface {
	comparable
	Equal(T) bool
}

// Fact is a list of cases, whose guards exclude each other and cover the paths on which the tensor exists. Nil is unknown.
type Fact[T Aspect[T]] struct {
	Value  T
	Guard  guard.Guard
	Origin *Origin
	Else   *Fact[T]
}

// Origin is where a tensor got its device or its dtype.
type Origin struct {
	At    *site.Site
	Cause Cause
}

// Cause says how a tensor came by its device or its dtype.
type Cause uint8

// The causes.
const (
	// Chosen: the code at that place names it.
	Chosen Cause = iota
	// Default: a factory was not told another.
	Default
	// Unplaced: it is that of a module's parameter or buffer which has not been moved or cast.
	Unplaced
	// Loaded: a data loader gives it.
	Loaded
	// Autocast: autocast chose it.
	Autocast
)

// Sure returns a fact that holds on every path.
func Sure[T Aspect[T]](value T, origin *Origin) *Fact[T] {
	var unknown T
	if value == unknown {
		return nil
	}
	return &Fact[T]{Value: value, Guard: guard.True, Origin: origin}
}

// Cases yields each case.
func (f *Fact[T]) Cases() iter.Seq[*Fact[T]] {
	return func(yield func(*Fact[T]) bool) {
		for c := f; c != nil && yield(c); c = c.Else {
		}
	}
}

// Only returns the value if it is the same on every path, and else the unknown one.
func (f *Fact[T]) Only() (value T) {
	if f != nil && f.Else == nil {
		return f.Value
	}
	return value
}

// Same reports whether two facts have equal values under equal guards.
func (f *Fact[T]) Same(other *Fact[T]) bool {
	for ; f != other; f, other = f.Else, other.Else {
		if f == nil || other == nil || f.Guard != other.Guard || !f.Value.Equal(other.Value) {
			return false
		}
	}
	return true
}

// Where returns the condition under which the fact has a value that passes a test.
func (f *Fact[T]) Where(guards *guard.Table, test func(T) bool) guard.Guard {
	some := guard.False
	for c := range f.Cases() {
		if test(c.Value) {
			some = guards.Or(some, c.Guard)
		}
	}
	return some
}

// Describe words what holds under a condition, as in "float32[B, 128] on cuda". It is empty if nothing is known.
func (m Meta) Describe(guards *guard.Table, under guard.Guard) string {
	text := valueUnder(m.DType, guards, under).String() + valueUnder(m.Shape, guards, under).String()
	if device := valueUnder(m.Device, guards, under).String(); device != "" && text != "" {
		return text + " on " + device
	} else if device != "" {
		return "on " + device
	}
	return text
}

// valueUnder returns the value of the one case that a condition allows, or else the unknown one.
func valueUnder[T Aspect[T]](f *Fact[T], guards *guard.Table, under guard.Guard) (value T) {
	found := false
	for c := range f.Cases() {
		if guards.Compatible(under, c.Guard) {
			if found {
				var unknown T
				return unknown
			}
			value, found = c.Value, true
		}
	}
	return value
}
