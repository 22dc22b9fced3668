package eval

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// The builtins are shared by all runs, and never change after start-up.
var builtins = map[string]py.Value{}

// constructors make the values of the builtin classes.
var constructors = map[*py.Class]nativeFunc{}

type nativeFunc = func(in *Interp, args py.Args) py.Value

func defineClass(class *py.Class, construct nativeFunc, methods map[string]nativeFunc, bases ...*py.Class) {
	if construct != nil {
		constructors[class] = construct
	}
	if class.MRO = []*py.Class{class}; class != py.ObjectClass {
		class.Linearize(bases)
	}
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		class.Attrs.Add(py.Slot{Key: name, Value: &Native{Name: name, Run: methods[name], Method: name != "__new__"}})
	}
	builtins[class.Name] = class
}

func init() {
	defineClass(py.ObjectClass, nil, objectMethods())
	defineClass(py.NoneClass, func(*Interp, py.Args) py.Value { return py.None }, nil)
	defineClass(py.FunctionClass, nil, nil)
	defineClass(py.TypeClass, (*Interp).typeOf, nil)
	defineClass(py.IntClass, func(in *Interp, args py.Args) py.Value { return in.convert(args.At(0), py.IntClass) }, nil)
	defineClass(py.FloatClass, func(in *Interp, args py.Args) py.Value { return in.convert(args.At(0), py.FloatClass) }, nil)
	defineClass(py.BoolClass, func(in *Interp, args py.Args) py.Value { return in.Bool(in.Truth(args.At(0))) }, nil, py.IntClass)
	defineClass(py.StrClass, func(in *Interp, args py.Args) py.Value { return in.str(args.At(0)) }, stringMethods())
	defineClass(py.DictClass, (*Interp).makeDict, dictMethods())
	py.DictClass.Attrs.Add(py.Slot{Key: "fromkeys", Value: &Native{Name: "fromkeys", Run: (*Interp).fromKeys}})
	defineClass(py.SliceClass, makeSlice, nil)
	for kind, class := range map[py.SequenceKind]*py.Class{py.ListKind: py.ListClass, py.TupleKind: py.TupleClass, py.SetKind: py.SetClass} {
		defineClass(class, func(in *Interp, args py.Args) py.Value { return in.copyList(kind, args.At(0)) }, listMethods())
	}
	builtins["frozenset"] = py.SetClass
	for _, group := range []map[string]nativeFunc{generalBuiltins(), attributeBuiltins(), iterationBuiltins()} {
		for name, run := range group {
			builtins[name] = &Native{Name: name, Run: run}
		}
	}
	builtins["xrange"] = builtins["range"]
}

// Builtin returns a builtin class, or nil.
func Builtin(name string) *py.Class {
	class, _ := builtins[name].(*py.Class)
	return class
}

func objectMethods() map[string]nativeFunc {
	return map[string]nativeFunc{
		"__init__": func(*Interp, py.Args) py.Value { return py.None },
		"__dir__":  (*Interp).ownNames,
		"__new__": func(in *Interp, args py.Args) py.Value {
			if class, ok := args.At(0).(*py.Class); ok {
				return in.NewInstance(class)
			}
			return nil
		},
		"__setattr__": func(in *Interp, args py.Args) py.Value {
			self, isInstance := in.Narrow(args.At(0)).(*py.Instance)
			if name, named := in.Plain(args.At(1)).(string); isInstance && named {
				in.SetPlainAttr(self, name, args.At(2))
			} else if isInstance && args.At(1) != nil {
				in.Put(self.Attrs, args.At(1), args.At(2))
			}
			return py.None
		},
		"__getattribute__": func(in *Interp, args py.Args) py.Value {
			self, isInstance := in.Narrow(args.At(0)).(*py.Instance)
			name, named := in.Plain(args.At(1)).(string)
			if !isInstance || !named {
				return nil
			}
			found := in.plainAttr(self, name)
			in.Branch(in.Present(found), nil, func() { in.Throw("AttributeError") })
			return in.Narrow(found)
		},
	}
}

