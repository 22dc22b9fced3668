package eval

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/syntax"
)

// The builtins are shared by all runs, and never change after start-up.
var (
	builtins = map[string]Value{}

	objectClass   = &Class{Name: "object", Attrs: &Dict{}}
	noneClass     = &Class{Name: "NoneType", Attrs: &Dict{}}
	typeClass     = &Class{Name: "type", Attrs: &Dict{}}
	functionClass = &Class{Name: "function", Attrs: &Dict{}}
	intClass      = &Class{Name: "int", Attrs: &Dict{}}
	boolClass     = &Class{Name: "bool", Attrs: &Dict{}}
	floatClass    = &Class{Name: "float", Attrs: &Dict{}}
	strClass      = &Class{Name: "str", Attrs: &Dict{}}
	listClass     = &Class{Name: "list", Attrs: &Dict{}}
	tupleClass    = &Class{Name: "tuple", Attrs: &Dict{}}
	setClass      = &Class{Name: "set", Attrs: &Dict{}}
	dictClass     = &Class{Name: "dict", Attrs: &Dict{}}
	sliceClass    = &Class{Name: "slice", Attrs: &Dict{}}
)

type nativeFunc = func(in *Interp, args Args) Value

func defineClass(class *Class, construct nativeFunc, methods map[string]nativeFunc, bases ...*Class) {
	class.construct = construct
	if class.MRO = []*Class{class}; class != objectClass {
		class.linearize(bases)
	}
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		class.Attrs.add(entry{name, &Native{Name: name, Run: methods[name], Method: name != "__new__"}})
	}
	builtins[class.Name] = class
}

func init() {
	defineClass(objectClass, nil, objectMethods())
	defineClass(noneClass, func(*Interp, Args) Value { return None }, nil)
	defineClass(functionClass, nil, nil)
	defineClass(typeClass, (*Interp).typeOf, nil)
	defineClass(intClass, func(in *Interp, args Args) Value { return in.convert(args.At(0), intClass) }, nil)
	defineClass(floatClass, func(in *Interp, args Args) Value { return in.convert(args.At(0), floatClass) }, nil)
	defineClass(boolClass, func(in *Interp, args Args) Value { return in.Bool(in.Truth(args.At(0))) }, nil, intClass)
	defineClass(strClass, func(in *Interp, args Args) Value { return in.str(args.At(0)) }, stringMethods())
	defineClass(dictClass, (*Interp).makeDict, dictMethods())
	defineClass(sliceClass, makeSlice, nil)
	for kind, class := range map[SequenceKind]*Class{ListKind: listClass, TupleKind: tupleClass, SetKind: setClass} {
		defineClass(class, func(in *Interp, args Args) Value { return in.copyList(kind, args.At(0)) }, listMethods())
	}
	builtins["frozenset"] = setClass
	for _, group := range []map[string]nativeFunc{generalBuiltins(), attributeBuiltins(), iterationBuiltins()} {
		for name, run := range group {
			builtins[name] = &Native{Name: name, Run: run}
		}
	}
	builtins["xrange"] = builtins["range"]
}

// Builtin returns a builtin class, or nil.
func Builtin(name string) *Class {
	class, _ := builtins[name].(*Class)
	return class
}

func objectMethods() map[string]nativeFunc {
	return map[string]nativeFunc{
		"__init__": func(*Interp, Args) Value { return None },
		"__new__": func(in *Interp, args Args) Value {
			if class, ok := args.At(0).(*Class); ok {
				return in.NewInstance(class)
			}
			return nil
		},
		"__setattr__": func(in *Interp, args Args) Value {
			self, isInstance := in.Narrow(args.At(0)).(*Instance)
			if name, named := in.Plain(args.At(1)).(string); isInstance && named {
				in.SetPlainAttr(self, name, args.At(2))
			} else if isInstance && args.At(1) != nil {
				in.Put(self.Attrs, args.At(1), args.At(2))
			}
			return None
		},
		"__getattribute__": func(in *Interp, args Args) Value {
			self, isInstance := in.Narrow(args.At(0)).(*Instance)
			name, named := in.Plain(args.At(1)).(string)
			if !isInstance || !named {
				return nil
			}
			found := in.plainAttr(self, name)
			in.Branch(in.present(found), nil, func() { in.Throw("AttributeError") })
			return in.Narrow(found)
		},
	}
}

