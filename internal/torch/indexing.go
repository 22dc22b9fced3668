package torch

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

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
	if tuple, ok := index.(*eval.List); ok && tuple.Kind == eval.TupleKind {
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
		case eval.AsList(part) != nil || isStream(part):
			kind.lists = true
		}
	}
	return kind
}

func isStream(v value) bool {
	_, ok := v.(*eval.Stream)
	return ok
}

// Item implements eval.Library.
func (w *World) Item(object, index value) value {
	symbol, single := object.(*eval.Symbol)
	if single {
		switch facts := symbol.Facts.(type) {
		case shape:
			size := w.in.Part(symbol, index)
			if size.PerRank = false; isSlice(index) {
				size.Facts = facts
			} else {
				size.Class, size.NotEmpty = eval.Builtin("int"), true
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
	_, ok := v.(*eval.Slice)
	return ok
}

func hasStep(index value) bool {
	slice, ok := index.(*eval.Slice)
	return ok && slice.Step != eval.None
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

// SetItem implements eval.Library.
func (w *World) SetItem(object, index, assigned value) bool {
	kind := w.classify(index)
	likely := w.tensorness(object)
	if _, named := index.(string); named || likely != surelyTensor && (!kind.tensorLike || likely == notTensor) {
		return false
	}
	if symbol, single := object.(*eval.Symbol); single && symbol.Facts == nil && w.tensorness(assigned) != surelyTensor {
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
