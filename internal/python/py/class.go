package py

import (
	"cmp"
	"slices"

	"gradvet/internal/precision"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Class is a class.
type Class struct {
	Name  string
	Attrs *Dict
	// MRO starts with the class itself.
	MRO []*Class
	// Open says that some base is unknown, so any attribute may exist.
	Open bool
	// Loss says why a base is unknown.
	Loss *precision.Loss
	// Module is nil for a builtin.
	Module *Module
	// Fields are the names that the body annotates.
	Fields []Field

	UnknownBases []string
	// Intercepts says that the class or a base defines __getattribute__.
	Intercepts bool
}

// Field is an annotated name in a class body.
type Field struct {
	Name string
	At   source.Span
	Node syntax.Node
	// Type is the annotation's text.
	Type       string
	Annotation syntax.Expr
}

func (c *Class) Find(name string) Value {
	for _, class := range c.MRO {
		if value := class.Attrs.Stored(name); value != nil {
			return value
		}
	}
	return nil
}

// Method returns the function that the class or a base defines under a name, or nil.
func (c *Class) Method(name string) *Function {
	value := c.Find(name)
	if wrapped, ok := value.(*Descriptor); ok {
		value = wrapped.Getter
	}
	function, _ := value.(*Function)
	return function
}

// Constant returns the constant that the class or a base has under a name, or nil.
func (c *Class) Constant(name string) Value {
	if value := c.Find(name); IsConstant(value) {
		return value
	}
	return nil
}

// Has reports whether the class or a base has an attribute.
func (c *Class) Has(name string) bool { return c.Find(name) != nil }

// Is reports whether c is base or derives from it.
func (c *Class) Is(base *Class) bool { return c != nil && slices.Contains(c.MRO, base) }

// Linearize orders bases depth first and keeps the last of each, which is C3's result for usual hierarchies.
func (c *Class) Linearize(bases []*Class) {
	var all []*Class
	for _, base := range bases {
		all = append(all, base.MRO...)
		c.Open, c.Loss = c.Open || base.Open, cmp.Or(c.Loss, base.Loss)
	}
	all = append(all, ObjectClass)
	c.MRO = []*Class{c}
	for i, class := range all {
		if !slices.Contains(all[i+1:], class) {
			c.MRO = append(c.MRO, class)
		}
	}
}

// ClassOf returns the class of a value, or nil if it is not known.
func ClassOf(value Value) *Class {
	switch value := value.(type) {
	case *Instance:
		return value.Class
	case *Symbol:
		return value.Class
	case NoneType:
		return NoneClass
	case bool:
		return BoolClass
	case int64, *Number:
		return IntClass
	case float64:
		return FloatClass
	case string, *Option:
		return StrClass
	case *Dict:
		return DictClass
	case *List:
		return [...]*Class{ListKind: ListClass, TupleKind: TupleClass, SetKind: SetClass}[value.Kind]
	case *Class:
		return TypeClass
	case *Slice:
		return SliceClass
	case *Function, *Method, interface{ IsNative() }:
		return FunctionClass
	}
	return ObjectClass
}

// Overrides reports whether a class has, on some path, a method that is not a builtin's.
func (c *Class) Overrides(name string) bool {
	for _, class := range c.MRO {
		if found := class.Attrs.Stored(name); found != nil {
			return class.Module != nil && found != None
		}
	}
	return false
}

// Incomplete reports whether the program has used attributes of the instance that the analysis does not know.
func (i *Instance) Incomplete() bool {
	return i.Class.Open || i.Attrs.Open || i.Attrs.Symbolic || len(i.Invented) > 0
}