func generalBuiltins() map[string]nativeFunc {
	wrap := func(kind descriptorKind) nativeFunc {
		return func(_ *Interp, args Args) Value {
			return &descriptor{kind: kind, get: args.Get(0, "fget"), setter: args.Get(1, "fset")}
		}
	}
	halt := func(in *Interp, _ Args) Value { in.Halt(); return None }
	return map[string]nativeFunc{
		"print":        func(*Interp, Args) Value { return None },
		"len":          func(in *Interp, args Args) Value { return in.Length(args.At(0)) },
		"isinstance":   func(in *Interp, args Args) Value { return in.Bool(in.IsInstance(args.At(0), args.At(1))) },
		"issubclass":   (*Interp).isSubclass,
		"callable":     (*Interp).callable,
		"super":        (*Interp).super,
		"property":     wrap(propertyKind),
		"staticmethod": wrap(staticKind),
		"classmethod":  wrap(classKind),
		"min":          func(in *Interp, args Args) Value { return in.extreme("<", args) },
		"max":          func(in *Interp, args Args) Value { return in.extreme(">", args) },
		"sum":          (*Interp).sum,
		"any":          func(in *Interp, args Args) Value { return in.Bool(in.quantify(args.At(0), true)) },
		"all":          func(in *Interp, args Args) Value { return in.Bool(in.Guards.Not(in.quantify(args.At(0), false))) },
		"id":           func(_ *Interp, args Args) Value { return args.At(0) },
		"abs":          (*Interp).abs,
		"pow":          func(in *Interp, args Args) Value { return in.operate("**", args.At(0), args.At(1), false) },
		"round":        func(in *Interp, args Args) Value { return in.Derived(args.At(0)) },
		"eval":         (*Interp).evalText,
		"globals":      func(in *Interp, _ Args) Value { return in.namespace(in.frame.module) },
		"locals":       (*Interp).locals,
		"exit":         halt,
		"quit":         halt,
	}
}

func attributeBuiltins() map[string]nativeFunc {
	named := func(in *Interp, name Value, run func(name string) Value, unknown func(name Value) Value) Value {
		return in.Map(in.expand(name), func(name Value) Value {
			if text, ok := in.Concrete(name).(string); ok {
				return run(text)
			}
			return unknown(name)
		})
	}
	return map[string]nativeFunc{
		"getattr": func(in *Interp, args Args) Value {
			return named(in, args.At(1), func(name string) Value {
				if args.At(2) == nil {
					return in.Attr(args.At(0), name)
				}
				return in.OrElse(in.probeAttr(args.At(0), name), func() Value { return args.At(2) })
			}, func(name Value) Value { return in.attrByUnknownName(args.At(0), name) })
		},
		"hasattr": func(in *Interp, args Args) Value {
			return named(in, args.At(1), func(name string) Value {
				return in.Bool(in.present(in.probeAttr(args.At(0), name)))
			}, func(name Value) Value { return in.remember("hasattr", args.At(0), name) })
		},
		"setattr": func(in *Interp, args Args) Value {
			named(in, args.At(1), func(name string) Value { in.SetAttr(args.At(0), name, args.At(2)); return nil },
				func(name Value) Value {
					if instance, ok := in.Narrow(args.At(0)).(*Instance); ok {
						in.Put(instance.Attrs, name, args.At(2))
					}
					return nil
				})
			return None
		},
		"delattr": func(in *Interp, args Args) Value {
			named(in, args.At(1), func(name string) Value { in.deleteAttr(args.At(0), name); return nil }, func(Value) Value { return nil })
			return None
		},
		"vars": func(in *Interp, args Args) Value { return in.Attr(args.At(0), "__dict__") },
		"dir": func(in *Interp, args Args) Value {
			module, ok := in.Plain(args.At(0)).(*Module)
			if !ok || module.IsModel {
				return nil
			}
			names := in.NewList(SetKind)
			in.names(module, map[*Module]bool{}, names)
			return names
		},
	}
}

func (in *Interp) attrByUnknownName(object, name Value) Value {
	if instance, ok := object.(*Instance); ok {
		if at := instance.Attrs.find(in.keyOf(name)); at >= 0 {
			return in.Narrow(instance.Attrs.entries[at].value)
		}
		in.invent(instance, "")
	}
	return in.blame(in.remember("getattr", object, name), precision.UnknownName, "")
}

