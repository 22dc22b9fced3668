package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// maxDepth keeps the calls within the stack.
const maxDepth = 120

func (in *Interp) makeFunction(definition *syntax.Function) *py.Function {
	function := in.functionSlab.Copy(py.Function{Syntax: definition, Module: in.frame.module, Outer: &in.frame.Scope, Owner: in.frame.class})
	in.frame.enclosing = true
	if function.Owner == nil && in.frame.Function != nil {
		function.Owner = in.frame.Function.Owner
	}
	for i := range definition.Params {
		if param := &definition.Params[i]; param.Default != nil {
			if function.Defaults == nil {
				function.Defaults = in.valueSlab.Slice(len(definition.Params))
			}
			function.Defaults[i] = in.eval(param.Default)
		}
	}
	return function
}

// Call calls any value. It never returns nil.
func (in *Interp) Call(callee py.Value, args py.Args) py.Value {
	if in.Paths == guard.False {
		return py.None
	}
	if !in.descend() {
		return in.Unknown()
	}
	result := in.dispatch(callee, args)
	in.nesting--
	return result
}

// descend counts one level of Go's stack, unless there are too many. Objects can lead to each other without
// any frame between, and an overflow cannot be recovered from. The caller lowers nesting again.
func (in *Interp) descend() bool {
	if in.nesting >= 12*maxDepth {
		return false
	}
	in.nesting++
	return true
}

func (in *Interp) dispatch(callee py.Value, args py.Args) py.Value {
	in.Spend(1)
	var result py.Value
	switch callee := callee.(type) {
	case *py.Function:
		result = in.callFunction(callee, args)
	case *Native:
		result = callee.Run(in, args)
	case *py.Method:
		return in.Call(callee.Function, in.Prepend(callee.Self, args))
	case *py.Class:
		result = in.instantiate(callee, args)
	case *py.Instance:
		result = in.callInstance(callee, args)
	case *py.Symbol:
		result = in.callUnknown(callee, args)
	case *py.Descriptor:
		return in.Call(callee.Getter, args)
	case *Generator:
		result = in.wrapInContext(callee, args.At(0))
	case *py.Choice:
		result = in.Map(callee, func(callee py.Value) py.Value {
			if callee == py.None {
				return nil
			}
			return in.Call(callee, args)
		})
	}
	if result == nil {
		return in.Unknown()
	}
	return result
}

// Prepend adds a first argument.
func (in *Interp) Prepend(first py.Value, args py.Args) py.Args {
	all := in.valueSlab.Slice(1 + len(args.Positional))
	all[0] = first
	copy(all[1:], args.Positional)
	args.Positional = all
	return args
}

func (in *Interp) callInstance(instance *py.Instance, args py.Args) py.Value {
	return in.callSpecial(instance, "__call__", args, func() py.Value { return in.Call(in.invent(instance, "__call__"), args) })
}

// wrapInContext is a contextmanager's result used as a decorator.
func (in *Interp) wrapInContext(manager *Generator, function py.Value) py.Value {
	if !manager.isContext {
		return nil
	}

	return &Native{Name: "inner", Method: true, Run: func(in *Interp, args py.Args) (result py.Value) {
		in.With(manager, func(py.Value) { result = in.Call(function, args) })
		return result
	}}
}

// CallMethod is receiver.name(args).
func (in *Interp) CallMethod(receiver py.Value, name string, args py.Args) py.Value {
	switch object := receiver.(type) {
	case *py.Symbol:
		if object.Path == "" && (object.Attrs == nil || object.Attrs.Stored(name) == nil) {
			in.Spend(1)
			return in.callSymbolMethod(object, name, args)
		}
	case *py.Choice:
		if allSymbols(object) {
			if result := in.Library.CallMethod(object, name, args); result != nil {
				return result
			}
		}
		return in.Defined(in.Map(object, func(object py.Value) py.Value {
			if object == py.None {
				return nil
			}
			return in.CallMethod(object, name, args)
		}))
	}
	return in.Call(in.Attr(receiver, name), args)
}

func allSymbols(choice *py.Choice) bool {
	for _, alternative := range choice.Alternatives {
		if _, ok := alternative.Value.(*py.Symbol); !ok {
			return false
		}
	}
	return true
}

func (in *Interp) tooDeep(function *py.Function, args py.Args) bool {
	if in.frame.depth >= maxDepth {
		return true
	}
	if function.Module.IsModel {
		return false
	}
	running, undecided, path := 0, 0, in.Paths
	for f := in.frame; f != nil; f = f.below {
		if f.Function != nil && f.Function.Syntax == function.Syntax {
			if running++; f.Guard != path && in.Guards.Mentions(path, guard.Opaque) {
				undecided++
			}
			path = f.Guard
		}
	}
	// A walk over an unknown structure finds nothing new below its first level.
	return running >= in.Policy.Recursion || undecided >= in.Policy.UndecidedRecursion ||
		running > 0 && len(args.Positional) > 0 && !slices.ContainsFunc(args.Positional, isInformative)
}

