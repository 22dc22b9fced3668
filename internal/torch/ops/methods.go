package ops

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
	"gradvet/internal/torch/unknown"
)

// CallMethod runs a method of what may be a tensor or an unknown module. It returns nil for any other.
func (dp *Dispatcher) CallMethod(receiver py.Value, name string, call py.Args) py.Value {
	symbol, single := receiver.(*py.Symbol)
	likely := dp.tensors.KindOf(receiver)
	var to infer.Conversion
	isPlacement := slices.Contains(unknown.Placements, name)
	if isPlacement {
		to = dp.facts.NoteConversion(name, call)
	}
	dp.calls.NoteMethod(receiver, name, call)
	if single && likely != tensor.SurelyTensor {
		if result := dp.calls.CallModuleMethod(symbol, name, call); result != nil {
			return result
		}
	}
	switch {
	case likely == tensor.NotTensor:
		return nil
	case likely != tensor.SurelyTensor && isPlacement && !dp.castsToIndices(call):
		return dp.facts.ConvertUncertain(receiver, to)
	case likely != tensor.SurelyTensor && !single && (!dp.allTensors(receiver) || name == "backward" && dp.tensors.Matters(call.At(0))):
		return nil
	}
	keeps := dp.keepsLeaf(receiver, name, call)
	if keeps == guard.False {
		return dp.tensorMethod(receiver, likely, name, call)
	}
	var converted py.Value
	dp.In.Under(dp.Guards.Not(keeps), func() { converted = dp.tensorMethod(receiver, likely, name, call) })
	return dp.In.Narrow(dp.In.Either(keeps, receiver, converted))
}

func (dp *Dispatcher) tensorMethod(receiver py.Value, likely tensor.Kind, name string, call py.Args) py.Value {
	if answer := dp.facts.Query(receiver, name); answer != nil {
		return answer
	}
	if result := dp.specialMethod(receiver, name, call); result != nil {
		return result
	}
	forms := optable.Lookup("Tensor." + name)
	if forms == nil || likely != tensor.SurelyTensor && !looksLikeTensorCall(name, call) {
		return dp.unknownTensorMethod(receiver, name, call)
	}
	result := dp.apply(forms, dp.In.Prepend(receiver, call))
	if dp.tensors.Matters(receiver) && isSavedResult(result) {
		return result
	}
	return dp.tensors.UncertainIf(dp.tensors.KindOf(receiver), result)
}

// isSavedResult reports whether an operation has saved what it returned. No container has such a method, so that is a tensor.
func isSavedResult(result py.Value) bool {
	t := tensor.Of(result)
	return t != nil && len(t.Bases) > 0 && slices.ContainsFunc(t.Own().History, func(l tensor.Link) bool {
		return slices.ContainsFunc(l.Saved, func(s tensor.SavedTensor) bool { return s.IsOutput })
	})
}

func (dp *Dispatcher) allTensors(receiver py.Value) bool {
	return !slices.ContainsFunc(dp.In.Alternatives(receiver), func(a py.Guarded) bool { return tensor.Of(a.Value) == nil })
}

// looksLikeTensorCall tells tensor methods from namesakes on strings, loggers and buffers.
func looksLikeTensorCall(name string, call py.Args) bool {
	// A tensor gathers by a dimension and an index; what gathers one value does so across processes.
	if name == "gather" && len(call.Values()) == 1 && !call.Open {
		return false
	}
	return !slices.ContainsFunc(call.Positional, func(v py.Value) bool {
		class := py.ClassOf(v)
		return class == eval.Builtin("str") || class == eval.Builtin("dict")
	}) && (name != "log" && name != "sort" || len(call.Positional) == 0) && name != "values" && (name != "split" || len(call.Positional) > 0)
}

func (dp *Dispatcher) specialMethod(receiver py.Value, name string, call py.Args) py.Value {
	switch name {
	case "backward":
		if gradient := call.Get(0, "gradient"); (gradient == nil || gradient == py.None) && !call.Open {
			dp.facts.CheckScalar("backward", "RuntimeError: grad can be implicitly created only for scalar outputs", receiver)
		}
		return dp.engine.BackwardMethod(receiver, call)
	case "detach":
		return dp.tensors.Detach(receiver)
	case "detach_":
		for _, o := range dp.tensors.Operands(receiver, true) {
			dp.tensors.SetRequiresGrad(o.Variable, o.Guard, guard.False)
			dp.tensors.RebaseHistory(o.Variable, dp.tensors.Scope(o.Variable, o.Guard), nil)
		}
		return receiver
	case "requires_grad_":
		wanted := dp.Flag(call.Get(0, "requires_grad"), guard.True)
		dp.facts.CheckTrainable(name, receiver, wanted)
		dp.tensors.RequireGrad(receiver, wanted)
		return receiver
	case "size":
		size := dp.In.Attr(receiver, "shape")
		if dim := call.Get(0, "dim"); dim != nil {
			return dp.In.Item(size, dim)
		}
		return size
	case "numel", "nelement":
		if mayBeEmpty(receiver) {
			count := dp.In.Member(receiver.(*py.Symbol), "numel()")
			count.Class, count.NotNone = eval.Builtin("int"), true
			return count
		}
		// The branches that programs have for other empty tensors are rarely run, and costly to follow.
		count := dp.In.Derived()
		count.Class, count.NotEmpty = eval.Builtin("int"), true
		return count
	case "data_ptr":
		address := dp.In.Remember(name, receiver, nil)
		address.Class, address.IsAddress = py.IntClass, true
		return address
	case "dim", "ndimension":
		return dp.In.Length(dp.In.Attr(receiver, "shape"))
	case "item":
		return dp.item(receiver)
	case "to", "type":
		return dp.convert(receiver, name, call)
	case "type_as", "view":
		if dp.tensors.IsIntegral(call.At(0)) && (name == "type_as" || tensor.Of(call.At(0)) == nil) {
			return dp.convert(receiver, name, call)
		}
	case "new":
		if dp.tensors.KindOf(call.At(0)) == tensor.SurelyTensor && len(call.Positional) == 1 {
			view, _ := dp.tensors.View(dp.tensors.Operands(call.At(0), false), call.At(0))
			return view
		}
	case "register_hook":
		dp.NoteCallback(call.At(0))
		dp.optimizers.WatchGradients()
		return dp.In.Derived()
	case "retain_grad":
		for _, o := range dp.tensors.KnownContents(receiver) {
			o.RetainsGrad = true
		}
		dp.optimizers.WatchGradients()
		return receiver
	case "resize_", "resize_as_":
		dp.facts.Resize(receiver)
		return receiver
	case "share_memory_", "record_stream":
		return receiver
	}
	return nil
}

