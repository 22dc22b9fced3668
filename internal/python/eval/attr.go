package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
)

// Attr is object.name. It never returns nil.
func (in *Interp) Attr(object Value, name string) Value {
	if !in.descend() {
		return in.Unknown()
	}
	value := in.attr(object, name)
	in.nesting--
	return value
}

func (in *Interp) attr(object Value, name string) Value {
	switch object := object.(type) {
	case *Choice:
		return in.defined(in.Map(object, func(object Value) Value {
			if object == None {
				return nil
			}
			return in.Attr(object, name)
		}))
	case *Symbol:
		return in.defined(in.symbolAttr(object, name))
	}
	found := in.lookupAttr(object, name)
	if _, partial := found.(*Choice); found != nil && !partial {
		return found
	}
	class := ClassOf(object)
	if !class.Open && in.Catches("AttributeError") {
		in.Branch(in.present(found), nil, func() { in.Throw("AttributeError") })
	}
	if found = in.Narrow(found); found != nil {
		return found
	}
	if instance, ok := object.(*Instance); ok {
		if standIn := in.Library.Lacks(instance, name); standIn != nil {
			return standIn
		}
		return in.invent(instance, name)
	}
	missing := in.remember(".", object, name)
	missing.NotNone = false
	return in.blame(missing, precision.NeverSet, name)
}

// invent returns an unknown for an attribute that code which was not followed must have set.
func (in *Interp) invent(instance *Instance, name string) *Symbol {
	if instance.invented[name] == nil {
		if instance.invented == nil {
			instance.invented = map[string]*Symbol{}
		}
		instance.invented[name] = in.lacking(instance, name)
		instance.invented[name].Name = name
	}
	return instance.invented[name]
}

// lacking returns an unknown for a missing attribute, with the cause for which the object is incomplete if there is one.
func (in *Interp) lacking(instance *Instance, name string) *Symbol {
	missing := in.Unknown()
	if missing.Loss = instance.Class.Loss; instance.Attrs.identity != nil && instance.Attrs.identity.Loss != nil {
		missing.Loss = instance.Attrs.identity.Loss
	}
	return in.blame(missing, precision.NeverSet, name)
}

// Incomplete reports whether the program has used attributes of the instance that the analysis does not know.
func (i *Instance) Incomplete() bool {
	return i.Class.Open || i.Attrs.Open || i.Attrs.symbolic || len(i.invented) > 0
}

// probeAttr is object.name, absent on the paths where the object lacks it.
func (in *Interp) probeAttr(object Value, name string) Value {
	c := chooser{in: in}
	for _, alternative := range in.Alternatives(object) {
		in.Under(alternative.Guard, func() { c.add(alternative.Guard, in.probeOne(alternative.Value, name)) })
	}
	return c.partial(in.path)
}

func (in *Interp) probeOne(object Value, name string) Value {
	perhaps := func() Value {
		return in.Either(in.atom(guard.Opaque, "hasattr", object, name), in.Attr(object, name), nil)
	}
	if symbol, ok := object.(*Symbol); ok {
		value := in.symbolAttr(symbol, name)
		if member, ok := value.(*Symbol); !ok || member.Parent != symbol || symbol.Path != "" || in.Library.Has(symbol, name) {
			return value
		}
		return perhaps()
	}
	found := in.catching("AttributeError", func() Value { return in.lookupAttr(object, name) })
	if instance, ok := object.(*Instance); ok && (instance.Class.Open || instance.Attrs.Open) {
		return in.OrElse(found, perhaps)
	}
	return found
}

// lookupAttr finds an attribute of anything but a Symbol or a Choice. The result may be absent.
func (in *Interp) lookupAttr(object Value, name string) Value {
	switch object := object.(type) {
	case *Instance:
		return in.instanceAttr(object, name)
	case *Module:
		return in.moduleAttr(object, name)
	case *Class:
		return in.classAttr(object, name)
	case *super:
		return in.superAttr(object, name)
	case *Function:
		return in.functionAttr(object, name)
	case *Method:
		switch name {
		case "__self__":
			return object.Self
		case "__func__":
			return object.Function
		}
		return in.lookupAttr(object.Function, name)
	case *iterator, *Generator:
		if name == "next" || name == "__next__" {
			return &Method{object, builtins["next"]}
		}
	case *descriptor:
		if name == "setter" {
			return &Native{Name: name, Run: func(_ *Interp, args Args) Value {
				return &descriptor{kind: propertyKind, get: object.get, setter: args.At(0)}
			}}
		}
		return nil
	case *List:
		for i, field := range object.Fields {
			if field == name {
				return in.itemAt(object, i)
			}
		}
	}
	if name == "__class__" {
		return ClassOf(object)
	}
	return in.bindTo(ClassOf(object).find(name), object, nil)
}

func (in *Interp) instanceAttr(instance *Instance, name string) Value {
	plain := in.plainAttr(instance, name)
	if _, partial := plain.(*Choice); plain != nil && !partial {
		return plain
	}
	if !instance.Class.Has("__getattr__") {
		return plain
	}
	return in.OrElse(plain, func() Value { return in.callSpecial(instance, "__getattr__", Positional(name), nil) })
}