func (in *Interp) typeOf(args Args) Value {
	if len(args.Positional) == 3 {
		name, _ := in.Plain(args.At(0)).(string)
		class := &Class{Name: name, Attrs: &Dict{born: in.now()}, Module: in.frame.module}
		in.update(class.Attrs, args.At(2))
		var header Args
		in.spread(&header, args.At(1))
		in.derive(class, header)
		return class
	}
	return in.Map(args.At(0), func(value Value) Value {
		if class := ClassOf(value); class != nil {
			return class
		}
		return in.remember("type", value, nil)
	})
}

func (in *Interp) isSubclass(args Args) Value {
	return in.Bool(in.Where(args.At(0), func(value Value) guard.Guard {
		return in.anyClass(args.At(1), func(base Value) guard.Guard {
			class, known := value.(*Class)
			if wanted, ok := base.(*Class); ok && known {
				return guard.Of(class.Is(wanted))
			}
			return in.atom(guard.Opaque, "issubclass", value, base)
		})
	}))
}

func (in *Interp) callable(args Args) Value {
	return in.Bool(in.Where(args.At(0), func(value Value) guard.Guard {
		class := ClassOf(value)
		if class == nil {
			return in.atom(guard.Opaque, "callable", value, nil)
		}
		return guard.Of(class == functionClass || class == typeClass || class.Has("__call__"))
	}))
}

func (in *Interp) super(args Args) Value {
	class, _ := in.Plain(args.At(0)).(*Class)
	self := args.At(1)
	if f := in.frame; f.function != nil && (class == nil || self == nil) {
		for f.function.Syntax.Class == nil && f.function.outer.function != nil {
			f = f.function.outer
		}
		if class = f.function.owner; self == nil && len(f.slots) > 0 {
			self = f.slots[0]
		}
	}
	return in.Map(self, func(self Value) Value { return &super{class, self} })
}

// CallersParameters returns the arguments of the project's function that called into a model.
func (in *Interp) CallersParameters() Value {
	f := in.frame
	for f.isLibrary && f.below != nil {
		f = f.below
	}
	return in.parameters(f)
}

func (in *Interp) locals(Args) Value { return in.parameters(in.frame) }

func (in *Interp) parameters(f *frame) *Dict {
	d := in.NewDict()
	if f.function != nil {
		for i, param := range f.function.Syntax.Params {
			in.Put(d, param.Name, f.slots[i])
		}
	}
	return d
}

// evalText follows eval() of a dotted name or a constant.
func (in *Interp) evalText(args Args) Value {
	text, ok := in.Plain(args.At(0)).(string)
	if !ok || in.frame.module == nil {
		return nil
	}
	if constant := ParseConstant(text); constant != nil {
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

// ParseConstant reads a Python number, bool or None; else it returns nil.
func ParseConstant(text string) Value {
	switch text = strings.TrimSpace(text); text {
	case "True", "False":
		return text == "True"
	case "None":
		return None
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) {
		return number
	}
	return nil
}

// convert is int(value) or float(value).
func (in *Interp) convert(value Value, class *Class) Value {
	return in.Map(value, func(value Value) Value {
		if _, counts := value.(*Number); counts {
			return value
		}
		if text, ok := in.Concrete(value).(string); ok {
			value = ParseConstant(text)
		}
		number, known := toFloat(value)
		switch symbol, unknown := value.(*Symbol); {
		case known && class == floatClass:
			return number
		case known && math.Abs(number) < unbounded:
			return int64(number)
		case unknown && symbol.Facts == nil && symbol.Class == nil:
			return symbol
		}
		result := in.remember(class.Name, value, nil)
		result.Class = class
		in.Library.Converts(result, value)
		return result
	})
}

func (in *Interp) abs(args Args) Value {
	return in.Map(args.At(0), func(value Value) Value {
		if number, ok := toFloat(value); ok {
			if number < 0 {
				return in.constantArithmetic("-", int64(0), value)
			}
			return value
		}
		return in.CallMethod(value, "abs", Args{})
	})
}

func makeSlice(_ *Interp, args Args) Value {
	parts := append(slices.Clone(args.Positional), None, None, None)
	if len(args.Positional) == 1 {
		return &Slice{None, parts[0], None}
	}
	return &Slice{parts[0], parts[1], parts[2]}
}

// Operate applies a binary operator.
func (in *Interp) Operate(op syntax.Operator, left, right Value) Value {
	return in.operate(op, left, right, false)
}
