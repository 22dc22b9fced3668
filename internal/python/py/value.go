// Package py defines the values of an abstract Python program: constants, containers and objects, and the
// choices and unknowns that stand for several. They are plain data: package heap changes them, and package eval gives them meaning.
package py

import (
	"gradvet/internal/guard"
)

// Value is what the analysis knows of a Python value. It is None, a bool, an
// int64, a float64, a string, or a pointer to one of this package's types.
// Nil means no value: an unbound name, or a path that does not go on.
type Value = any

// NoneType is the type of None.
type NoneType struct{}

// None is Python's None.
var None Value = NoneType{}

// Birth records when an object was made. Whoever holds the object is under its
// guard, so a write under the same guard replaces the old value outright.
type Birth struct {
	Guard guard.Guard
	Clock int
}

type DescriptorKind uint8

const (
	PropertyKind DescriptorKind = iota
	StaticKind
	ClassKind
)

// Instance is an object of a class.
type Instance struct {
	Class *Class
	Attrs *Dict
	// Facts belongs to the Library.
	Facts any
	// Storage is the *List or *Dict inside an instance of a subclass of these.
	Storage Value
	// Invented holds the unknowns given out for attributes that the instance seems to lack.
	Invented map[string]*Symbol
	// LookedUpAt is the clock's reading when the project last called getattr on the instance, or 0.
	LookedUpAt int
}

// Slice is start:stop:step.
type Slice struct{ Start, Stop, Step Value }

func BirthOf(value Value) Birth {
	switch value := value.(type) {
	case *Instance:
		return value.Attrs.Birth
	case *List:
		return value.Birth
	case *Dict:
		return value.Birth
	}
	return Birth{}
}

// Stream is an iterable whose elements are made on demand: a range, a data loader, a zip of such.
type Stream struct {
	// Length is an int64, a Number or a Symbol.
	Length Value
	// Element gets an int64 or a Number.
	Element func(index Value) Value
}

func IsPositive(length Value) bool {
	number := AsNumber(length)
	return number != nil && number.Low > 0
}

// Born returns the clock's reading when an object or a container was made.
func Born(value Value) int { return BirthOf(value).Clock }
