package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// Value is what the analysis knows of a Python value. It is None, a bool, an
// int64, a float64, a string, or a pointer to one of this package's types.
// Nil means no value: an unbound name, or a path that does not go on.
type Value = any

// NoneType is the type of None.
type NoneType struct{}

// None is Python's None.
var None Value = NoneType{}

// birth records when an object was made. Whoever holds the object is under its
// guard, so a write under the same guard replaces the old value outright.
type birth struct {
	guard guard.Guard
	clock int
}

// Function is a def or lambda with its closure.
type Function struct {
	Syntax   *syntax.Function
	Module   *Module
	outer    *frame
	defaults []Value
	owner    *Class // for super()
	attrs    *Dict
}

// Native is a function written in Go.
type Native struct {
	Name string
	Run  func(in *Interp, args Args) Value
	// Method makes a class's instances pass themselves as the first argument.
	Method bool
}

// Method is a function bound to its first argument.
type Method struct{ Self, Function Value }

// descriptor is a property, static method or class method.
type descriptor struct {
	kind        descriptorKind
	get, setter Value
}

type descriptorKind uint8

const (
	propertyKind descriptorKind = iota
	staticKind
	classKind
)

// Instance is an object of a class.
type Instance struct {
	Class *Class
	Attrs *Dict
	// Facts belongs to the Library.
	Facts any
	// storage is the *List or *Dict inside an instance of a subclass of these.
	storage Value
	// invented holds the unknowns given out for attributes that the instance seems to lack.
	invented map[string]*Symbol
}

// Slice is start:stop:step.
type Slice struct{ Start, Stop, Step Value }

// super is the result of super().
type super struct {
	after *Class
	self  Value
}

// Args are the arguments of a call. A value may be absent on some paths; see Choice.
type Args struct {
	Positional []Value
	Keywords   []Keyword
	// Open says that there may be further arguments.
	Open bool
	// source is the unknown mapping that further keywords come from, or nil.
	source *Symbol
}

// Keyword is one named argument.
type Keyword struct {
	Name  string
	Value Value
}

// Positional builds Args from values.
func Positional(values ...Value) Args { return Args{Positional: values} }

// At returns a positional argument, or nil.
func (a Args) At(index int) Value {
	if index >= 0 && index < len(a.Positional) {
		return a.Positional[index]
	}
	return nil
}

// Get returns the argument given by position or by name, or nil.
func (a Args) Get(index int, name string) Value {
	if value := a.At(index); value != nil {
		return value
	}
	for _, keyword := range a.Keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	return nil
}

// Named returns a keyword argument, or nil.
func (a Args) Named(name string) Value { return a.Get(-1, name) }

// After drops the first positional arguments.
func (a Args) After(count int) Args {
	a.Positional = a.Positional[min(count, len(a.Positional)):]
	return a
}

// Values lists all the arguments.
func (a Args) Values() []Value {
	values := a.Positional[:len(a.Positional):len(a.Positional)]
	for _, keyword := range a.Keywords {
		values = append(values, keyword.Value)
	}
	return values
}
