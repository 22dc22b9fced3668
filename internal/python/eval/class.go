package eval

import (
	"cmp"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

func (in *Interp) declareField(class *py.Class, name *syntax.Name, s *syntax.Assign) {
	file := in.frame.module.Syntax.File
	class.Fields = append(class.Fields, py.Field{Name: name.ID, At: name.In(file), Node: name, Type: s.Annotation.Extent().In(file).Text(), Annotation: s.Annotation})
}

func (in *Interp) makeClass(s *syntax.ClassDef) py.Value {
	f := in.frame
	class := &py.Class{Name: s.Target.ID, Attrs: in.NewDict(), Module: f.module}
	class.Attrs.Registry = false
	header := in.evalArgs(s.Bases)
	outer := f.class
	f.class = class
	in.block(s.Body)
	f.class, f.stmt, f.node = outer, s, s.Target
	in.derive(class, header)
	for _, e := range class.Attrs.Entries {
		if member, ok := e.Value.(*py.Instance); ok && member.Class.Overrides("__set_name__") {
			in.CallMethod(member, "__set_name__", py.Positional(class, e.Key))
		}
	}
	return class
}

func (in *Interp) derive(class *py.Class, header py.Args) {
	var bases []*py.Class
	for _, base := range header.Positional {
		if known, ok := in.Plain(base).(*py.Class); ok {
			bases = append(bases, known)
			continue
		}
		class.Open = true
		if unknown, ok := base.(*py.Symbol); ok {
			class.UnknownBases = append(class.UnknownBases, unknown.Name)
			if class.Loss = cmp.Or(class.Loss, unknown.Loss); class.Loss == nil && unknown.Path != "" {
				class.Loss = in.Lost(precision.Unmodelled, unknown.Path).Loss
			}
		}
	}
	class.Linearize(bases)
	class.Intercepts = class.Overrides("__getattribute__")
	if class.Open {
		if standIn := in.Library.StandIn(class); standIn != nil {
			class.Linearize(append(bases, standIn))
		}
	}
	for _, base := range bases {
		in.subclasses[base] = append(in.subclasses[base], class)
	}
	in.callUnbound(in.member(class.MRO[1:], "__init_subclass__"), py.Args{Positional: []py.Value{class}, Keywords: header.Keywords})
}

// NewInstance makes an object without running its constructor.
func (in *Interp) NewInstance(class *py.Class) *py.Instance {
	instance := in.instanceSlab.New()
	instance.Class, instance.Attrs = class, in.DictSlab.New()
	instance.Attrs.Birth = in.Now()
	switch {
	case class.Is(py.DictClass):
		instance.Storage = in.NewDict()
	case class.Is(py.TupleClass):
		instance.Storage = in.NewList(py.TupleKind)
	case class.Is(py.ListClass):
		instance.Storage = in.NewList(py.ListKind)
	}
	return instance
}

func (in *Interp) instantiate(class *py.Class, args py.Args) py.Value {
	if class.Module == nil && constructors[class] != nil {
		return constructors[class](in, args)
	}
	var object py.Value
	if class.Overrides("__new__") {
		object = in.callUnbound(in.member(class.MRO, "__new__"), in.Prepend(class, args))
	} else {
		object = in.NewInstance(class)
	}
	in.Each(object, func(object py.Value) {
		if instance, ok := object.(*py.Instance); ok && instance.Class.Is(class) {
			in.Building++
			in.constructing++
			in.callSpecial(instance, "__init__", args, nil)
			in.constructing--
			in.Building--
		}
	})
	return object
}

// IsInstance is isinstance(value, classes).
func (in *Interp) IsInstance(value, classes py.Value) guard.Guard {
	return in.Where(value, func(value py.Value) guard.Guard {
		return in.anyClass(classes, func(class py.Value) guard.Guard { return in.hasClass(value, class) })
	})
}

func (in *Interp) anyClass(classes py.Value, test func(class py.Value) guard.Guard) guard.Guard {
	return in.Where(classes, func(class py.Value) guard.Guard {
		list, several := class.(*py.List)
		if !several || list.Kind != py.TupleKind {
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

func (in *Interp) hasClass(value, class py.Value) guard.Guard {
	actual := py.ClassOf(value)
	wanted, known := class.(*py.Class)
	if known && wanted.Attrs.Stored("__instancecheck__") != nil {
		return in.Truth(in.Call(wanted.Attrs.Stored("__instancecheck__"), py.Positional(value)))
	}
	switch symbol, _ := value.(*py.Symbol); {
	case actual == nil && symbol.Foreign && known && wanted.Module != nil && !wanted.Module.IsModel:
		return guard.False
	case actual == nil && in.constructing > 0 && symbol.Facts == nil && known && wanted.Module == nil:
		// A constructor that takes a size or a list of them builds the same kind of thing either way.
		return guard.False
	case actual == nil:
		return in.Exclusive("isinstance", value, class, func() guard.Guard { return in.Atom(guard.Opaque, "isinstance", value, class) })
	case known:
		return guard.Of(actual.Is(wanted))
	case actual.Open:
		return in.Atom(guard.Opaque, "isinstance", actual, class)
	}
	// Every base of the value's class is known, so an unknown class is not among them.
	return guard.False
}