func generalBuiltins() map[string]nativeFunc {
	wrap := func(kind py.DescriptorKind) nativeFunc {
		return func(_ *Interp, args py.Args) py.Value {
			return &py.Descriptor{Kind: kind, Getter: args.Get(0, "fget"), Setter: args.Get(1, "fset")}
		}
	}
	halt := func(in *Interp, _ py.Args) py.Value { in.Halt(); return py.None }
	return map[string]nativeFunc{
		"print":        func(*Interp, py.Args) py.Value { return py.None },
		"len":          func(in *Interp, args py.Args) py.Value { return in.Length(args.At(0)) },
		"isinstance":   func(in *Interp, args py.Args) py.Value { return in.Bool(in.IsInstance(args.At(0), args.At(1))) },
		"issubclass":   (*Interp).isSubclass,
		"callable":     (*Interp).callable,
		"super":        (*Interp).super,
		"property":     wrap(py.PropertyKind),
		"staticmethod": wrap(py.StaticKind),
		"classmethod":  wrap(py.ClassKind),
		"min":          func(in *Interp, args py.Args) py.Value { return in.minOrMax("<", args) },
		"max":          func(in *Interp, args py.Args) py.Value { return in.minOrMax(">", args) },
		"sum":          (*Interp).sum,
		"any":          func(in *Interp, args py.Args) py.Value { return in.Bool(in.quantify(args.At(0), true)) },
		"all":          func(in *Interp, args py.Args) py.Value { return in.Bool(in.Guards.Not(in.quantify(args.At(0), false))) },
		"id":           func(_ *Interp, args py.Args) py.Value { return args.At(0) },
		"abs":          (*Interp).abs,
		"pow":          func(in *Interp, args py.Args) py.Value { return in.operate("**", args.At(0), args.At(1), false) },
		"round":        func(in *Interp, args py.Args) py.Value { return in.Derived(args.At(0)) },
		"eval":         (*Interp).evalText,
		"globals":      func(in *Interp, _ py.Args) py.Value { return in.namespace(in.frame.module) },
		"locals":       (*Interp).locals,
		"exit":         halt,
		"quit":         halt,
	}
}

func attributeBuiltins() map[string]nativeFunc {
	named := func(in *Interp, name py.Value, run func(name string) py.Value, unknown func(name py.Value) py.Value) py.Value {
		return in.Map(in.Expand(name), func(name py.Value) py.Value {
			if text, ok := in.Concrete(name).(string); ok {
				return run(text)
			}
			return unknown(name)
		})
	}
	return map[string]nativeFunc{
		"getattr": func(in *Interp, args py.Args) py.Value {
			in.noteLookUp(args.At(0), args.At(1))
			return named(in, args.At(1), func(name string) py.Value {
				if args.At(2) == nil {
					return in.Attr(args.At(0), name)
				}
				return in.OrElse(in.probeAttr(args.At(0), name), func() py.Value { return args.At(2) })
			}, func(name py.Value) py.Value { return in.attrByUnknownName(args.At(0), name) })
		},
		"hasattr": func(in *Interp, args py.Args) py.Value {
			return named(in, args.At(1), func(name string) py.Value {
				return in.Bool(in.Present(in.probeAttr(args.At(0), name)))
			}, func(name py.Value) py.Value { return in.Remember("hasattr", args.At(0), name) })
		},
		"setattr": func(in *Interp, args py.Args) py.Value {
			named(in, args.At(1), func(name string) py.Value { in.SetAttr(args.At(0), name, args.At(2)); return nil },
				func(name py.Value) py.Value {
					if instance, ok := in.Narrow(args.At(0)).(*py.Instance); ok {
						in.Put(instance.Attrs, name, args.At(2))
					}
					return nil
				})
			return py.None
		},
		"delattr": func(in *Interp, args py.Args) py.Value {
			named(in, args.At(1), func(name string) py.Value { in.deleteAttr(args.At(0), name); return nil }, func(py.Value) py.Value { return nil })
			return py.None
		},
		"vars": func(in *Interp, args py.Args) py.Value { return in.Attr(args.At(0), "__dict__") },
		"dir":  (*Interp).dir,
	}
}

func (in *Interp) noteLookUp(object, name py.Value) {
	if in.frame.isLibrary {
		return
	}
	if name, ok := name.(string); ok {
		in.lookedUpAt[name] = in.steps
	}
	for _, alternative := range in.Alternatives(object) {
		if instance, ok := alternative.Value.(*py.Instance); ok {
			instance.LookedUpAt = in.Tick()
		}
	}
}

func (in *Interp) attrByUnknownName(object, name py.Value) py.Value {
	if instance, ok := object.(*py.Instance); ok {
		if at := instance.Attrs.Find(in.KeyOf(name)); at >= 0 {
			return in.Narrow(instance.Attrs.Entries[at].Value)
		}
		in.invent(instance, "")
	}
	return in.Blame(in.Remember("getattr", object, name), precision.UnknownName, "")
}

func (in *Interp) typeOf(args py.Args) py.Value {
	if len(args.Positional) == 3 {
		name, _ := in.Plain(args.At(0)).(string)
		class := &py.Class{Name: name, Attrs: &py.Dict{Birth: in.Now()}, Module: in.frame.module}
		in.update(class.Attrs, args.At(2))
		var header py.Args
		in.spread(&header, args.At(1))
		in.derive(class, header)
		return class
	}
	return in.Map(args.At(0), func(value py.Value) py.Value {
		if class := py.ClassOf(value); class != nil {
			return class
		}
		return in.Remember("type", value, nil)
	})
}

