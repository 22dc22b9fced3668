package eval

import (
	"cmp"
	"slices"

	"gradvet/internal/guard"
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

	unknownBases []string
	// construct makes a builtin's values.
	construct func(in *Interp, args Args) Value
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

func (in *Interp) declareField(class *Class, name *syntax.Name, s *syntax.Assign) {
	file := in.frame.module.Syntax.File
	class.Fields = append(class.Fields, Field{name.ID, name.In(file), name, s.Annotation.Extent().In(file).Text(), s.Annotation})
}

func (c *Class) find(name string) Value {
	for _, class := range c.MRO {
		if value := class.Attrs.stored(name); value != nil {
			return value
		}
	}
	return nil
}

// Method returns the function that the class or a base defines under a name, or nil.
func (c *Class) Method(name string) *Function {
	value := c.find(name)
	if wrapped, ok := value.(*descriptor); ok {
		value = wrapped.get
	}
	function, _ := value.(*Function)
	return function
}

// Constant returns the constant that the class or a base has under a name, or nil.
func (c *Class) Constant(name string) Value {
	if value := c.find(name); IsConstant(value) {
		return value
	}
	return nil
}

// Has reports whether the class or a base has an attribute.
func (c *Class) Has(name string) bool { return c.find(name) != nil }

// Is reports whether c is base or derives from it.
func (c *Class) Is(base *Class) bool { return c != nil && slices.Contains(c.MRO, base) }

// linearize orders bases depth first and keeps the last of each, which is C3's result for usual hierarchies.
func (c *Class) linearize(bases []*Class) {
	var all []*Class
	for _, base := range bases {
		all = append(all, base.MRO...)
		c.Open, c.Loss = c.Open || base.Open, cmp.Or(c.Loss, base.Loss)
	}
	all = append(all, objectClass)
	c.MRO = []*Class{c}
	for i, class := range all {
		if !slices.Contains(all[i+1:], class) {
			c.MRO = append(c.MRO, class)
		}
	}
}

func (in *Interp) makeClass(s *syntax.ClassDef) Value {
	f := in.frame
	class := &Class{Name: s.Target.ID, Attrs: in.NewDict(), Module: f.module}
	class.Attrs.registry = false
	header := in.evalArgs(s.Bases)
	outer := f.class
	f.class = class
	in.block(s.Body)
	f.class, f.stmt, f.node = outer, s, s.Target
	in.derive(class, header)
	for _, e := range class.Attrs.entries {
		if member, ok := e.value.(*Instance); ok && member.Class.Overrides("__set_name__") {
			in.CallMethod(member, "__set_name__", Positional(class, e.key))
		}
	}
	return class
}

func (in *Interp) derive(class *Class, header Args) {
	var bases []*Class
	for _, base := range header.Positional {
		if known, ok := in.Plain(base).(*Class); ok {
			bases = append(bases, known)
			continue
		}
		class.Open = true
		if unknown, ok := base.(*Symbol); ok {
			class.unknownBases = append(class.unknownBases, unknown.Name)
			if class.Loss = cmp.Or(class.Loss, unknown.Loss); class.Loss == nil && unknown.Path != "" {
				class.Loss = in.Lost(precision.Unmodelled, unknown.Path).Loss
			}
		}
	}
	class.linearize(bases)
	if class.Open {
		if standIn := in.Library.StandIn(class); standIn != nil {
			class.linearize(append(bases, standIn))
		}
	}
	for _, base := range bases {
		in.subclasses[base] = append(in.subclasses[base], class)
	}
	in.callUnbound(in.member(class.MRO[1:], "__init_subclass__"), Args{Positional: []Value{class}, Keywords: header.Keywords})
}

// NewInstance makes an object without running its constructor.
func (in *Interp) NewInstance(class *Class) *Instance {
	instance := &Instance{Class: class, Attrs: &Dict{born: in.now()}}
	switch {
	case class.Is(dictClass):
		instance.storage = in.NewDict()
	case class.Is(tupleClass):
		instance.storage = in.NewList(TupleKind)
	case class.Is(listClass):
		instance.storage = in.NewList(ListKind)
	}
	return instance
}

func (in *Interp) instantiate(class *Class, args Args) Value {
	if class.construct != nil {
		return class.construct(in, args)
	}
	var object Value
	if class.Overrides("__new__") {
		object = in.callUnbound(in.member(class.MRO, "__new__"), in.Prepend(class, args))
	} else {
		object = in.NewInstance(class)
	}
	in.Each(object, func(object Value) {
		if instance, ok := object.(*Instance); ok && instance.Class.Is(class) {
			in.Building++
			in.constructing++
			in.callSpecial(instance, "__init__", args, nil)
			in.constructing--
			in.Building--
		}
	})
	return object
}

// ClassOf returns the class of a value, or nil if it is not known.
func ClassOf(value Value) *Class {
	switch value := value.(type) {
	case *Instance:
		return value.Class
	case *Symbol:
		return value.Class
	case NoneType:
		return noneClass
	case bool:
		return boolClass
	case int64, *Number:
		return intClass
	case float64:
		return floatClass
	case string, *Option:
		return strClass
	case *Dict:
		return dictClass
	case *List:
		return [...]*Class{ListKind: listClass, TupleKind: tupleClass, SetKind: setClass}[value.Kind]
	case *Class:
		return typeClass
	case *Slice:
		return sliceClass
	case *Function, *Native, *Method:
		return functionClass
	}
	return objectClass
}

// IsInstance is isinstance(value, classes).
func (in *Interp) IsInstance(value, classes Value) guard.Guard {
	return in.Where(value, func(value Value) guard.Guard {
		return in.anyClass(classes, func(class Value) guard.Guard { return in.hasClass(value, class) })
	})
}

func (in *Interp) anyClass(classes Value, test func(class Value) guard.Guard) guard.Guard {
	return in.Where(classes, func(class Value) guard.Guard {
		list, several := class.(*List)
		if !several || list.Kind != TupleKind {
			return test(class)
		}
		some := guard.False
		if in.Spend(1); in.descend() {
			for _, item := range in.Live(list) {
				some = in.Guards.Or(some, in.Guards.And(item.Guard, in.anyClass(item.Value, test)))
			}
			in.nesting--
		}
		return some
	})
}

func (in *Interp) hasClass(value, class Value) guard.Guard {
	actual := ClassOf(value)
	wanted, known := class.(*Class)
	if known && wanted.Attrs.stored("__instancecheck__") != nil {
		return in.Truth(in.Call(wanted.Attrs.stored("__instancecheck__"), Positional(value)))
	}
	switch symbol, _ := value.(*Symbol); {
	case actual == nil && symbol.Foreign && known && wanted.Module != nil && !wanted.Module.IsModel:
		return guard.False
	case actual == nil && in.constructing > 0 && symbol.Facts == nil && known && wanted.Module == nil:
		// A constructor that takes a size or a list of them builds the same kind of thing either way.
		return guard.False
	case actual == nil:
		return in.exclusive("isinstance", value, class, func() guard.Guard { return in.atom(guard.Opaque, "isinstance", value, class) })
	case known:
		return guard.Of(actual.Is(wanted))
	case actual.Open:
		return in.atom(guard.Opaque, "isinstance", actual, class)
	}
	// Every base of the value's class is known, so an unknown class is not among them.
	return guard.False
}
