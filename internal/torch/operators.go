package torch

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/interp"
	"gradvet/internal/syntax"
	"gradvet/internal/torch/optable"
)

var unaryMethods = map[syntax.Operator]string{"-": "Tensor.__neg__", "~": "Tensor.__invert__", "+": "Tensor.clone"}

// operatorSpellings turns special methods back into what the user wrote.
var operatorSpellings = func() map[string]string {
	spellings := map[string]string{"__getitem__": "indexing", "__setitem__": "item assignment", "__neg__": "-", "__invert__": "~"}
	for op, stem := range interp.OperatorNames {
		spellings["__"+stem+"__"], spellings["__r"+stem+"__"], spellings["__i"+stem+"__"] = string(op), string(op), string(op)+"="
	}
	return spellings
}()

// tensorness says how likely a value is to be a tensor.
type tensorness uint8

const (
	notTensor tensorness = iota
	anything             // an unknown without facts
	mayCarryGraph
	surelyTensor
)

func (w *World) tensorness(v value) tensorness {
	switch v := v.(type) {
	case *interp.Symbol:
		switch t := tensorOf(v); {
		case t != nil && t.sure:
			return surelyTensor
		case t != nil && t.own().requires != guard.False && t.own().requires != w.unknownRequires:
			return mayCarryGraph
		case t != nil || v.Facts == nil && v.Class == nil && v.Path == "":
			return anything
		}
	case *interp.Choice:
		most := notTensor
		for _, alternative := range v.Alternatives {
			most = max(most, w.tensorness(alternative.Value))
		}
		return most
	}
	return notTensor
}

func isCollection(v value) bool {
	switch v.(type) {
	case *interp.List, *interp.Dict, *interp.Instance, string, *interp.Option, interp.NoneType:
		return true
	}
	return false
}

// Operate implements interp.Library.
func (w *World) Operate(op syntax.Operator, left, right value, inPlace bool) value {
	leftKind, rightKind := w.tensorness(left), w.tensorness(right)
	kind := max(leftKind, rightKind)
	if mask := w.compareBatch(op, left, right); mask != nil {
		return mask
	}
	if kind < mayCarryGraph || isCollection(left) || isCollection(right) {
		return nil
	}
	if right == nil {
		return w.applyNamed(unaryMethods[op], interp.Positional(left))
	}
	stem := interp.OperatorNames[op]
	_, byInteger := right.(int64)
	// What may as well be a count stays one that the interpreter can reason about.
	if kind == mayCarryGraph && (len(stem) == 2 || op == "%" || op == "//" || byInteger && (op == "+" || op == "-")) {
		return nil
	}
	// What was sliced like a tensor, and is then updated, is one.
	if t := tensorOf(left); inPlace && t != nil && t.isView && t.permuted {
		w.confirm(left.(*interp.Symbol), t)
		leftKind = surelyTensor
	}
	if inPlace && leftKind == surelyTensor {
		return w.operateInPlace(op, left, right)
	}
	if leftKind == notTensor {
		if forms := optable.Lookup("Tensor.__r" + stem + "__"); forms != nil {
			return w.unsureIf(kind, w.apply(forms, interp.Positional(right, left)))
		}
	}
	return w.unsureIf(kind, w.applyNamed("Tensor.__"+stem+"__", interp.Positional(left, right)))
}

// operateInPlace changes the tensors among the left operand's alternatives, and replaces the numbers.
func (w *World) operateInPlace(op syntax.Operator, left, right value) value {
	stem := interp.OperatorNames[op]
	isTensor := w.in.Where(left, func(v value) guard.Guard { return guard.Of(w.tensorness(v) == surelyTensor) })
	var changed, computed value
	w.in.Branch(isTensor, func() {
		if changed = w.applyNamed("Tensor.__i"+stem+"__", interp.Positional(w.in.Narrow(left), right)); changed == nil {
			changed = w.applyNamed("Tensor.__"+stem+"__", interp.Positional(left, right))
		}
	}, func() { computed = w.in.Operate(op, w.in.Narrow(left), right) })
	if symbol, ok := changed.(*interp.Symbol); ok {
		symbol.PerRank = symbol.PerRank || w.in.Derived(right).PerRank
	}
	return w.in.Narrow(w.in.Either(isTensor, changed, computed))
}

func (w *World) unsureIf(kind tensorness, result value) value {
	if t := tensorOf(result); t != nil && kind != surelyTensor {
		t.sure, result.(*interp.Symbol).Class = false, nil
	}
	return result
}

func (w *World) applyNamed(name string, call args) value {
	if forms := optable.Lookup(name); forms != nil {
		return w.apply(forms, call)
	}
	return nil
}

