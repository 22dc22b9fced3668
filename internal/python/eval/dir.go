package eval

import "gradvet/internal/python/py"

// dir is the builtin of that name.
func (in *Interp) dir(args py.Args) py.Value {
	if instance := overriding(in.Plain(args.At(0)), "__dir__"); instance != nil {
		return in.sorted(py.Positional(in.CallMethod(instance, "__dir__", py.Args{})))
	}
	return in.ownNames(args)
}

// ownNames lists the attributes of a module, a class or an instance of the project.
// The last two also have those of object and of libraries, so their list is a sample.
func (in *Interp) ownNames(args py.Args) py.Value {
	names := in.NewList(py.SetKind)
	add := func(attrs *py.Dict) {
		for e := range in.Entries(attrs) {
			in.Under(e.Guard, func() { in.Append(names, e.Key) })
		}
	}
	var class *py.Class
	switch object := in.Plain(args.At(0)).(type) {
	case *py.Module:
		if object.IsModel {
			return nil
		}
		in.names(object, map[*py.Module]bool{}, names)
		return names
	case *py.Instance:
		class = object.Class
		add(object.Attrs)
	case *py.Class:
		class = object
	default:
		return nil
	}
	for _, base := range class.MRO {
		if base.Module != nil && !base.Module.IsModel {
			add(base.Attrs)
		}
	}
	if len(names.Items) == 0 {
		return nil
	}
	names.Sampled = true
	return in.sorted(py.Positional(names))
}
