package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
)

// Attr is object.name. It never returns nil.
func (in *Interp) Attr(object py.Value, name string) py.Value {
	if !in.descend() {
		return in.Unknown()
	}
	value := in.attr(object, name)
	in.nesting--
	return value
}

func (in *Interp) attr(object py.Value, name string) py.Value {
	switch object := object.(type) {
	case *py.Choice:
		return in.Defined(in.Map(object, func(object py.Value) py.Value {
			if object == py.None {
				return nil
			}
			return in.Attr(object, name)
		}))
	case *py.Symbol:
		return in.Defined(in.symbolAttr(object, name))
	}
	found := in.lookupAttr(object, name)
	if _, partial := found.(*py.Choice); found != nil && !partial {
		return found
	}
	class := py.ClassOf(object)
	if !class.Open && in.Catches("AttributeError") {
		in.Branch(in.Present(found), nil, func() { in.Throw("AttributeError") })
	}
	if found = in.Narrow(found); found != nil {
		return found
	}
	if instance, ok := object.(*py.Instance); ok {
		if standIn := in.Library.Lacks(instance, name); standIn != nil {
			return standIn
		}
		return in.invent(instance, name)
	}
	missing := in.Remember(".", object, name)
	missing.NotNone = false
	return in.Blame(missing, precision.NeverSet, name)
}

// invent returns an unknown for an attribute that code which was not followed must have set.
func (in *Interp) invent(instance *py.Instance, name string) *py.Symbol {
	if instance.Invented[name] == nil {
		if instance.Invented == nil {
			instance.Invented = map[string]*py.Symbol{}
		}
		instance.Invented[name] = in.lacking(instance, name)
		instance.Invented[name].Name = name
	}
	return instance.Invented[name]
}

// lacking returns an unknown for a missing attribute, with the cause for which the object is incomplete if there is one.
func (in *Interp) lacking(instance *py.Instance, name string) *py.Symbol {
	missing := in.Unknown()
	if missing.Loss = instance.Class.Loss; instance.Attrs.Identity != nil && instance.Attrs.Identity.Loss != nil {
		missing.Loss = instance.Attrs.Identity.Loss
	}
	return in.Blame(missing, precision.NeverSet, name)
}

// probeAttr is object.name, absent on the paths where the object lacks it.
func (in *Interp) probeAttr(object py.Value, name string) py.Value {
	c := in.NewChooser()
	for _, alternative := range in.Alternatives(object) {
		in.Under(alternative.Guard, func() { c.Add(alternative.Guard, in.probeOne(alternative.Value, name)) })
	}
	return c.Partial(in.Paths)
}

func (in *Interp) probeOne(object py.Value, name string) py.Value {
	perhaps := func() py.Value {
		return in.Either(in.Atom(guard.Opaque, "hasattr", object, name), in.Attr(object, name), nil)
	}
	if symbol, ok := object.(*py.Symbol); ok {
		value := in.symbolAttr(symbol, name)
		if member, ok := value.(*py.Symbol); !ok || member.Parent != symbol || symbol.Path != "" || in.Library.Has(symbol, name) {
			return value
		}
		return perhaps()
	}
	found := in.catching("AttributeError", func() py.Value { return in.lookupAttr(object, name) })
	if instance, ok := object.(*py.Instance); ok && (instance.Class.Open || instance.Attrs.Open) {
		return in.OrElse(found, perhaps)
	}
	return found
}

