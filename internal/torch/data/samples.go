package data

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// sampleEffort is the most that reading one sample may cost.
const sampleEffort = 4000

// layout is the structure of a sample, or of a part of one. The zero layout is an unknown field.
type layout struct {
	facts    meta.Meta
	isTensor bool
	// parts are those of a sequence, or of a dict if there are keys.
	parts []layout
	keys  []py.Value
}

// reading is what a data set gave when it was last asked for a sample.
type reading struct {
	layout
	paths guard.Guard
	// attrs are the data set's own at that time.
	attrs []py.Slot
}

// layoutOf reads a sample, unless the data set is as it was when that was last done.
func (ls *Loaders) layoutOf(dataset py.Value) layout {
	var attrs []py.Slot
	switch dataset := dataset.(type) {
	case *py.Choice:
		return ls.layoutOfAny(dataset.Alternatives)
	case *py.Instance:
		if !dataset.Class.Has("__getitem__") || dataset.Class.Has("__getitems__") || dataset.Class.Is(ls.Class("torch.utils.data.IterableDataset")) {
			return layout{}
		}
		attrs = dataset.Attrs.Entries
	case *py.Symbol:
		if _, isArray := ls.facts.Array(dataset); !isArray && ls.tensors.KindOf(dataset) != tensor.SurelyTensor {
			return layout{}
		}
	default:
		return layout{}
	}
	if last, read := ls.readings[dataset]; read {
		if !ls.Guards.Implies(ls.In.Paths, last.paths) || !slices.Equal(last.attrs, attrs) {
			return layout{}
		}
		return last.layout
	}
	// Tests of data and of the schedule lead to a loader without bearing on what it holds.
	paths := ls.In.Paths
	found := reading{paths: ls.Guards.Sometimes(paths, guard.Opaque|guard.Schedule|guard.Rank), attrs: slices.Clone(attrs)}
	logged := ls.Log
	ls.In.Paths = found.paths
	sample := ls.In.Aside(sampleEffort, func() py.Value {
		index := ls.In.Derived()
		index.Class = py.IntClass
		sample := ls.In.Item(dataset, index)
		found.layout = ls.readLayout(sample, 0)
		return sample
	})
	if ls.Log, ls.In.Paths = logged, paths; sample == nil {
		found.layout = layout{}
	}
	ls.readings[dataset] = found
	return found.layout
}

// layoutOfAny is for a data set that a setting chooses. It is known where the samples of all have the same structure.
func (ls *Loaders) layoutOfAny(datasets []py.Guarded) (merged layout) {
	if len(datasets) > ls.Limits.Cases+1 {
		return layout{}
	}
	for i, dataset := range datasets {
		var own layout
		ls.In.Under(dataset.Guard, func() { own = ls.layoutOf(dataset.Value) })
		if i > 0 {
			own = ls.either(dataset.Guard, own, merged)
		}
		if merged = own; !merged.isTensor && merged.parts == nil {
			break
		}
	}
	return merged
}

func (ls *Loaders) either(condition guard.Guard, yes, no layout) layout {
	if yes.isTensor != no.isTensor || len(yes.parts) != len(no.parts) || !slices.Equal(yes.keys, no.keys) {
		return layout{}
	}
	merged := layout{facts: ls.facts.EitherField(condition, yes.facts, no.facts), isTensor: yes.isTensor, keys: yes.keys}
	for i := range yes.parts {
		merged.parts = append(merged.parts, ls.either(condition, yes.parts[i], no.parts[i]))
	}
	return merged
}

func (ls *Loaders) readLayout(v py.Value, depth int) (found layout) {
	var parts []py.Guarded
	switch v := ls.In.Narrow(v).(type) {
	case nil:
		return layout{}
	case *py.List:
		// A list in a sample is most often data, whose length is not known.
		if v.Sampled || v.Fields != nil || v.Kind != py.TupleKind && depth > 0 {
			return layout{}
		}
		parts = ls.In.Live(v)
	case *py.Dict:
		if v.Open || v.Symbolic {
			return layout{}
		}
		for e := range ls.In.Entries(v) {
			parts, found.keys = append(parts, py.Guarded{Guard: e.Guard, Value: e.Value}), append(found.keys, e.Key)
		}
	default:
		if found.facts, found.isTensor = ls.facts.Field(v); !found.isTensor {
			return layout{}
		}
		return found
	}
	if depth > ls.Limits.Nesting || len(parts) > ls.Limits.StoredItems {
		return layout{}
	}
	for _, part := range parts {
		if !ls.In.Certain(part.Guard) {
			return layout{}
		}
		found.parts = append(found.parts, ls.readLayout(part.Value, depth+1))
	}
	// A structure of unknowns says little, and code that was not followed may have added to it.
	if !slices.ContainsFunc(found.parts, func(part layout) bool { return part.isTensor || part.parts != nil }) {
		return layout{}
	}
	return found
}

// load(per_rank, dataset, batch_size, index, on_cpu) is the batch that PyTorch's own collation gives.
// The index is that of the batch, or None if the last one is no smaller than the others.
func (ls *Loaders) load(call py.Args) py.Value {
	dataset := ls.In.Narrow(call.At(1))
	perRank, onCPU, count := ls.In.Truth(call.At(0)) != guard.False, call.At(4) == true, ls.batchSize(dataset, call.At(2), call.At(3))
	var build func(layout) py.Value
	build = func(part layout) py.Value {
		switch {
		case part.keys != nil:
			batch := ls.In.NewDict()
			for i, key := range part.keys {
				ls.In.Put(batch, key, build(part.parts[i]))
			}
			return batch
		case part.parts != nil:
			batch := ls.In.NewList(py.ListKind)
			for _, field := range part.parts {
				batch.Add(guard.True, build(field))
			}
			return batch
		}
		batch := ls.batch(perRank)
		t := tensor.Of(batch)
		batch.NotNone = true
		if t.Meta = ls.facts.Stacked(part.facts, count, onCPU); part.isTensor {
			ls.tensors.Confirm(batch, t)
			batch.NotEmpty = false // the truth of a tensor is that of its element
		}
		return batch
	}
	return build(ls.layoutOf(dataset))
}

func (ls *Loaders) batch(perRank bool) *py.Symbol {
	batch := ls.tensors.Data(perRank)
	batch.NotEmpty, tensor.Of(batch).InBatch = true, true
	return batch
}

// batchSize is a new symbol, unless the size is 1, or this is the last batch of a known number of samples and it is smaller.
func (ls *Loaders) batchSize(dataset, asked, index py.Value) meta.Size {
	size, known := ls.In.Concrete(asked).(int64)
	if option, ok := asked.(*py.Option); ok {
		size, known = option.Shipped.(int64)
	}
	switch pass, _ := index.(*py.Number); {
	case asked == int64(1):
		return meta.Constant(1, ls.In.Here())
	case !known || size <= 1:
		return ls.facts.NewSize(0)
	case asked == size && pass != nil && pass.Stage == py.LastStage:
		if samples, known := ls.samplesIn(dataset).Length(); known && samples > size && samples%size > 1 {
			return meta.Constant(samples%size, ls.In.Here())
		}
	}
	return ls.facts.NewSize(meta.Batch)
}

// samplesIn knows the length of a tensor, and of a TensorDataset.
func (ls *Loaders) samplesIn(dataset py.Value) meta.Size {
	if instance, ok := dataset.(*py.Instance); ok && instance.Class == ls.Class("torch.utils.data.TensorDataset") {
		dataset = ls.In.Item(ls.In.Attr(instance, "tensors"), int64(0))
	}
	return ls.facts.Rows(dataset)
}
