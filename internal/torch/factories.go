package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/site"
	"gradvet/internal/torch/optable"
)

func init() {
	register(map[string]native{
		"_torch.tensor": func(w *World, call args) value {
			symbol, t := w.newTensor(call.At(1))
			t.dtype = w.dtypeOf(call.At(0))
			w.markCut(symbol, "torch.Tensor", w.knownContents(call.At(1)))
			return symbol
		},
		"_torch.parameter": (*World).parameter,
		"_torch.data":      func(w *World, call args) value { return w.Data(w.in.Truth(call.At(0)) != guard.False) },
		"_torch.batch": func(w *World, call args) value {
			batch := w.Data(w.in.Truth(call.At(0)) != guard.False)
			batch.NotEmpty, tensorOf(batch).inBatch = true, true
			return batch
		},
		"_torch.pass_on": func(w *World, call args) value {
			symbol, _ := w.passOn(w.contents(call.At(0)), call.At(0))
			return symbol
		},
		"_torch.rearrange": func(w *World, call args) value {
			symbol, t := w.passOn(w.contents(call.At(0)), call.At(0))
			t.permuted = true
			return symbol
		},
		"torch.is_tensor": func(w *World, call args) value {
			return w.in.Bool(w.in.IsInstance(call.At(0), w.class("torch.Tensor")))
		},
		"torch.detach": func(w *World, call args) value { return w.detached(call.At(0)) },
	})
}

// Data returns an input from outside the model: a tensor, or a structure of them, without a graph.
func (w *World) Data(perRank bool) *eval.Symbol {
	symbol := w.in.Derived()
	symbol.PerRank = perRank
	w.attach(symbol)
	return symbol
}

// InputFor returns a maker of inputs for a module whose callers are not known.
// One with many parameters may well be a whole network, and its input plain data.
func (w *World) InputFor(module value) func() eval.Value {
	const wholeNetwork = 8
	if len(w.members(module, parameters, true).found) >= wholeNetwork {
		return func() eval.Value { return w.Data(false) }
	}
	return w.activation
}

// activation returns the output of some earlier part of a network: a tensor with a graph, or a structure of them.
func (w *World) activation() eval.Value {
	symbol := w.in.Derived()
	t := w.attach(symbol)
	t.own().requires = guard.True
	t.own().history = []link{{guard.True, &node{Operation: w.operation("input", ""), live: guard.True}}}
	return symbol
}

// parameter is nn.Parameter(data, requires_grad).
func (w *World) parameter(call args) value {
	symbol, t := w.newTensor()
	symbol.Class, t.dtype = w.class("torch.nn.Parameter"), optable.Floating
	v := t.own()
	v.leaf = &event.Leaf{Made: w.in.Here(), IsParameter: true, Assumed: call.Named("assumed") == true, Summary: call.Named("summary") == true, Sampled: site.InSample(w.in.Pass(), 0)}
	w.in.Tick() // so that modules built before and after it can be told apart
	w.setRequires(v, guard.True, w.flag(call.Get(1, "requires_grad"), guard.True))
	return symbol
}