func (in *Interp) plainAttr(instance *Instance, name string) Value {
	own := instance.Attrs.stored(name)
	if _, partial := own.(*Choice); own != nil && !partial {
		return own
	}
	inherited := in.member(instance.Class.MRO, name)
	switch {
	case inherited != nil:
		return in.OrElse(own, func() Value { return in.bindPartial(inherited, instance, instance.Class) })
	case name == "__class__":
		return instance.Class
	case name == "__dict__":
		return instance.Attrs
	}
	return own
}

// bindTo applies the descriptor protocol. Self is nil for a look-up on the class.
func (in *Interp) bindTo(attribute, self Value, class *Class) Value {
	switch a := attribute.(type) {
	case *Function:
		if self != nil {
			return in.method(self, a)
		}
	case *Native:
		if self != nil && a.Method {
			return in.method(self, a)
		}
	case *descriptor:
		switch {
		case a.kind == staticKind:
			return a.get
		case a.kind == classKind:
			return &Method{class, a.get}
		case self != nil:
			return in.Call(a.get, Positional(self))
		}
	case *Instance:
		if self != nil && a.Class.Overrides("__get__") {
			return in.CallMethod(a, "__get__", Positional(self, class))
		}
	case *Choice:
		return in.Map(a, func(attribute Value) Value { return in.bindTo(attribute, self, class) })
	}
	return attribute
}

// bindPartial is bindTo for an attribute that some paths may lack. The result lacks them too.
func (in *Interp) bindPartial(attribute, self Value, class *Class) Value {
	if _, partial := attribute.(*Choice); !partial {
		return in.bindTo(attribute, self, class)
	}
	return in.Either(in.present(attribute), in.bindTo(attribute, self, class), nil)
}

func (in *Interp) method(self, function Value) *Method {
	method := in.slabs.methods.New()
	*method = Method{self, function}
	return method
}

func (in *Interp) classAttr(class *Class, name string) Value {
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
		return typeClass
	case "__mro__":
		return in.classList(class.MRO)
	case "__subclasses__":
		return &Native{Name: name, Run: func(in *Interp, _ Args) Value { return in.classList(in.subclasses[class]) }}
	}
	return nil
}

func (in *Interp) classList(classes []*Class) *List {
	list := in.NewList(ListKind)
	for _, class := range classes {
		list.Add(guard.True, class)
	}
	return list
}

func (in *Interp) superAttr(s *super, name string) Value {
	class, onClass := s.self.(*Class)
	self := s.self
	if onClass {
		self = nil
	} else if class = ClassOf(s.self); class == nil {
		return nil
	}
	if at := slices.Index(class.MRO, s.after); at >= 0 {
		if found := in.member(class.MRO[at+1:], name); found != nil {
			return in.bindPartial(found, self, class)
		}
	}
	if name == "__getattr__" {
		return in.bindTo(objectClass.find("__getattribute__"), self, class)
	}
	return nil
}

func (in *Interp) functionAttr(function *Function, name string) Value {
	if function.attrs != nil {
		if value := function.attrs.stored(name); value != nil {
			return value
		}
	}
	switch name {
	case "__name__", "__qualname__":
		return function.Syntax.Name
	case "__call__":
		return function
	case "__get__":
		return &Native{Name: name, Run: func(_ *Interp, args Args) Value { return &Method{args.At(0), function} }}
	}
	return nil
}

// SetAttr is object.name = value.
func (in *Interp) SetAttr(object Value, name string, value Value) {
	switch object := object.(type) {
	case *Instance:
		if object.Class.Overrides("__setattr__") {
			in.callSpecial(object, "__setattr__", Positional(name, value), nil)
		} else {
			in.SetPlainAttr(object, name, value)
		}
	case *Symbol:
		in.setSymbolAttr(object, name, value)
	case *Choice:
		in.Each(object, func(object Value) { in.SetAttr(object, name, in.Narrow(value)) })
	case *Module:
		in.moduleAttr(object, name)
		in.Put(object.Globals, name, value)
	case *Class:
		if object.Module != nil {
			in.Put(object.Attrs, name, value)
		}
	case *Function:
		if object.attrs == nil {
			object.attrs = &Dict{born: birth{guard: guard.True}}
		}
		in.Put(object.attrs, name, value)
	}
}

// SetPlainAttr is object.__setattr__(instance, name, value).
func (in *Interp) SetPlainAttr(instance *Instance, name string, value Value) {
	switch declared := instance.Class.find(name).(type) {
	case *descriptor:
		if declared.setter != nil {
			in.Call(declared.setter, Positional(instance, value))
			return
		}
	case *Instance:
		if declared.Class.Overrides("__set__") {
			in.CallMethod(declared, "__set__", Positional(instance, value))
			return
		}
	}
	switch replacement := in.Narrow(value); name {
	case "__class__":
		if class, ok := replacement.(*Class); ok {
			instance.Class = class
		}
	case "__dict__":
		if d := AsDict(replacement); d != nil {
			instance.Attrs = d
		}
	default:
		in.Put(instance.Attrs, name, value)
	}
}

func (in *Interp) deleteAttr(object Value, name string) {
	in.Each(object, func(object Value) {
		if instance, ok := object.(*Instance); ok {
			in.Put(instance.Attrs, name, nil)
		} else if symbol, ok := object.(*Symbol); ok {
			in.Library.SetAttr(symbol, name, None)
		}
	})
}