// indexing is what an index does to a tensor.
type indexing struct {
	// tensors are the index's parts that select by value; lists says that a Python list does.
	tensors []value
	lists   bool
	// unknown says that some part may be either a number or a tensor.
	unknown bool
	// tensorLike says that no list or dict would take the index.
	tensorLike bool
}

func (w *World) classify(index value) (kind indexing) {
	parts := []value{index}
	if tuple, ok := index.(*interp.List); ok && tuple.Kind == interp.TupleKind {
		parts, kind.tensorLike = nil, true
		for _, item := range w.in.Live(tuple) {
			parts = append(parts, item.Value)
		}
	}
	for _, part := range parts {
		switch likely := w.tensorness(part); {
		case likely == surelyTensor:
			kind.tensors, kind.tensorLike = append(kind.tensors, part), true
		case likely != notTensor:
			kind.unknown = true
		case interp.AsList(part) != nil || isStream(part):
			kind.lists = true
		}
	}
	return kind
}

func isStream(v value) bool {
	_, ok := v.(*interp.Stream)
	return ok
}

// Item implements interp.Library.
func (w *World) Item(object, index value) value {
	symbol, single := object.(*interp.Symbol)
	if single {
		switch facts := symbol.Facts.(type) {
		case shape:
			size := w.in.Part(symbol, index)
			if size.PerRank = false; isSlice(index) {
				size.Facts = facts
			} else {
				size.Class, size.NotEmpty = interp.Builtin("int"), true
			}
			return size
		case *opaqueModule:
			return w.submodule(facts, w.in.Part(symbol, index))
		}
	}
	kind := w.classify(index)
	if _, named := index.(string); w.tensorness(object) != surelyTensor && !kind.tensorLike || named {
		if !single || tensorOf(symbol) == nil || symbol.Holds(index) {
			return nil
		}
		return w.partOf(symbol, w.in.Part(symbol, index))
	}
	of := w.operands(object, false)
	switch {
	case len(of) == 0:
		return nil
	case len(kind.tensors) > 0 || kind.lists:
		return w.unsureIf(w.tensorness(object), w.gather(object, of, kind))
	case kind.unknown:
		result, _ := w.passOn(of, object)
		return w.unsureIf(w.tensorness(object), result)
	}
	result, t := w.view(of, object)
	t.permuted = t.permuted || kind.tensorLike || hasStep(index)
	return w.unsureIf(w.tensorness(object), result)
}

func isSlice(v value) bool {
	_, ok := v.(*interp.Slice)
	return ok
}

func hasStep(index value) bool {
	slice, ok := index.(*interp.Slice)
	return ok && slice.Step != interp.None
}

// gather is advanced indexing, which copies, and saves its indices.
func (w *World) gather(object value, of []operand, kind indexing) value {
	symbol, t := w.newTensor(append(slices.Clone(kind.tensors), object)...)
	t.inherit(of)
	n := &node{Operation: w.operation("indexing", "IndexBackward0"), frees: guard.True}
	w.connect(n, of, guard.True)
	w.produce(t.own(), n, w.requires(of))
	w.saveIndices(n, kind)
	return symbol
}

func (w *World) saveIndices(n *node, kind indexing) {
	for _, index := range kind.tensors {
		if n.live != guard.False {
			// A tensor without dimensions acts as a number, and one element of a vector is such.
			w.save(n, slices.DeleteFunc(w.operands(index, false), func(o operand) bool { return o.isView && !o.permuted }), guard.True, false)
		}
	}
}

// SetItem implements interp.Library.
func (w *World) SetItem(object, index, assigned value) bool {
	kind := w.classify(index)
	likely := w.tensorness(object)
	if _, named := index.(string); named || likely != surelyTensor && (!kind.tensorLike || likely == notTensor) {
		return false
	}
	if symbol, single := object.(*interp.Symbol); single && symbol.Facts == nil && w.tensorness(assigned) != surelyTensor {
		return false
	}
	targets, sources := w.operands(object, true), w.operands(assigned, false)
	n := &node{Operation: w.operation("item assignment", "CopySlices"), frees: guard.True}
	w.connect(n, targets, guard.True)
	w.connect(n, sources, guard.True)
	n.live = w.in.Simplify(w.guards.And(w.recording, w.guards.Or(w.requires(targets), w.requires(sources))))
	w.saveIndices(n, kind)
	w.traceWrite(targets, sources, n.Operation)
	w.mutate(targets, n.Operation, n)
	return true
}

// Join implements interp.Library.
func (w *World) Join(choice *interp.Choice) value {
	if w.tensorness(choice) < mayCarryGraph || slices.ContainsFunc(choice.Alternatives, func(a interp.Guarded) bool { return isCollection(a.Value) }) {
		return nil
	}
	recording := w.recording
	w.recording = guard.True
	joined, _ := w.view(w.operands(choice, false), choice)
	w.recording = recording
	return w.unsureIf(w.tensorness(choice), joined)
}
