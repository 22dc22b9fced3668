package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func (in *Interp) execAssign(s *syntax.Assign) {
	if name, ok := s.Targets[0].(*syntax.Name); ok && s.Annotation != nil && in.frame.class != nil {
		in.declareField(in.frame.class, name, s)
	}
	if s.Value == nil {
		return
	}
	value := in.eval(s.Value)
	in.trace(s, in.withCause(value, s.Value))
	for _, target := range s.Targets {
		in.assign(target, value, s.Value)
	}
}

// withCause gives an unknown without a cause the expression that made it as one.
func (in *Interp) withCause(value py.Value, from syntax.Expr) py.Value {
	if s, unknown := value.(*py.Symbol); unknown && s.Loss == nil && s.Facts == nil && s.Path == "" && !in.frame.isLibrary {
		in.frame.node = from
		in.Blame(s, precision.Undetermined, "")
	}
	return value
}

func (in *Interp) slotOwner(name *syntax.Name) *py.Scope {
	f := &in.frame.Scope
	for range name.Depth {
		if f.Function == nil {
			break
		}
		f = f.Function.Outer
	}
	return f
}

func (in *Interp) bind(name *syntax.Name, value py.Value) {
	switch f := in.frame; {
	case name.Scope == syntax.Local:
		if scope := in.slotOwner(name); int(name.Slot) < len(scope.Slots) {
			scope.Slots[name.Slot] = in.Overwrite(scope.Birth, scope.Slots[name.Slot], value)
		}
	case name.Scope == syntax.InClass && f.class != nil:
		in.Put(f.class.Attrs, name.ID, value)
	default:
		if _, pending := f.module.Globals.Stored(name.ID).(*py.Lazy); pending && in.Paths != guard.True {
			in.global(f.module, name.ID)
		}
		in.Put(f.module.Globals, name.ID, value)
	}
}

// assign stores a value in a target. The expression that gave the value may be nil.
func (in *Interp) assign(target syntax.Expr, value py.Value, from syntax.Expr) {
	if in.Watch != nil {
		in.watched(target, value)
	}
	switch t := target.(type) {
	case *syntax.Name:
		if in.InPass != nil && t.Scope == syntax.Local && t.Depth == 0 && isComputed(from) {
			value = in.blurIfSampled(in.frame.Slots[t.Slot], value, in.frame.Birth)
		}
		in.bind(t, value)
		in.noteStore(value, site.Store{Holder: t, Value: from}, nil)
	case *syntax.Attribute:
		object := in.eval(t.Object)
		in.frame.node = in.frame.stmt
		if instance, ok := object.(*py.Instance); ok && in.InPass != nil && isComputed(from) {
			value = in.blurIfSampled(instance.Attrs.Stored(t.Name), value, instance.Attrs.Birth)
		}
		in.SetAttr(object, t.Name, value)
		in.noteStore(value, site.Store{Holder: t, Value: from}, object)
	case *syntax.Subscript:
		object, index := in.eval(t.Object), in.eval(t.Index)
		in.frame.node = in.frame.stmt
		in.setItem(object, index, value)
		in.noteStore(value, site.Store{Holder: t.Object, Value: from}, object)
	case *syntax.Sequence:
		in.assignSequence(t, value, from)
	}
}

func (in *Interp) assignSequence(target *syntax.Sequence, value py.Value, from syntax.Expr) {
	star := slices.IndexFunc(target.Items, isStarred)
	if star < 0 {
		sources, _ := from.(*syntax.Sequence)
		for i, part := range in.unpack(value, len(target.Items)) {
			in.assign(target.Items[i], part, itemExpr(sources, i, len(target.Items)))
		}
		return
	}
	after := len(target.Items) - star - 1
	rest := &py.Slice{Start: int64(star), Stop: int64(-after), Step: py.None}
	if after == 0 {
		rest.Stop = py.None
	}
	if _, unknown := value.(*py.Symbol); !unknown {
		value = in.ToList(value)
	}
	for i, item := range target.Items {
		switch {
		case i < star:
			in.assign(item, in.Item(value, int64(i)), nil)
		case i > star:
			in.assign(item, in.Item(value, int64(i-len(target.Items))), nil)
		default:
			in.assign(item.(*syntax.Starred).Value, in.copyList(py.ListKind, in.Item(value, rest)), nil)
		}
	}
}

func isStarred(e syntax.Expr) bool {
	_, starred := e.(*syntax.Starred)
	return starred
}

// itemExpr returns the expression of one item of a display of count items, or nil.
func itemExpr(display *syntax.Sequence, index, count int) syntax.Expr {
	if display == nil || len(display.Items) != count || slices.ContainsFunc(display.Items, isStarred) {
		return nil
	}
	return display.Items[index]
}

