package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// eval never returns nil.
func (in *Interp) eval(e syntax.Expr) py.Value {
	value := in.evalPartial(e)
	if value == nil {
		value = in.Unknown()
	}
	if in.Watch != nil {
		in.watched(e, value)
	}
	return value
}

func (in *Interp) evalPartial(e syntax.Expr) py.Value {
	f := in.frame
	switch e := e.(type) {
	case *syntax.Name:
		return in.load(e)
	case *syntax.Constant:
		if e.Value == nil {
			return py.None
		}
		return e.Value
	case *syntax.Attribute:
		object := in.eval(e.Object)
		f.node = e
		return in.Attr(object, e.Name)
	case *syntax.Call:
		return in.evalCall(e)
	case *syntax.Subscript:
		object, index := in.eval(e.Object), in.eval(e.Index)
		f.node = e
		return in.Item(object, index)
	case *syntax.Binary:
		left, right := in.eval(e.Left), in.eval(e.Right)
		f.node = e
		return in.operate(e.Op, left, right, false)
	case *syntax.Unary:
		if e.Op == "not" {
			return in.Bool(in.test(e))
		}
		operand := in.eval(e.Operand)
		f.node = e
		return in.unary(e.Op, operand)
	case *syntax.Compare:
		return in.evalCompare(e)
	case *syntax.Logical:
		return in.evalLogical(e)
	case *syntax.Conditional:
		var yes, no py.Value
		condition := in.test(e.Test)
		in.Branch(condition, func() { yes = in.eval(e.Then) }, func() { no = in.eval(e.Else) })
		return in.Narrow(in.Either(condition, yes, no))
	case *syntax.Sequence:
		return in.evalSequence(e)
	case *syntax.Mapping:
		return in.evalMapping(e)
	case *syntax.Slice:
		return &py.Slice{Start: in.evalOrNone(e.Low), Stop: in.evalOrNone(e.High), Step: in.evalOrNone(e.Step)}
	case *syntax.Comprehension:
		return in.comprehend(e)
	case *syntax.Format:
		parts := in.valueSlab.Slice(len(e.Parts))
		for i, part := range e.Parts {
			parts[i] = in.eval(part)
		}
		return in.concatenate(parts)
	case *syntax.Formatted:
		return in.Derived(in.eval(e.Value))
	case *syntax.Lambda:
		return in.makeFunction(e.Function)
	case *syntax.Walrus:
		value := in.eval(e.Value)
		in.assign(e.Target, value, e.Value)
		return value
	case *syntax.Yield:
		return in.evalYield(e)
	}
	return nil
}

func (in *Interp) evalOrNone(e syntax.Expr) py.Value {
	if e == nil {
		return py.None
	}
	return in.eval(e)
}

func (in *Interp) watched(e syntax.Expr, value py.Value) {
	extent := e.Extent()
	switch e := e.(type) {
	case *syntax.Name:
	case *syntax.Attribute:
		extent.Start = extent.End - int32(len(e.Name))
	default:
		return
	}
	if w := in.Watch; in.frame.module.Syntax.File == w.File {
		w.Seen(extent.In(w.File), value)
	}
}

func (in *Interp) watchParameters(function *py.Function, slots []py.Value) {
	w := in.Watch
	for i, param := range function.Syntax.Params {
		if function.Module.Syntax.File == w.File && param.Kind < syntax.StarArgs && slots[i] != nil {
			w.Seen(source.Span{File: w.File, Start: int(param.Start), End: int(param.Start) + len(param.Name)}, slots[i])
		}
	}
}

func (in *Interp) load(name *syntax.Name) py.Value {
	f := in.frame
	if name.Scope == syntax.Local {
		if scope := in.slotOwner(name); int(name.Slot) < len(scope.Slots) && scope.Slots[name.Slot] != nil {
			return in.bound(scope.Slots[name.Slot])
		}
		in.Throw("UnboundLocalError", "NameError")
		return nil
	}
	if name.Scope == syntax.InClass && f.class != nil {
		if value := in.Get(f.class.Attrs, name.ID); value != nil {
			return value
		}
	}
	switch own := f.module.Globals.Stored(name.ID); own.(type) {
	case nil, *py.Lazy:
	case *py.Choice:
		if builtins[name.ID] == nil && len(f.module.Stars) == 0 {
			return in.bound(own)
		}
	default:
		return own
	}
	return in.globalOrBuiltin(f.module, name.ID)
}

// bound reads a variable. Under a setting that leaves it unbound the program stops here, so that setting is ruled out.
func (in *Interp) bound(value py.Value) py.Value {
	choice, ok := value.(*py.Choice)
	if ok && !in.frame.isLibrary && len(in.tries) == 0 && in.Guards.Mentions(choice.Alternatives[0].Guard, guard.Change) {
		if unbound := in.Guards.Not(in.Present(value)); unbound != guard.False && in.Guards.Shipped(unbound) == guard.False {
			in.refuse(in.Guards.And(in.Paths, unbound))
		}
	}
	return in.Narrow(value)
}

// test evaluates an expression for its truth.
func (in *Interp) test(e syntax.Expr) guard.Guard {
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == "not" {
			return in.Guards.Not(in.test(e.Operand))
		}
	case *syntax.Logical:
		left, right := in.test(e.Left), guard.False
		if e.Op == "and" {
			in.Under(left, func() { right = in.test(e.Right) })
			return in.Guards.And(left, right)
		}
		in.Branch(left, nil, func() { right = in.test(e.Right) })
		return in.Guards.Or(left, right)
	}
	value := in.eval(e)
	in.frame.node = e
	return in.noteTest(in.bounded(in.Truth(value)))
}

