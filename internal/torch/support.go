package torch

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// These natives answer what the models cannot ask in plain Python without making an atom of the question.
func init() {
	register(map[string]native{
		"_torch.is_parameter": func(w *World, call args) value { return w.tensorness(call.At(0)) == surelyTensor },
		"_torch.is_module": func(w *World, call args) value {
			return w.in.Bool(w.in.Where(call.At(0), func(v value) guard.Guard {
				if symbol, ok := v.(*eval.Symbol); ok {
					module, opaque := symbol.Facts.(*opaqueModule)
					return guard.Of(opaque && module.isModule)
				}
				return guard.Of(w.IsModule(eval.ClassOf(v)))
			}))
		},
		"_torch.tensors_among": func(w *World, call args) value {
			list := w.in.Tuple()
			for _, item := range w.in.Live(w.in.ToList(call.At(0))) {
				if w.tensorness(item.Value) == surelyTensor {
					list.Add(item.Guard, item.Value)
				}
			}
			return list
		},
		"_torch.hold": func(w *World, call args) value {
			held := &node{Operation: w.operation("checkpoint", "")}
			w.save(held, w.operands(call.At(0), false), guard.True, false)
			return held
		},
		"_torch.depend_on":   (*World).dependOn,
		"_torch.restart":     (*World).restart,
		"_torch.holds_graph": (*World).holdsGraph,
		"_torch.collate": func(w *World, call args) value {
			return w.collate(call.At(0))
		},
		"_torch.state_dict": (*World).stateDict,
	})
}

// dependOn(result, held) makes a result's backward check the inputs that a non-reentrant checkpoint holds.
func (w *World) dependOn(call args) value {
	held, ok := call.At(1).(*node)
	if !ok {
		return nil
	}
	for _, o := range w.operands(call.At(0), false) {
		for _, l := range o.history {
			if l.Clock > held.Clock && l.frees != guard.False {
				w.in.Spend(len(held.saved) / 8)
				l.saved = append(l.saved, held.saved...)
			}
		}
	}
	return nil
}

// restart gives a checkpoint's recomputation a leaf in place of an input.
func (w *World) restart(call args) value {
	return w.in.Map(call.At(0), func(input value) value {
		if w.tensorness(input) < mayCarryGraph {
			return input
		}
		of := w.operands(input, false)
		leaf := w.detached(input)
		v := tensorOf(leaf).own()
		v.restarted = true
		w.setRequires(v, guard.True, w.requires(of))
		return leaf
	})
}

// holdsGraph reports whether a data set keeps a tensor that certainly has a graph.
func (w *World) holdsGraph(call args) value {
	dataset := w.in.Plain(call.At(0))
	if instance, ok := dataset.(*eval.Instance); ok {
		dataset = instance.Attrs
	}
	if _, unknown := dataset.(*eval.Symbol); unknown && w.tensorness(dataset) != surelyTensor {
		return false
	}
	return slices.ContainsFunc(w.contents(dataset), func(o operand) bool { return o.leaf == nil && w.guards.Proven(o.requires) != guard.False })
}

// collate makes a batch of the shape of one item.
func (w *World) collate(item value) value {
	if d := eval.AsDict(item); d != nil {
		batch := w.in.NewDict()
		for e := range w.in.Entries(d) {
			w.in.Put(batch, e.Key, w.collateField(e.Value))
		}
		return batch
	}
	list := eval.AsList(item)
	if list == nil {
		return w.collateField(item)
	}
	batch := w.in.NewList(eval.ListKind)
	for _, field := range w.in.Live(list) {
		batch.Add(field.Guard, w.collateField(field.Value))
	}
	return batch
}

func (w *World) collateField(field value) value {
	if w.tensorness(field) < mayCarryGraph {
		return w.Data(false)
	}
	stacked, _ := w.passOn(w.operands(field, false), field)
	return stacked
}

// stateDict maps names to detached aliases of a module's parameters and buffers.
func (w *World) stateDict(call args) value {
	state, taken := w.in.NewDict(), w.moment()
	for _, kind := range []memberKind{parameters, buffers} {
		found := w.members(call.At(0), kind, true)
		for _, m := range found.found {
			w.in.Under(m.guard, func() { w.in.Put(state, m.name, w.snapshotOf(m.value, &taken)) })
		}
	}
	return state
}
