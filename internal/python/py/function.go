package py

import (
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Default returns the default of a parameter, or nil.
func (f *Function) Default(index int) Value {
	if f.Defaults == nil {
		return nil
	}
	return f.Defaults[index]
}

// IsGenerator reports whether the function yields.
func (f *Function) IsGenerator() bool { return f.Syntax.Code().IsGenerator }

// Body returns the place of the function's body.
func (f *Function) Body() source.Span { return f.Syntax.BodyRange.In(f.Module.Syntax.File) }

// Underlying returns the function that calling a value runs, or nil, and how many of its parameters are already bound.
func Underlying(callee Value) (function *Function, bound int) {
	switch callee := callee.(type) {
	case *Function:
		return callee, 0
	case *Method:
		function, bound = Underlying(callee.Function)
		return function, bound + 1
	case *Class:
		return callee.Method("__init__"), 1
	}
	return nil, 0
}

// Function is a def or lambda with its closure.
type Function struct {
	Syntax   *syntax.Function
	Module   *Module
	Outer    *Scope
	Defaults []Value
	Owner    *Class // for super()
	Attrs    *Dict
}

// Scope holds the variables of one call, or the temporaries of a module's top level.
type Scope struct {
	Birth
	// Function is nil at the top level.
	Function *Function
	Slots    []Value
}

// Method is a function bound to its first argument.
type Method struct{ Self, Function Value }

// Descriptor is a property, static method or class method.
type Descriptor struct {
	Kind           DescriptorKind
	Getter, Setter Value
}

// Super is the result of super().
type Super struct {
	After *Class
	Self  Value
}
