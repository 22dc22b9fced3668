package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// maxDepth keeps the calls within the stack.
const maxDepth = 120

func (in *Interp) makeFunction(definition *syntax.Function) *Function {
	function := &Function{Syntax: definition, Module: in.frame.module, outer: in.frame, owner: in.frame.class}
	in.frame.enclosing = true
	if function.owner == nil && in.frame.function != nil {
		function.owner = in.frame.function.owner
	}
	for i, param := range definition.Params {
		if param.Default != nil {
			if function.defaults == nil {
				function.defaults = make([]Value, len(definition.Params))
			}
			function.defaults[i] = in.eval(param.Default)
		}
	}
	return function
}

// Default returns the default of a parameter, or nil.
func (f *Function) Default(index int) Value {
	if f.defaults == nil {
		return nil
	}
	return f.defaults[index]
}

// IsGenerator reports whether the function yields.
func (f *Function) IsGenerator() bool { return f.Syntax.Code().IsGenerator }

// Body returns the place of the function's body.
func (f *Function) Body() source.Span { return f.Syntax.BodyRange.In(f.Module.Syntax.File) }

// Underlying returns the function that calling a value runs, or nil, and how many of its parameters are already bound.
func Underlying(callee Value) (function *Function, bound int) {
	switch callee := callee.(type) {
	case *Function:
		return callee, 0
	case *Method:
		function, bound = Underlying(callee.Function)
		return function, bound + 1
	case *Class:
		return callee.Method("__init__"), 1
	}
	return nil, 0
}

