package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/interp"
	"gradvet/internal/torch/optable"
)

// shape marks the symbol for a tensor's size, whose items are plain integers.
type shape struct{}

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
func (w *World) Data(perRank bool) *interp.Symbol {
	symbol := w.in.Derived()
	symbol.PerRank = perRank
	w.attach(symbol)
	return symbol
}

// InputFor returns a maker of inputs for a module whose callers are not known.
// One with many parameters may well be a whole network, and its input plain data.
func (w *World) InputFor(module value) func() interp.Value {
	const wholeNetwork = 8
	if len(w.members(module, parameters, true).found) >= wholeNetwork {
		return func() interp.Value { return w.Data(false) }
	}
	return w.activation
}

// activation returns the output of some earlier part of a network: a tensor with a graph, or a structure of them.
func (w *World) activation() interp.Value {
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
	v.leaf = &event.Leaf{Made: w.in.Here(), IsParameter: true, Assumed: call.Named("assumed") == true, Summary: call.Named("summary") == true, Sampled: inSample(w.in.Pass(), 0)}
	w.in.Tick() // so that modules built before and after it can be told apart
	w.setRequires(v, guard.True, w.flag(call.Get(1, "requires_grad"), guard.True))
	return symbol
}

// Attr implements interp.Library.
func (w *World) Attr(object *interp.Symbol, name string) value {
	if module, ok := object.Facts.(*opaqueModule); ok {
		return w.opaqueAttr(object, module, name)
	}
	t := tensorOf(object)
	if t == nil {
		if name == "shape" {
			return w.shapeOf(object)
		}
		return nil
	}
	switch of := w.operands(object, false); name {
	case "shape":
		return w.shapeOf(object)
	case "requires_grad":
		return w.in.Bool(w.requires(of))
	case "grad":
		return w.gradOf(object, of)
	case "is_leaf":
		if t.sure {
			return w.in.Bool(w.guards.Not(w.hasProducer(of)))
		}
	case "grad_fn":
		if t.sure {
			return w.in.Either(w.hasProducer(of), w.in.Derived(), interp.None)
		}
	case "data":
		symbol, data := w.newTensor(object)
		data.inherit(of)
		w.noteData(symbol, object, of)
		return w.unsureIf(w.tensorness(object), symbol)
	case "T", "mT", "H", "mH", "real", "imag":
		return w.applyNamed("Tensor."+name, interp.Positional(object))
	case "is_cuda":
		return w.in.Bool(w.host.HasGPU())
	case "ndim":
		return w.in.Length(w.shapeOf(object))
	case "device", "dtype", "layout", "is_sparse":
		member := w.in.Member(object, name)
		member.PerRank = false
		return member
	}
	if t.sure {
		return nil
	}
	return w.partOf(object, w.in.Member(object, name))
}

// Has implements interp.Library.
func (w *World) Has(object *interp.Symbol, name string) bool {
	return w.tensorness(object) == surelyTensor && (optable.Lookup("Tensor."+name) != nil ||
		slices.Contains([]string{"detach", "detach_", "backward", "item", "to", "size", "shape", "dtype", "device", "grad"}, name))
}

func (w *World) shapeOf(object *interp.Symbol) value {
	member := w.in.Member(object, "shape")
	member.Facts, member.PerRank, member.NotNone = shape{}, false, true
	return member
}

// partOf gives a field or an item of a structure of tensors the structure's graph.
func (w *World) partOf(whole, part *interp.Symbol) *interp.Symbol {
	if part.Facts == nil && part.Class == nil {
		source := tensorOf(whole)
		t := w.attach(part)
		t.made, t.permuted, t.inBatch = source.made, source.permuted, source.inBatch
		v := t.own()
		v.born, v.history, v.requires = source.own().born, nil, guard.False
		for _, b := range source.bases {
			v.requires = w.guards.Or(v.requires, w.guards.And(b.guard, b.requires))
			w.in.Spend(len(b.history) / 8)
			for _, l := range b.history {
				l.guard = w.guards.And(b.guard, l.guard)
				v.history = append(v.history, l)
			}
		}
	}
	if tensorOf(whole).inBatch {
		part.NotNone, part.NotEmpty = true, true
	}
	return part
}