func (in *Interp) isSubclass(args py.Args) py.Value {
	return in.Bool(in.Where(args.At(0), func(value py.Value) guard.Guard {
		return in.anyClass(args.At(1), func(base py.Value) guard.Guard {
			class, known := value.(*py.Class)
			if wanted, ok := base.(*py.Class); ok && known {
				return guard.Of(class.Is(wanted))
			}
			return in.Atom(guard.Opaque, "issubclass", value, base)
		})
	}))
}

func (in *Interp) callable(args py.Args) py.Value {
	return in.Bool(in.Where(args.At(0), func(value py.Value) guard.Guard {
		class := py.ClassOf(value)
		if class == nil {
			return in.Atom(guard.Opaque, "callable", value, nil)
		}
		return guard.Of(class == py.FunctionClass || class == py.TypeClass || class.Has("__call__"))
	}))
}

func (in *Interp) super(args py.Args) py.Value {
	class, _ := in.Plain(args.At(0)).(*py.Class)
	self := args.At(1)
	if f := &in.frame.Scope; f.Function != nil && (class == nil || self == nil) {
		for f.Function.Syntax.Class == nil && f.Function.Outer.Function != nil {
			f = f.Function.Outer
		}
		if class = f.Function.Owner; self == nil && len(f.Slots) > 0 {
			self = f.Slots[0]
		}
	}
	return in.Map(self, func(self py.Value) py.Value { return &py.Super{After: class, Self: self} })
}

// CallersParameters returns the arguments of the project's function that called into a model.
func (in *Interp) CallersParameters() py.Value {
	f := in.frame
	for f.isLibrary && f.below != nil {
		f = f.below
	}
	return in.parameters(f)
}

func (in *Interp) locals(py.Args) py.Value { return in.parameters(in.frame) }

func (in *Interp) parameters(f *frame) *py.Dict {
	d := in.NewDict()
	if f.Function != nil {
		for i, param := range f.Function.Syntax.Params {
			in.Put(d, param.Name, f.Slots[i])
		}
	}
	return d
}

// evalText follows eval() of a dotted name or a constant.
func (in *Interp) evalText(args py.Args) py.Value {
	text, ok := in.Plain(args.At(0)).(string)
	if !ok || in.frame.module == nil {
		return nil
	}
	if constant := py.ParseConstant(text); constant != nil {
		return constant
	}
	parts := strings.Split(text, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return !isIdentifier(part) }) {
		return nil
	}
	value := in.Get(in.parameters(in.frame), parts[0])
	if value == nil {
		value = in.globalOrBuiltin(in.frame.module, parts[0])
	}
	for _, part := range parts[1:] {
		value = in.Attr(value, part)
	}
	return value
}

// convert is int(value) or float(value).
func (in *Interp) convert(value py.Value, class *py.Class) py.Value {
	return in.Map(value, func(value py.Value) py.Value {
		if _, counts := value.(*py.Number); counts {
			return value
		}
		if text, ok := in.Concrete(value).(string); ok {
			value = py.ParseConstant(text)
		}
		number, known := py.ToFloat(value)
		switch symbol, unknown := value.(*py.Symbol); {
		case known && class == py.FloatClass:
			return number
		case known && math.Abs(number) < py.Unbounded:
			return int64(number)
		case unknown && symbol.Facts == nil && symbol.Class == nil:
			return symbol
		}
		result := in.Remember(class.Name, value, nil)
		result.Class = class
		in.Library.Converts(result, value)
		return result
	})
}

func (in *Interp) abs(args py.Args) py.Value {
	return in.Map(args.At(0), func(value py.Value) py.Value {
		if number, ok := py.ToFloat(value); ok {
			if number < 0 {
				return in.constantArithmetic("-", int64(0), value)
			}
			return value
		}
		return in.CallMethod(value, "abs", py.Args{})
	})
}

func makeSlice(_ *Interp, args py.Args) py.Value {
	parts := append(slices.Clone(args.Positional), py.None, py.None, py.None)
	if len(args.Positional) == 1 {
		return &py.Slice{Start: py.None, Stop: parts[0], Step: py.None}
	}
	return &py.Slice{Start: parts[0], Stop: parts[1], Step: parts[2]}
}

// Operate applies a binary operator.
func (in *Interp) Operate(op syntax.Operator, left, right py.Value) py.Value {
	return in.operate(op, left, right, false)
}