// item gives the same number until some tensor is written, so that two tests of it agree.
func (dp *Dispatcher) item(receiver py.Value) py.Value {
	dp.facts.CheckScalar("item", "RuntimeError: a Tensor with several elements cannot be converted to Scalar", receiver)
	if dp.tensors.ItemCache[receiver] == nil {
		number := dp.In.Derived(receiver)
		number.Class = eval.Builtin("float")
		dp.tensors.MarkCut(number, "item", dp.tensors.KnownContents(receiver))
		dp.calls.NoteCopy(receiver, number)
		dp.tensors.ItemCache[receiver] = number
	}
	return dp.tensors.ItemCache[receiver]
}

// unknownTensorMethod covers what the table lacks, and the methods of what a model returned.
func (dp *Dispatcher) unknownTensorMethod(receiver py.Value, name string, call py.Args) py.Value {
	if t := tensor.Of(receiver); t != nil && t.InBatch && name == "pop" && len(call.Positional) == 1 {
		return dp.In.Item(receiver, call.At(0))
	}
	if t := tensor.Of(receiver); t != nil && t.InBatch && !t.IsCertain && !slices.Contains([]string{"items", "keys", "values", "get"}, name) {
		infer.Forget(receiver) // it may move its parts
	}
	if name == "sample" && dp.isGraphlessResult(receiver) {
		return dp.tensors.Data(false)
	}
	if dp.tensors.KindOf(receiver) < tensor.MayCarryGraph {
		return nil
	}
	if dp.tensors.KindOf(receiver) != tensor.SurelyTensor && (eval.Builtin("str").Has(name) || eval.Builtin("list").Has(name) && name != "pop") {
		return dp.In.Derived(receiver)
	}
	if strings.HasSuffix(name, "_") {
		dp.facts.Resize(receiver)
	}
	inputs := append(dp.tensors.Operands(receiver, false), dp.tensors.Contents(dp.In.Tuple(call.Values()...))...)
	switch name {
	case "sample", "items", "keys", "values", "get", "pop":
		// A distribution's sample has no graph, but that of a diffusers autoencoder's latent_dist is reparameterised.
		if symbol, _ := receiver.(*py.Symbol); name == "sample" && (symbol == nil || symbol.Name != "latent_dist") {
			return dp.tensors.Data(false)
		}
		if key := call.At(0); key != nil {
			return dp.In.Item(receiver, key)
		}
		return dp.tensors.UncertainIf(tensor.MayCarryGraph, dp.tensors.LostResult(name, inputs, guard.True, receiver))
	case "log_prob", "rsample", "entropy":
		return dp.tensors.LostResult(name, inputs, guard.True, receiver)
	}
	return dp.tensors.LostResult(name, inputs, dp.tensors.UnknownRequiresGrad, receiver)
}

// DeepCopy is copy.deepcopy of a symbol.
func (dp *Dispatcher) DeepCopy(original py.Value) py.Value {
	symbol := original.(*py.Symbol)
	if module, isModule := symbol.Facts.(*nn.OpaqueModule); isModule {
		copied := dp.In.Derived()
		weights := tensor.Of(dp.modules.Trainable(copied).Weights).Own()
		// The copy of a frozen module is frozen.
		weights.RequiresGrad = dp.Guards.And(weights.RequiresGrad, dp.Guards.Sometimes(tensor.Of(module.Weights).Own().RequiresGrad, guard.Unproven))
		return copied
	}
	t := tensor.Of(symbol)
	if t == nil || !t.IsCertain {
		return dp.In.Unknown()
	}
	copied, duplicate := dp.tensors.NewTensor(symbol)
	copied.Class, duplicate.DType = symbol.Class, t.DType
	dp.facts.Copy(duplicate, t)
	if source, v := t.Own(), duplicate.Own(); source.Leaf != nil && !t.IsView {
		leaf := *source.Leaf
		v.Leaf, leaf.Made, leaf.IsCopy, leaf.LatestUse = &leaf, dp.In.Here(), true, nil
		dp.tensors.NoteBirth(v.Leaf)
		dp.tensors.SetRequiresGrad(v, guard.True, source.RequiresGrad)
	} else {
		for _, s := range source.Storages {
			v.Storages[0].Buffer = s.Buffer
		}
	}
	return copied
}