func (w *World) gradOf(object *interp.Symbol, of []operand) value {
	if len(of) != 1 || of[0].leaf == nil {
		return nil
	}
	v := of[0].variable
	if v.grad == nil {
		v.grad, _ = w.newTensor(object)
	}
	w.readGradient(of[0])
	return w.in.Either(v.hasGrad, v.grad, interp.None)
}

// SetAttr implements interp.Library.
func (w *World) SetAttr(object *interp.Symbol, name string, assigned value) bool {
	switch name {
	case "requires_grad":
		if _, isModule := object.Facts.(*opaqueModule); !isModule {
			w.requireGrad(object, w.in.Truth(assigned))
		}
	case "grad":
		for _, o := range w.operands(object, false) {
			w.setGrad(o, w.in.Compare("is not", assigned, interp.None))
		}
		w.assignGradient(object, assigned)
	case "data":
		// The tensor now shows other memory, under its old version counter.
	default:
		w.noteTouched(object, name)
		return false
	}
	return tensorOf(object) != nil
}

func (w *World) setGrad(o operand, has guard.Guard) {
	w.in.NoteProgress()
	o.hasGrad = w.guards.If(w.scope(o.variable, o.guard), has, o.hasGrad)
}

func (w *World) requireGrad(object value, wanted guard.Guard) {
	w.in.Each(object, func(object value) {
		symbol, ok := object.(*interp.Symbol)
		if !ok || w.adopt(symbol) == nil {
			return
		}
		// A view of plain data becomes a leaf of its own.
		if t, of := tensorOf(symbol), w.operands(symbol, true); t.isView && w.guards.Proven(w.requires(of)) == guard.False {
			w.cut(symbol, t, of)
		}
		for _, o := range w.operands(symbol, true) {
			w.setRequires(o.variable, o.guard, wanted)
		}
	})
}

// placements are the methods that tensors and modules share, and that leave an unknown as it is.
var placements = []string{"to", "cuda", "cpu", "float", "half", "double", "bfloat16", "type", "share_memory", "pin_memory"}

// CallMethod implements interp.Library.
func (w *World) CallMethod(receiver value, name string, call args) value {
	symbol, single := receiver.(*interp.Symbol)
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
	return !slices.ContainsFunc(w.in.Alternatives(receiver), func(a interp.Guarded) bool { return tensorOf(a.Value) == nil })
}

// looksLikeTensorCall tells tensor methods from namesakes on strings, loggers and buffers.
func looksLikeTensorCall(name string, call args) bool {
	return !slices.ContainsFunc(call.Positional, func(v value) bool {
		class := interp.ClassOf(v)
		return class == interp.Builtin("str") || class == interp.Builtin("dict")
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
		count.Class, count.NotEmpty = interp.Builtin("int"), true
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
		number.Class = interp.Builtin("float")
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
	symbol, ok := v.(*interp.Symbol)
	return ok && symbol.Name == "device"
}

// unknownTensorMethod covers what the table lacks, and the methods of what a model returned.
func (w *World) unknownTensorMethod(receiver value, name string, call args) value {
	if w.tensorness(receiver) < mayCarryGraph {
		return nil
	}
	if w.tensorness(receiver) != surelyTensor && (interp.Builtin("str").Has(name) || interp.Builtin("list").Has(name) && name != "pop") {
		return w.in.Derived(receiver)
	}
	inputs := append(w.operands(receiver, false), w.contents(w.in.Tuple(call.Values()...))...)
	switch name {
	case "sample", "items", "keys", "values", "get", "pop":
		// A distribution's sample has no graph, but that of a diffusers autoencoder's latent_dist is reparameterised.
		if symbol, _ := receiver.(*interp.Symbol); name == "sample" && (symbol == nil || symbol.Name != "latent_dist") {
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

// DeepCopy implements interp.Library.
func (w *World) DeepCopy(original value) value {
	symbol := original.(*interp.Symbol)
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