// Call calls any value. It never returns nil.
func (in *Interp) Call(callee Value, args Args) Value {
	if in.path == guard.False {
		return None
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

func (in *Interp) dispatch(callee Value, args Args) Value {
	in.Spend(1)
	var result Value
	switch callee := callee.(type) {
	case *Function:
		result = in.callFunction(callee, args)
	case *Native:
		result = callee.Run(in, args)
	case *Method:
		return in.Call(callee.Function, in.Prepend(callee.Self, args))
	case *Class:
		result = in.instantiate(callee, args)
	case *Instance:
		result = in.callInstance(callee, args)
	case *Symbol:
		result = in.callUnknown(callee, args)
	case *descriptor:
		return in.Call(callee.get, args)
	case *Generator:
		result = in.wrapInContext(callee, args.At(0))
	case *Choice:
		result = in.Map(callee, func(callee Value) Value {
			if callee == None {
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
func (in *Interp) Prepend(first Value, args Args) Args {
	all := in.slabs.values.Slice(1 + len(args.Positional))
	all[0] = first
	copy(all[1:], args.Positional)
	args.Positional = all
	return args
}

func (in *Interp) callInstance(instance *Instance, args Args) Value {
	return in.callSpecial(instance, "__call__", args, func() Value { return in.Call(in.invent(instance, "__call__"), args) })
}

// wrapInContext is a contextmanager's result used as a decorator.
func (in *Interp) wrapInContext(manager *Generator, function Value) Value {
	if !manager.isContext {
		return nil
	}

	return &Native{Name: "inner", Method: true, Run: func(in *Interp, args Args) (result Value) {
		in.With(manager, func(Value) { result = in.Call(function, args) })
		return result
	}}
}

// CallMethod is receiver.name(args).
func (in *Interp) CallMethod(receiver Value, name string, args Args) Value {
	switch object := receiver.(type) {
	case *Symbol:
		if object.Path == "" && (object.attrs == nil || object.attrs.stored(name) == nil) {
			in.Spend(1)
			return in.callSymbolMethod(object, name, args)
		}
	case *Choice:
		if allSymbols(object) {
			if result := in.Library.CallMethod(object, name, args); result != nil {
				return result
			}
		}
		return in.defined(in.Map(object, func(object Value) Value {
			if object == None {
				return nil
			}
			return in.CallMethod(object, name, args)
		}))
	}
	return in.Call(in.Attr(receiver, name), args)
}

func allSymbols(choice *Choice) bool {
	for _, alternative := range choice.Alternatives {
		if _, ok := alternative.Value.(*Symbol); !ok {
			return false
		}
	}
	return true
}

func (in *Interp) tooDeep(function *Function, args Args) bool {
	if in.frame.depth >= maxDepth {
		return true
	}
	if function.Module.IsModel {
		return false
	}
	running, undecided, path := 0, 0, in.path
	for f := in.frame; f != nil; f = f.below {
		if f.function != nil && f.function.Syntax == function.Syntax {
			if running++; f.guard != path && in.Guards.Mentions(path, guard.Opaque) {
				undecided++
			}
			path = f.guard
		}
	}
	// A walk over an unknown structure finds nothing new below its first level.
	return running >= in.Policy.Recursion || undecided >= in.Policy.UndecidedRecursion ||
		running > 0 && len(args.Positional) > 0 && !slices.ContainsFunc(args.Positional, isInformative)
}

func isInformative(value Value) bool {
	if choice, ok := value.(*Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a Guarded) bool { return a.Value != None && isInformative(a.Value) })
	}
	symbol, unknown := value.(*Symbol)
	return !unknown || symbol.Class != nil || symbol.Foreign
}

// Consult must come before any look at the body of a function that is not being called.
func (in *Interp) Consult(function *Function) {
	if !function.Module.IsModel {
		in.Consulted[function.Syntax] = true
	}
}

func (in *Interp) callFunction(function *Function, args Args) Value {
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
		if in.frame.isLibrary && in.frame.function != nil {
			in.CalledByLibrary[function.Syntax] = true
		}
	}
	in.bindArgs(function, args, f.slots)
	if function.Syntax.Code().IsGenerator {
		return &Generator{frame: f}
	}
	var result Value
	if f.isLibrary {
		result = in.runFrame(f)
	} else if outcome, finished := in.runCall(f); finished {
		result = outcome
	} else {
		result = in.skip(function, args, precision.Abandoned)
	}
	in.retire(f)
	return result
}

func (in *Interp) runFrame(f *frame) Value {
	outer, entry, raised := in.frame, in.path, in.raised
	in.frame = f
	in.block(f.function.Syntax.Code().Body)
	if in.path != guard.False {
		f.results = append(f.results, Guarded{in.path, None})
	}
	in.frame = outer
	in.resume(entry, raised)
	if len(f.results) == 1 {
		return f.results[0].Value
	}
	c := chooser{in: in}
	for _, result := range f.results {
		c.add(result.Guard, result.Value)
	}
	return c.total()
}

func (in *Interp) bindArgs(function *Function, args Args, slots []Value) {
	params := function.Syntax.Params
	rest := args.Positional
	var extra *Dict
	for i, param := range params {
		switch param.Kind {
		case syntax.Positional, syntax.PositionalOnly:
			if len(rest) > 0 {
				slots[i], rest = rest[0], rest[1:]
			}
		case syntax.StarArgs:
			list := in.NewList(TupleKind)
			list.Sampled = args.Open && len(rest) > 0 && len(args.Keywords) == 0
			for _, value := range rest {
				list.Add(in.present(value), value)
			}
			slots[i], rest = list, nil
		case syntax.StarKeywords:
			extra = &Dict{born: in.now(), Open: args.Open, identity: args.source}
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
		if _, mayBeAbsent := slots[i].(*Choice); mayBeAbsent || slots[i] == nil {
			slots[i] = in.OrElse(slots[i], func() Value { return in.fallback(function, i, args) })
		}
	}
}

// fallback is the value of a parameter that no argument is known to fill.
func (in *Interp) fallback(function *Function, index int, args Args) Value {
	switch value := function.Default(index); {
	case value != nil && !args.Open:
		return value
	case args.source != nil && value != nil:
		name := function.Syntax.Params[index].Name
		return in.Either(in.atom(guard.Opaque, unseenKey, name, args.source), in.Item(args.source, name), value)
	case args.source != nil:
		return in.Item(args.source, function.Syntax.Params[index].Name)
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
