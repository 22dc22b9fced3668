package eval

import "gradvet/internal/guard"

// Any method can be defined on one branch only, be rebound, or be what an unknown decorator returned.
// So the interpreter never takes one for a plain function: it calls whatever the class holds.

// member returns what the first of the classes holds under a name. Later ones fill in the paths on which it has nothing.
func (in *Interp) member(classes []*Class, name string) Value {
	for i, class := range classes {
		found := class.Attrs.stored(name)
		if _, partial := found.(*Choice); partial {
			return in.OrElse(found, func() Value { return in.member(classes[i+1:], name) })
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Overrides reports whether a class has, on some path, a method that is not a builtin's.
func (c *Class) Overrides(name string) bool {
	found := c.find(name)
	_, builtin := found.(*Native)
	return found != nil && found != None && !builtin
}

// callSpecial calls a special method of an instance. The paths on which its class has none take the default, which may be nil.
func (in *Interp) callSpecial(instance *Instance, name string, args Args, byDefault func() Value) Value {
	method := in.member(instance.Class.MRO, name)
	var result Value
	present := in.present(method)
	in.Branch(present, func() { result = in.Call(in.bindTo(in.Narrow(method), instance, instance.Class), args) }, nil)
	if present == guard.True || byDefault == nil {
		return result
	}
	return in.OrElse(in.Either(present, result, nil), byDefault)
}

// overriding returns a value as an instance whose class overrides a special method, or nil.
func overriding(value Value, name string) *Instance {
	if instance, ok := value.(*Instance); ok && instance.Class.Overrides(name) {
		return instance
	}
	return nil
}

// callUnbound calls a method such as __new__, which gets the class as its first argument however it is declared.
func (in *Interp) callUnbound(method Value, args Args) Value {
	return in.Map(method, func(method Value) Value { return in.Call(method, args) })
}