// lookupAttr finds an attribute of anything but a Symbol or a Choice. The result may be absent.
func (in *Interp) lookupAttr(object py.Value, name string) py.Value {
	switch object := object.(type) {
	case *py.Instance:
		return in.instanceAttr(object, name)
	case *py.Module:
		return in.moduleAttr(object, name)
	case *py.Class:
		return in.classAttr(object, name)
	case *py.Super:
		return in.superAttr(object, name)
	case *py.Function:
		return in.functionAttr(object, name)
	case *py.Method:
		switch name {
		case "__self__":
			return object.Self
		case "__func__":
			return object.Function
		}
		return in.lookupAttr(object.Function, name)
	case *iterator, *Generator:
		if name == "next" || name == "__next__" {
			return &py.Method{Self: object, Function: builtins["next"]}
		}
	case *py.Stream:
		// Only a model's __iter__ gives one to a program that calls this. It stands for an iterator at any position.
		if name == "next" || name == "__next__" {
			return &Native{Name: name, Run: func(in *Interp, _ py.Args) py.Value { return object.Element(py.AtLeast(in.Derived(), 0)) }}
		}
	case *py.Descriptor:
		if name == "setter" {
			return &Native{Name: name, Run: func(_ *Interp, args py.Args) py.Value {
				return &py.Descriptor{Kind: py.PropertyKind, Getter: object.Getter, Setter: args.At(0)}
			}}
		}
		return nil
	case *py.List:
		for i, field := range object.Fields {
			if field == name {
				return in.ItemAt(object, i)
			}
		}
	}
	if name == "__class__" {
		return py.ClassOf(object)
	}
	return in.bindTo(py.ClassOf(object).Find(name), object, nil)
}

func (in *Interp) instanceAttr(instance *py.Instance, name string) py.Value {
	var plain py.Value
	if instance.Class.Intercepts && !in.frame.isLibrary {
		plain = in.catching("AttributeError", func() py.Value { return in.callSpecial(instance, "__getattribute__", py.Positional(name), nil) })
	} else {
		plain = in.plainAttr(instance, name)
	}
	if _, partial := plain.(*py.Choice); plain != nil && !partial {
		return plain
	}
	if !instance.Class.Has("__getattr__") {
		return plain
	}
	return in.OrElse(plain, func() py.Value { return in.callSpecial(instance, "__getattr__", py.Positional(name), nil) })
}

func (in *Interp) plainAttr(instance *py.Instance, name string) py.Value {
	own := instance.Attrs.Stored(name)
	if _, partial := own.(*py.Choice); own != nil && !partial {
		return own
	}
	inherited := in.member(instance.Class.MRO, name)
	switch {
	case inherited != nil:
		return in.OrElse(own, func() py.Value { return in.bindPartial(inherited, instance, instance.Class) })
	case name == "__class__":
		return instance.Class
	case name == "__dict__":
		return instance.Attrs
	}
	return own
}

// bindTo applies the descriptor protocol. Self is nil for a look-up on the class.
func (in *Interp) bindTo(attribute, self py.Value, class *py.Class) py.Value {
	switch a := attribute.(type) {
	case *py.Function:
		if self != nil {
			return in.method(self, a)
		}
	case *Native:
		if self != nil && a.Method {
			return in.method(self, a)
		}
	case *py.Descriptor:
		switch {
		case a.Kind == py.StaticKind:
			return a.Getter
		case a.Kind == py.ClassKind:
			return in.method(class, a.Getter)
		case self != nil:
			return in.Call(a.Getter, py.Positional(self))
		}
	case *py.Instance:
		if self != nil && a.Class.Overrides("__get__") {
			return in.CallMethod(a, "__get__", py.Positional(self, class))
		}
	case *py.Choice:
		return in.Map(a, func(attribute py.Value) py.Value { return in.bindTo(attribute, self, class) })
	}
	return attribute
}

// bindPartial is bindTo for an attribute that some paths may lack. The result lacks them too.
func (in *Interp) bindPartial(attribute, self py.Value, class *py.Class) py.Value {
	if _, partial := attribute.(*py.Choice); !partial {
		return in.bindTo(attribute, self, class)
	}
	return in.Either(in.Present(attribute), in.bindTo(attribute, self, class), nil)
}

func (in *Interp) method(self, function py.Value) *py.Method {
	return in.methodSlab.Copy(py.Method{Self: self, Function: function})
}

