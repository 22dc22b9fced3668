package torch

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/torch/optable"
)

// placements are the methods that tensors and modules share, and that leave an unknown as it is.
var placements = []string{"to", "cuda", "cpu", "float", "half", "double", "bfloat16", "type", "share_memory", "pin_memory"}

// CallMethod implements eval.Library.
func (w *World) CallMethod(receiver value, name string, call args) value {
	symbol, single := receiver.(*eval.Symbol)
	likely := w.tensorness(receiver)
	if name == "to" || name == "cuda" {
		w.notePlacement(call)
	}
	w.noteUnknownMethod(name)
	w.noteTouched(receiver, name)
	if single && likely != surelyTensor {
		if result := w.callOpaqueMethod(symbol, name, call); result != nil {
			return result
		}
	}
	switch {
	case likely == notTensor:
		return nil
	case likely != surelyTensor && slices.Contains(placements, name):
		return receiver
	case likely != surelyTensor && !single && (!w.allTensors(receiver) || name == "backward" && w.Matters(call.At(0))):
		return nil
	}
	if result := w.specialMethod(receiver, name, call); result != nil {
		return result
	}
	forms := optable.Lookup("Tensor." + name)
	if forms == nil || likely != surelyTensor && !looksLikeTensorCall(name, call) {
		return w.unknownTensorMethod(receiver, name, call)
	}
	result := w.apply(forms, w.in.Prepend(receiver, call))
	return w.unsureIf(w.tensorness(receiver), result)
}

func (w *World) allTensors(receiver value) bool {
	return !slices.ContainsFunc(w.in.Alternatives(receiver), func(a eval.Guarded) bool { return tensorOf(a.Value) == nil })
}

// looksLikeTensorCall tells tensor methods from namesakes on strings, loggers and buffers.
func looksLikeTensorCall(name string, call args) bool {
	return !slices.ContainsFunc(call.Positional, func(v value) bool {
		class := eval.ClassOf(v)
		return class == eval.Builtin("str") || class == eval.Builtin("dict")
	}) && (name != "log" && name != "sort" || len(call.Positional) == 0) && name != "values" && (name != "split" || len(call.Positional) > 0)
}

func (w *World) specialMethod(receiver value, name string, call args) value {
	switch name {
	case "backward":
		return w.backwardMethod(receiver, call)
	case "detach":
		return w.detached(receiver)
	case "detach_":
		for _, o := range w.operands(receiver, true) {
			w.setRequires(o.variable, o.guard, guard.False)
			w.rebase(o.variable, w.scope(o.variable, o.guard), nil)
		}
		return receiver
	case "requires_grad_":
		w.requireGrad(receiver, w.flag(call.Get(0, "requires_grad"), guard.True))
		return receiver
	case "size":
		size := w.in.Attr(receiver, "shape")
		if dim := call.Get(0, "dim"); dim != nil {
			return w.in.Item(size, dim)
		}
		return size
	case "numel", "nelement":
		// The branches that programs have for empty tensors are rarely run, and costly to follow.
		count := w.in.Derived()
		count.Class, count.NotEmpty = eval.Builtin("int"), true
		return count
	case "dim", "ndimension":
		return w.in.Length(w.in.Attr(receiver, "shape"))
	case "item":
		return w.item(receiver)
	case "to", "type":
		return w.convert(receiver, call)
	case "register_hook":
		w.noteCallback(call.At(0))
		return w.in.Derived()
	case "retain_grad", "resize_", "resize_as_", "share_memory_", "record_stream":
		return receiver
	}
	return nil
}

// item gives the same number until some tensor is written, so that two tests of it agree.
func (w *World) item(receiver value) value {
	if w.items[receiver] == nil {
		number := w.in.Derived(receiver)
		number.Class = eval.Builtin("float")
		w.markCut(number, "item", w.knownContents(receiver))
		w.items[receiver] = number
	}
	return w.items[receiver]
}

// convert is to() or type(). Whether it copies is seldom known, so its result is taken for a copy.
func (w *World) convert(receiver value, call args) value {
	symbol, t := w.passOn(w.operands(receiver, false), receiver)
	t.isSelf = w.convertsNothing(call)
	for _, argument := range call.Values() {
		switch name := dtypeName(w.in.Plain(argument)); {
		case strings.Contains(strings.ToLower(name), "int") || slices.Contains([]string{"long", "bool", "LongTensor", "BoolTensor", "ByteTensor"}, name):
			t.own().requires, t.own().history = guard.False, nil
			w.markCut(symbol, "a cast to integers", w.knownContents(receiver))
			fallthrough
		case name != "":
			t.dtype, t.reduced = w.dtypeOf(argument), false
		case w.tensorness(argument) != notTensor && !isDevice(w.in.Plain(argument)):
			t.dtype = optable.Inherited
		}
	}
	return symbol
}

func isDevice(v value) bool {
	symbol, ok := v.(*eval.Symbol)
	return ok && symbol.Name == "device"
}

// unknownTensorMethod covers what the table lacks, and the methods of what a model returned.
func (w *World) unknownTensorMethod(receiver value, name string, call args) value {
	if w.tensorness(receiver) < mayCarryGraph {
		return nil
	}
	if w.tensorness(receiver) != surelyTensor && (eval.Builtin("str").Has(name) || eval.Builtin("list").Has(name) && name != "pop") {
		return w.in.Derived(receiver)
	}
	inputs := append(w.operands(receiver, false), w.contents(w.in.Tuple(call.Values()...))...)
	switch name {
	case "sample", "items", "keys", "values", "get", "pop":
		// A distribution's sample has no graph, but that of a diffusers autoencoder's latent_dist is reparameterised.
		if symbol, _ := receiver.(*eval.Symbol); name == "sample" && (symbol == nil || symbol.Name != "latent_dist") {
			return w.Data(false)
		}
		if key := call.At(0); key != nil {
			return w.in.Item(receiver, key)
		}
		return w.unsureIf(mayCarryGraph, w.lostResult(name, inputs, guard.True, receiver))
	case "log_prob", "rsample", "entropy":
		return w.lostResult(name, inputs, guard.True, receiver)
	}
	return w.lostResult(name, inputs, w.unknownRequires, receiver)
}

// DeepCopy implements eval.Library.
func (w *World) DeepCopy(original value) value {
	symbol := original.(*eval.Symbol)
	if module, isModule := symbol.Facts.(*opaqueModule); isModule {
		copied := w.in.Derived()
		weights := tensorOf(w.trainable(copied).weights).own()
		// The copy of a frozen module is frozen.
		weights.requires = w.guards.And(weights.requires, w.guards.Sometimes(tensorOf(module.weights).own().requires, guard.Unproven))
		return copied
	}
	t := tensorOf(symbol)
	if t == nil || !t.sure {
		return w.in.Unknown()
	}
	copied, duplicate := w.newTensor(symbol)
	copied.Class, duplicate.dtype = symbol.Class, t.dtype
	if source, v := t.own(), duplicate.own(); source.leaf != nil && !t.isView {
		leaf := *source.leaf
		v.leaf, leaf.Made = &leaf, w.in.Here()
		w.setRequires(v, guard.True, source.requires)
	} else {
		for _, s := range source.storages {
			v.storages[0].buffer = s.buffer
		}
	}
	return copied
}