// countsDepth reports whether a change of a counter has its opposite at the other end of a block, so that skipped passes add nothing to it.
func (in *Interp) countsDepth(change *syntax.AugAssign) bool {
	function := in.frame.Function
	if function == nil || change.Op != "+" && change.Op != "-" {
		return false
	}
	undoes := func(node syntax.Node) bool {
		other, ok := node.(*syntax.AugAssign)
		return ok && other.Op != change.Op && (other.Op == "+" || other.Op == "-") && summary.Same(other.Target, change.Target)
	}
	return slices.ContainsFunc(in.otherEnd(function.Syntax), func(statement syntax.Stmt) bool { return syntax.Contains(statement, undoes) })
}

var otherEnds = map[string]string{"__enter__": "__exit__", "__exit__": "__enter__"}

// otherEnd gives the code that runs at the other end of the block which a function begins or ends, if it may be a context manager's.
func (in *Interp) otherEnd(function *syntax.Function) []syntax.Stmt {
	if summary.Of(function).Yields {
		return function.Code().Body
	}
	if name := otherEnds[function.Name]; name != "" && function.Class != nil {
		for _, statement := range function.Class.Body {
			if method, ok := statement.(*syntax.FunctionDef); ok && method.Target.ID == name {
				in.Consulted[method.Function] = true
				return method.Function.Code().Body
			}
		}
	}
	return nil
}

func (in *Interp) execAugAssign(s *syntax.AugAssign) {
	update := func(old py.Value, holder py.Birth) py.Value {
		operand := in.eval(s.Value)
		in.frame.node = s
		result := in.operate(s.Op, old, operand, true)
		if step, ok := operand.(int64); ok && in.countsSamples(holder) {
			if in.countsDepth(s) {
				return result
			}
			if step > 0 && s.Op == "+" {
				return in.increment(s, result, holder)
			}
		}
		return in.blurIfSampled(old, result, holder)
	}
	switch t := s.Target.(type) {
	case *syntax.Name:
		holder := in.frame.Birth
		if t.Scope != syntax.Local || t.Depth > 0 {
			holder = py.Birth{}
		}
		result := update(in.eval(t), holder)
		in.bind(t, result)
		in.noteStore(result, site.Store{Holder: t}, nil)
	case *syntax.Attribute:
		object := in.eval(t.Object)
		result := update(in.Attr(object, t.Name), py.BirthOf(object))
		in.SetAttr(object, t.Name, result)
		in.noteStore(result, site.Store{Holder: t}, object)
	case *syntax.Subscript:
		object, index := in.eval(t.Object), in.eval(t.Index)
		in.frame.node = s
		result := update(in.Item(object, index), py.BirthOf(object))
		in.setItem(object, index, result)
		in.noteStore(result, site.Store{Holder: t.Object}, object)
	}
}

func isComputed(e syntax.Expr) bool {
	_, literal := e.(*syntax.Constant)
	return e != nil && !literal
}

// increment raises a counter in a sampled loop. One that met its limit and has come round to the same value
// does so in the skipped passes too, so it stays exact.
func (in *Interp) increment(s *syntax.AugAssign, value py.Value, holder py.Birth) py.Value {
	count, isExact := value.(int64)
	previous := in.exactIncrements[s]
	isMet := func(limit *py.Number) bool { return limit.Base == nil && limit.Low <= count }
	if isExact && previous != nil && previous.Low == count && slices.ContainsFunc(in.ComparedWith(previous.Base), isMet) {
		value = in.ExactCount(value)
	} else {
		value = in.Incremented(value, holder)
	}
	if number, ok := value.(*py.Number); ok && isExact && number.Low == number.High {
		in.exactIncrements[s] = number
	} else {
		delete(in.exactIncrements, s)
	}
	return value
}

// blurIfSampled makes an integer unknown that a sampled loop changes, such as a width that it doubles: the passes that are skipped change it too.
func (in *Interp) blurIfSampled(old, value py.Value, holder py.Birth) py.Value {
	if _, isInteger := value.(int64); !isInteger || old == value || in.frame.isLibrary || !in.countsSamples(holder) {
		return value
	}
	if _, wasInteger := in.Plain(old).(int64); !wasInteger {
		return value
	}
	unknown := in.Lost(precision.Sampled, "")
	unknown.Class, unknown.NotEmpty = py.IntClass, value != int64(0)
	return unknown
}

// countsSamples reports whether a counter in the holder goes up with the passes of a sampled loop.
func (in *Interp) countsSamples(holder py.Birth) bool {
	if holder == in.frame.Birth && in.InPass != nil && !in.InPass.Sampled {
		return false
	}
	return in.OutlivesSample(holder)
}

func (in *Interp) delete(target syntax.Expr) {
	switch t := target.(type) {
	case *syntax.Name:
		in.bind(t, nil)
	case *syntax.Attribute:
		in.deleteAttr(in.eval(t.Object), t.Name)
	case *syntax.Subscript:
		in.deleteItem(in.eval(t.Object), in.eval(t.Index))
	case *syntax.Sequence:
		for _, item := range t.Items {
			in.delete(item)
		}
	}
}