func (in *Interp) classAttr(class *py.Class, name string) py.Value {
	if found := in.member(class.MRO, name); found != nil {
		return in.bindPartial(found, nil, class)
	}
	if class.Module != nil && class.Module.IsModel && !strings.HasPrefix(name, "__") {
		return in.Library.External(class.Module.Name + "." + class.Name + "." + name)
	}
	switch name {
	case "__name__", "__qualname__":
		return class.Name
	case "__dict__":
		return class.Attrs
	case "__class__":
		return py.TypeClass
	case "__mro__":
		return in.classList(class.MRO)
	case "__subclasses__":
		return &Native{Name: name, Run: func(in *Interp, _ py.Args) py.Value { return in.classList(in.subclasses[class]) }}
	}
	return nil
}

func (in *Interp) classList(classes []*py.Class) *py.List {
	list := in.NewList(py.ListKind)
	for _, class := range classes {
		list.Add(guard.True, class)
	}
	return list
}

func (in *Interp) superAttr(s *py.Super, name string) py.Value {
	class, onClass := s.Self.(*py.Class)
	self := s.Self
	if onClass {
		self = nil
	} else if class = py.ClassOf(s.Self); class == nil {
		return nil
	}
	if at := slices.Index(class.MRO, s.After); at >= 0 {
		if found := in.member(class.MRO[at+1:], name); found != nil {
			return in.bindPartial(found, self, class)
		}
	}
	if name == "__getattr__" {
		return in.bindTo(py.ObjectClass.Find("__getattribute__"), self, class)
	}
	return nil
}

func (in *Interp) functionAttr(function *py.Function, name string) py.Value {
	if function.Attrs != nil {
		if value := function.Attrs.Stored(name); value != nil {
			return value
		}
	}
	switch name {
	case "__name__", "__qualname__":
		return function.Syntax.Name
	case "__call__":
		return function
	case "__get__":
		return &Native{Name: name, Run: func(_ *Interp, args py.Args) py.Value { return &py.Method{Self: args.At(0), Function: function} }}
	}
	return nil
}

// SetAttr is object.name = value.
func (in *Interp) SetAttr(object py.Value, name string, value py.Value) {
	switch object := object.(type) {
	case *py.Instance:
		if object.Class.Overrides("__setattr__") {
			in.callSpecial(object, "__setattr__", py.Positional(name, value), nil)
		} else {
			in.SetPlainAttr(object, name, value)
		}
	case *py.Symbol:
		in.setSymbolAttr(object, name, value)
	case *py.Choice:
		in.Each(object, func(object py.Value) { in.SetAttr(object, name, in.Narrow(value)) })
	case *py.Module:
		in.moduleAttr(object, name)
		in.Put(object.Globals, name, value)
	case *py.Class:
		if object.Module != nil {
			in.Put(object.Attrs, name, value)
		}
	case *py.Function:
		if object.Attrs == nil {
			object.Attrs = &py.Dict{Birth: py.Birth{Guard: guard.True}}
		}
		in.Put(object.Attrs, name, value)
	}
}

// SetPlainAttr is object.__setattr__(instance, name, value).
func (in *Interp) SetPlainAttr(instance *py.Instance, name string, value py.Value) {
	switch declared := instance.Class.Find(name).(type) {
	case *py.Descriptor:
		if declared.Setter != nil {
			in.Call(declared.Setter, py.Positional(instance, value))
			return
		}
	case *py.Instance:
		if declared.Class.Overrides("__set__") {
			in.CallMethod(declared, "__set__", py.Positional(instance, value))
			return
		}
	}
	switch replacement := in.Narrow(value); name {
	case "__class__":
		if class, ok := replacement.(*py.Class); ok {
			instance.Class = class
		}
	case "__dict__":
		if d := py.AsDict(replacement); d != nil {
			instance.Attrs = d
		}
	default:
		in.Put(instance.Attrs, name, value)
	}
}

func (in *Interp) deleteAttr(object py.Value, name string) {
	in.Each(object, func(object py.Value) {
		if instance, ok := object.(*py.Instance); ok {
			in.Put(instance.Attrs, name, nil)
		} else if symbol, ok := object.(*py.Symbol); ok {
			in.Library.SetAttr(symbol, name, py.None)
		}
	})
}