// noteTest lets findings quote the running expression, which is true under the condition.
func (in *Interp) noteTest(condition guard.Guard) guard.Guard {
	if condition > guard.True && !in.frame.isLibrary {
		in.Guards.NoteTest(in.testedAt(), condition)
	}
	return condition
}

// bounded replaces a condition that hangs on many opaque tests by a single one. No finding could rest on it.
func (in *Interp) bounded(condition guard.Guard) guard.Guard {
	maxGuesses := in.Policy.Guesses
	if in.Guards.Guesses(condition) > maxGuesses {
		condition = in.Simplify(condition)
	}
	if in.Guards.Guesses(condition) <= maxGuesses {
		return condition
	}
	key := heap.TestKey{Question: "vague", Subject: condition, Other: nil}
	if in.Tests[key] == guard.False {
		in.Tests[key] = in.Guards.New(guard.Atom{Kind: guard.Opaque, At: in.testedAt(), Vague: true})
	}
	return in.Tests[key]
}

func (in *Interp) evalLogical(e *syntax.Logical) py.Value {
	left := in.eval(e.Left)
	in.frame.node = e.Left
	decides := in.noteTest(in.Truth(left))
	if e.Op == "and" {
		decides = in.Guards.Not(decides)
	}
	var right py.Value
	in.Branch(decides, nil, func() { right = in.eval(e.Right) })
	return in.Narrow(in.Either(decides, left, right))
}

func (in *Interp) evalCompare(e *syntax.Compare) py.Value {
	left := in.eval(e.Operands[0])
	all := guard.True
	for i, op := range e.Ops {
		right := in.eval(e.Operands[i+1])
		in.frame.node = e
		if len(e.Ops) == 1 && (isOrdering(op) || op == "==" || op == "!=") {
			if elementwise := in.Library.Operate(op, left, right, false); elementwise != nil {
				return elementwise
			}
		}
		all, left = in.Guards.And(all, in.Compare(op, left, right)), right
	}
	return in.Bool(in.noteTest(all))
}

func (in *Interp) evalSequence(e *syntax.Sequence) py.Value {
	list := in.EmptyList(py.ListKind, len(e.Items))
	switch e.Kind {
	case syntax.Tuple:
		list.Kind = py.TupleKind
	case syntax.Set:
		list.Kind = py.SetKind
	}
	for _, item := range e.Items {
		if starred, ok := item.(*syntax.Starred); ok {
			in.extend(list, in.eval(starred.Value))
		} else {
			list.Add(guard.True, in.eval(item))
		}
	}
	return list
}

func (in *Interp) evalMapping(e *syntax.Mapping) py.Value {
	d := in.NewDict()
	for i, key := range e.Keys {
		if key == nil {
			in.update(d, in.eval(e.Values[i]))
		} else {
			index, value := in.eval(key), in.eval(e.Values[i])
			in.frame.node = e
			in.setItem(d, index, value)
		}
	}
	return d
}

func (in *Interp) evalCall(e *syntax.Call) py.Value {
	f := in.frame
	attribute, isMethod := e.Callee.(*syntax.Attribute)
	if !isMethod {
		callee := in.eval(e.Callee)
		args := in.evalArgs(e.Args)
		f.node = e
		return in.Call(callee, args)
	}
	receiver := in.eval(attribute.Object)
	args := in.evalArgs(e.Args)
	f.node = e
	result := in.CallMethod(receiver, attribute.Name, args)
	if list := py.AsList(receiver); list != nil && len(e.Args) > 0 && len(args.Positional) > 0 {
		store := site.Store{Holder: attribute.Object, Value: e.Args[len(e.Args)-1].Value, Appended: true}
		in.noteStore(args.Positional[len(args.Positional)-1], store, list)
	} else if d := py.AsDict(receiver); d != nil && (attribute.Name == "setdefault" || attribute.Name == "update") {
		for _, stored := range args.Values() {
			in.noteStore(stored, site.Store{Holder: attribute.Object}, d)
		}
	}
	return result
}

func (in *Interp) evalArgs(list []syntax.Arg) py.Args {
	var args py.Args
	if len(list) > 0 && list[0].Keyword == "" {
		args.Positional = in.valueSlab.Slice(len(list))[:0]
	}
	for _, arg := range list {
		switch value := in.eval(arg.Value); {
		case arg.Stars == 1:
			in.spread(&args, value)
		case arg.Stars == 2:
			in.spreadKeywords(&args, value)
		case arg.Keyword != "":
			args.Keywords = in.keywordSlab.Append(args.Keywords, py.Keyword{Name: arg.Keyword, Value: value})
		default:
			args.Positional = append(args.Positional, value)
		}
	}
	return args
}

func (in *Interp) spread(args *py.Args, iterable py.Value) {
	list := in.ToList(iterable)
	args.Open = args.Open || list.Sampled
	for _, item := range in.Live(list) {
		args.Positional = in.valueSlab.Append(args.Positional, in.Either(item.Guard, item.Value, nil))
	}
}

func (in *Interp) spreadKeywords(args *py.Args, mapping py.Value) {
	d := py.AsDict(mapping)
	if d == nil {
		d = in.NewDict()
		in.update(d, mapping)
	}
	if args.Open = args.Open || d.Open || d.Symbolic; d.Open {
		args.Source = d.Identity
	}
	for e := range in.Entries(d) {
		if name, ok := e.Key.(string); ok {
			args.Keywords = in.keywordSlab.Append(args.Keywords, py.Keyword{Name: name, Value: in.Either(e.Guard, e.Value, nil)})
		}
	}
}
