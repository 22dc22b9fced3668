package ops

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// indexing is what an index does to a tensor.
type indexing struct {
	// tensors are the index's parts that select by value; lists says that a Python list does.
	tensors []py.Value
	lists   bool
	// unknown says that some part may be either a number or a tensor.
	unknown bool
	// tensorLike says that no list or dict would take the index.
	tensorLike bool
}

func (dp *Dispatcher) classify(index py.Value) (kind indexing) {
	parts := []py.Value{index}
	if tuple, ok := index.(*py.List); ok && tuple.Kind == py.TupleKind {
		parts, kind.tensorLike = nil, true
		for _, item := range dp.In.Live(tuple) {
			parts = append(parts, item.Value)
		}
	}
	for _, part := range parts {
		switch likely := dp.tensors.KindOf(part); {
		case likely == tensor.SurelyTensor:
			kind.tensors, kind.tensorLike = append(kind.tensors, part), true
		case likely != tensor.NotTensor:
			kind.unknown = true
		case py.AsList(part) != nil || isStream(part):
			kind.lists = true
		case mayBeSequence(part):
			kind.unknown = true
		}
	}
	return kind
}

// mayBeSequence reports whether an index that is no tensor may still select several elements, as a list or an array does.
func mayBeSequence(index py.Value) bool {
	switch index := index.(type) {
	case *py.Choice:
		return slices.ContainsFunc(index.Alternatives, func(a py.Guarded) bool { return mayBeSequence(a.Value) })
	case *py.Symbol:
		return index.Path == "" && index.Class != py.IntClass
	}
	return py.AsList(index) != nil || isStream(index)
}

func isStream(v py.Value) bool {
	_, ok := v.(*py.Stream)
	return ok
}

// Item indexes a tensor, a shape or an unknown module. It returns nil for anything else.
func (dp *Dispatcher) Item(object, index py.Value) py.Value {
	symbol, single := object.(*py.Symbol)
	if single {
		if size := dp.facts.ShapeItem(symbol, index); size != nil {
			return size
		}
		if module, ok := symbol.Facts.(*nn.OpaqueModule); ok {
			return dp.modules.Submodule(module, dp.In.Part(symbol, index))
		}
	}
	kind := dp.classify(index)
	if _, named := index.(string); dp.tensors.KindOf(object) != tensor.SurelyTensor && !kind.tensorLike || named {
		if !single || tensor.Of(symbol) == nil || symbol.Holds(index) {
			return nil
		}
		return dp.tensors.PartOf(symbol, dp.In.Part(symbol, index))
	}
	return dp.facts.Index(object, index, dp.index(object, index, kind))
}

// index takes a part of a tensor.
func (dp *Dispatcher) index(object, index py.Value, kind indexing) py.Value {
	of := dp.tensors.Operands(object, false)
	switch {
	case len(of) == 0:
		return nil
	case len(kind.tensors) > 0 || kind.lists:
		return dp.tensors.UncertainIf(dp.tensors.KindOf(object), dp.advancedIndex(object, of, kind))
	case kind.unknown:
		result, _ := dp.tensors.DifferentiableCopy(of, object)
		return dp.tensors.UncertainIf(dp.tensors.KindOf(object), result)
	}
	result, t := dp.tensors.View(of, object)
	t.Permuted = t.Permuted || kind.tensorLike || hasStep(index)
	if index == nil {
		dp.tensors.RestrictAsOneOfSeveral(result, "iterating over a tensor", "UnbindBackward0")
	}
	return dp.tensors.UncertainIf(dp.tensors.KindOf(object), result)
}

func hasStep(index py.Value) bool {
	slice, ok := index.(*py.Slice)
	return ok && slice.Step != py.None
}

// advancedIndex is advanced indexing, which copies, and saves its indices.
func (dp *Dispatcher) advancedIndex(object py.Value, of []tensor.Operand, kind indexing) py.Value {
	symbol, t := dp.tensors.NewTensor(append(slices.Clone(kind.tensors), object)...)
	t.Inherit(of)
	t.Own().MayBeEmpty = slices.ContainsFunc(kind.tensors, func(index py.Value) bool {
		return tensor.Of(index) != nil && tensor.Of(index).DType == optable.Boolean || mayBeEmpty(index)
	})
	n := &tensor.Node{Operation: dp.NewOperation("indexing", "IndexBackward0"), Frees: guard.True}
	dp.tensors.NoteAllocation(t, n.Operation)
	dp.tensors.Connect(n, of, guard.True)
	dp.tensors.Produce(t.Own(), n, dp.tensors.RequiresGrad(of))
	dp.saveIndices(n, kind)
	return symbol
}

func mayBeEmpty(v py.Value) bool {
	t := tensor.Of(v)
	return t != nil && len(t.Bases) == 1 && t.Own().MayBeEmpty
}

func (dp *Dispatcher) saveIndices(n *tensor.Node, kind indexing) {
	for _, index := range kind.tensors {
		if n.Live != guard.False {
			// A tensor without dimensions acts as a number, and one element of a vector is such.
			dp.tensors.Save(n, slices.DeleteFunc(dp.tensors.Operands(index, false), func(o tensor.Operand) bool { return o.IsView && !o.Permuted }), guard.True, false)
		}
	}
}

// SetItem assigns to a part of a tensor, and reports whether the object was one.
func (dp *Dispatcher) SetItem(object, index, assigned py.Value) bool {
	kind := dp.classify(index)
	likely := dp.tensors.KindOf(object)
	if _, named := index.(string); named || likely != tensor.SurelyTensor && (!kind.tensorLike || likely == tensor.NotTensor) {
		if !py.IsConstant(index) {
			infer.Forget(object) // it may be a batch whose items are replaced one by one
		}
		return false
	}
	if symbol, single := object.(*py.Symbol); single && symbol.Facts == nil && dp.tensors.KindOf(assigned) != tensor.SurelyTensor {
		return false
	}
	targets, sources := dp.tensors.Operands(object, true), dp.tensors.Operands(assigned, false)
	n := &tensor.Node{Operation: dp.NewOperation("item assignment", "CopySlices"), Frees: guard.True}
	dp.tensors.Connect(n, targets, guard.True)
	dp.tensors.Connect(n, sources, guard.True)
	n.Live = dp.In.Simplify(dp.Guards.And(dp.tensors.GradEnabled, dp.Guards.Or(dp.tensors.RequiresGrad(targets), dp.tensors.RequiresGrad(sources))))
	dp.facts.AssignItem(object, index, assigned)
	dp.saveIndices(n, kind)
	dp.tensors.TraceWrite(targets, sources, n.Operation)
	dp.mutate(targets, n.Operation, n)
	return true
}