func isInformative(value py.Value) bool {
	if choice, ok := value.(*py.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a py.Guarded) bool { return a.Value != py.None && isInformative(a.Value) })
	}
	symbol, unknown := value.(*py.Symbol)
	return !unknown || symbol.Class != nil || symbol.Foreign
}

// Consult must come before any look at the body of a function that is not being called.
func (in *Interp) Consult(function *py.Function) {
	if !function.Module.IsModel {
		in.Consulted[function.Syntax] = true
	}
}

func (in *Interp) callFunction(function *py.Function, args py.Args) py.Value {
	in.Consult(function)
	switch {
	case in.abandoning != nil && !function.Module.IsModel:
		return nil
	case !in.isWorthRunning(function, args):
		return in.skip(function, args, precision.Abandoned)
	case in.tooDeep(function, args):
		return in.skip(function, args, precision.TooDeep)
	case function.Syntax.Code().Damaged:
		return in.skip(function, args, precision.Damaged)
	}
	f := in.newFrame(function)
	if !f.isLibrary {
		in.Entered[function.Syntax] = true
		if in.frame.isLibrary && in.frame.Function != nil {
			in.CalledByLibrary[function.Syntax] = true
		}
	}
	in.bindArgs(function, args, f.Slots)
	if in.Watch != nil {
		in.watchParameters(function, f.Slots)
	}
	if function.Syntax.Code().IsGenerator {
		return &Generator{frame: f}
	}
	var result py.Value
	if f.isLibrary {
		result = in.runFrame(f)
	} else if outcome, finished := in.runCall(f, args); finished {
		result = outcome
	} else {
		result = in.skip(function, args, precision.Abandoned)
	}
	in.retire(f)
	return result
}

func (in *Interp) runFrame(f *frame) py.Value {
	outer, entry, raised := in.frame, in.Paths, in.Raised
	in.frame = f
	in.block(f.Function.Syntax.Code().Body)
	if in.Paths != guard.False {
		f.results = append(f.results, py.Guarded{Guard: in.Paths, Value: py.None})
	}
	in.frame = outer
	in.Resume(entry, raised)
	if len(f.results) == 1 {
		return f.results[0].Value
	}
	c := in.NewChooser()
	for _, result := range f.results {
		c.Add(result.Guard, result.Value)
	}
	return c.Total()
}

func (in *Interp) bindArgs(function *py.Function, args py.Args, slots []py.Value) {
	params := function.Syntax.Params
	rest := args.Positional
	var extra *py.Dict
	for i := range params {
		switch params[i].Kind {
		case syntax.Positional, syntax.PositionalOnly:
			if len(rest) > 0 {
				slots[i], rest = rest[0], rest[1:]
			}
		case syntax.StarArgs:
			list := in.EmptyList(py.TupleKind, len(rest))
			list.Sampled = args.Open && len(rest) > 0 && len(args.Keywords) == 0
			for _, value := range rest {
				list.Add(in.Present(value), value)
			}
			slots[i], rest = list, nil
		case syntax.StarKeywords:
			extra = in.DictSlab.Copy(py.Dict{Birth: in.Now(), Open: args.Open, Identity: args.Source})
			slots[i] = extra
		}
	}
	for _, keyword := range args.Keywords {
		if at := keywordSlot(params, keyword.Name); at >= 0 {
			slots[at] = keyword.Value
		} else if extra != nil {
			in.Put(extra, keyword.Name, keyword.Value)
		}
	}
	for i := range params {
		if _, mayBeAbsent := slots[i].(*py.Choice); mayBeAbsent || slots[i] == nil {
			slots[i] = in.OrElse(slots[i], func() py.Value { return in.fallback(function, i, args) })
		}
	}
}

// fallback is the value of a parameter that no argument is known to fill.
func (in *Interp) fallback(function *py.Function, index int, args py.Args) py.Value {
	switch value := function.Default(index); {
	case value != nil && !args.Open:
		return value
	case args.Source != nil && value != nil:
		name := function.Syntax.Params[index].Name
		return in.Either(in.Atom(guard.Opaque, heap.UnseenKey, name, args.Source), in.Item(args.Source, name), value)
	case args.Source != nil:
		return in.Item(args.Source, function.Syntax.Params[index].Name)
	}
	return in.Unknown()
}

func keywordSlot(params []syntax.Param, name string) int {
	for i := range params {
		if params[i].Name == name && (params[i].Kind == syntax.Positional || params[i].Kind == syntax.KeywordOnly) {
			return i
		}
	}
	return -1
}

// Native is a function written in Go.
type Native struct {
	Name string
	Run  func(in *Interp, args py.Args) py.Value
	// Method makes a class's instances pass themselves as the first argument.
	Method bool
}

// IsNative tells other packages that the value is a function.
func (*Native) IsNative() {}
