package data

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

// shuffle(made_at, epoch_set_at, dataset, seed, epoch) begins a pass.
func (ls *Loaders) shuffle(call py.Args) py.Value {
	made := ls.SiteOf(call.At(0))
	if made == nil {
		return py.None
	}
	pass := &event.Shuffle{Moment: ls.Now(), Made: made, EpochSet: ls.SiteOf(call.At(1))}
	for i := range pass.Inputs {
		pass.Inputs[i] = core.Alternatives(ls.In.Alternatives(call.At(2 + i)))
	}
	ls.Log.Add(pass)
	return pass
}

// noteBatch(pass, batch) is told of each batch that a loader gives, with the result of shuffle or None. It returns the batch.
func (ls *Loaders) noteBatch(call py.Args) py.Value {
	loaded := &event.BatchLoaded{Clock: ls.In.Tick()}
	for _, alternative := range ls.In.Alternatives(call.At(0)) {
		if pass, ok := alternative.Value.(*event.Shuffle); ok {
			loaded.Shuffles = append(loaded.Shuffles, pass)
			ls.markBatch(call.At(1), pass, ls.Limits.Nesting)
		}
	}
	ls.Log.Add(loaded)
	return call.At(1)
}

func (ls *Loaders) markBatch(batch py.Value, pass *event.Shuffle, depth int) {
	if symbol, ok := batch.(*py.Symbol); ok {
		symbol.Batch = pass
	} else if depth > 0 {
		for _, part := range ls.ItemsOf(batch) {
			ls.markBatch(part.Value, pass, depth-1)
		}
	}
}

// isFullBatch(batch_size, dataset) reports whether a computed size is surely the data set's length.
func (ls *Loaders) isFullBatch(call py.Args) py.Value {
	switch size := ls.In.Plain(call.At(0)).(type) {
	case *py.Symbol, *py.Number:
		return ls.In.Compare("==", size, ls.In.Length(call.At(1))) == guard.True
	}
	return false
}

// holdsGraph reports whether a data set keeps a tensor that certainly has a graph.
func (ls *Loaders) holdsGraph(call py.Args) py.Value {
	dataset := ls.In.Plain(call.At(0))
	if instance, ok := dataset.(*py.Instance); ok {
		dataset = instance.Attrs
	}
	if _, unknown := dataset.(*py.Symbol); unknown && ls.tensors.KindOf(dataset) != tensor.SurelyTensor {
		return false
	}
	return slices.ContainsFunc(ls.tensors.Contents(dataset), func(o tensor.Operand) bool { return o.Leaf == nil && ls.Guards.Proven(o.RequiresGrad) != guard.False })
}

// collate makes a batch of the shape of one item.
func (ls *Loaders) collate(item py.Value) py.Value {
	if d := py.AsDict(item); d != nil {
		batch := ls.In.NewDict()
		for e := range ls.In.Entries(d) {
			ls.In.Put(batch, e.Key, ls.collateField(e.Value))
		}
		return batch
	}
	list := py.AsList(item)
	if list == nil {
		return ls.collateField(item)
	}
	batch := ls.In.NewList(py.ListKind)
	for _, field := range ls.In.Live(list) {
		batch.Add(field.Guard, ls.collateField(field.Value))
	}
	return batch
}

func (ls *Loaders) collateField(field py.Value) py.Value {
	if ls.tensors.KindOf(field) < tensor.MayCarryGraph {
		return ls.tensors.Data(false)
	}
	stacked, _ := ls.tensors.DifferentiableCopy(ls.tensors.Operands(field, false), field)
	return stacked
}
