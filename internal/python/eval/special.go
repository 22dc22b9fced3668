package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Any method can be defined on one branch only, be rebound, or be what an unknown decorator returned.
// So the interpreter never takes one for a plain function: it calls whatever the class holds.

// member returns what the first of the classes holds under a name. Later ones fill in the paths on which it has nothing.
func (in *Interp) member(classes []*py.Class, name string) py.Value {
	for i, class := range classes {
		found := class.Attrs.Stored(name)
		if _, partial := found.(*py.Choice); partial {
			return in.OrElse(found, func() py.Value { return in.member(classes[i+1:], name) })
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// callSpecial calls a special method of an instance. The paths on which its class has none take the default, which may be nil.
func (in *Interp) callSpecial(instance *py.Instance, name string, args py.Args, byDefault func() py.Value) py.Value {
	method := in.member(instance.Class.MRO, name)
	var result py.Value
	present := in.Present(method)
	in.Branch(present, func() { result = in.Call(in.bindTo(in.Narrow(method), instance, instance.Class), args) }, nil)
	if present == guard.True || byDefault == nil {
		return result
	}
	return in.OrElse(in.Either(present, result, nil), byDefault)
}

// overriding returns a value as an instance whose class overrides a special method, or nil.
func overriding(value py.Value, name string) *py.Instance {
	if instance, ok := value.(*py.Instance); ok && instance.Class.Overrides(name) {
		return instance
	}
	return nil
}

// callUnbound calls a method such as __new__, which gets the class as its first argument however it is declared.
func (in *Interp) callUnbound(method py.Value, args py.Args) py.Value {
	return in.Map(method, func(method py.Value) py.Value { return in.Call(method, args) })
}
