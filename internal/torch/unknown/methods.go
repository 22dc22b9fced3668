package unknown

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// Placements are the methods that tensors and modules share, and that leave an unknown as it is.
var Placements = []string{"to", "cuda", "cpu", "float", "half", "double", "bfloat16", "type", "share_memory", "pin_memory"}

// CallModuleMethod handles the methods of nn.Module on an unknown. It returns nil for any other.
func (uc *Calls) CallModuleMethod(receiver *py.Symbol, name string, call py.Args) py.Value {
	_, isModule := receiver.Facts.(*nn.OpaqueModule)
	switch name {
	case "parameters", "named_parameters":
		if uc.modules.Trainable(receiver) != nil {
			return uc.modules.ListMembers(receiver, nn.Parameters, name == "named_parameters", guard.True)
		}
	case "train", "eval":
		if len(call.Positional) > 1 || tensor.Of(receiver) != nil && uc.tensors.KindOf(call.At(0)) != tensor.NotTensor {
			return nil
		}
		if module := uc.modules.Opaque(receiver); module != nil {
			module.IsModule, module.IsShown = true, true
			return receiver
		}
	case "children", "named_children":
		if len(call.Positional) == 0 {
			return uc.children(receiver, name == "named_children")
		}
	case "requires_grad_":
		if isModule {
			uc.modules.ModuleRequiresGrad(uc.In.Prepend(receiver, call))
			return receiver
		}
	case "zero_grad":
		if isModule {
			return uc.optimizers.ZeroGrad(py.Positional(uc.modules.ListMembers(receiver, nn.Parameters, false, guard.True)))
		}
	case "backward":
		// Neither a tensor nor an engine takes a tensor after the first argument, so this is a kernel.
		if slices.ContainsFunc(call.After(1).Positional, func(v py.Value) bool { return uc.tensors.KindOf(v) == tensor.SurelyTensor }) {
			return uc.tensors.LostResult(name, uc.tensors.Contents(uc.In.Tuple(call.Values()...)), uc.tensors.UnknownRequiresGrad, call.Values()...)
		}
		// An engine or an optimizer wrapper that is handed the loss.
		if loss := call.Get(0, "loss"); uc.isLoss(loss, receiver) {
			return uc.engine.BackwardMethod(loss, py.Args{Keywords: call.Keywords})
		}
	case "forward", "__call__":
		return uc.Call(receiver, call)
	}
	if isModule && slices.Contains(Placements, name) {
		return receiver
	}
	return nil
}

// isLoss reports whether the argument of an unknown's backward is the loss. A tensor's own backward takes a gradient, which has no graph.
func (uc *Calls) isLoss(argument py.Value, receiver *py.Symbol) bool {
	kind := uc.tensors.KindOf(argument)
	if nn.IsOpaqueModule(receiver) || uc.tensors.KindOf(receiver) < tensor.MayCarryGraph {
		return kind >= tensor.MayCarryGraph
	}
	// Where both are only guessed to be tensors, the receiver is not blamed.
	isGuess := kind == tensor.MayBeAnything || kind == tensor.MayCarryGraph
	return uc.tensors.Matters(argument) || isGuess && !uc.tensors.Matters(receiver)
}

// children is a sample of an unknown module's parts. They are a library's, and their own parts are left to them.
func (uc *Calls) children(receiver *py.Symbol, named bool) py.Value {
	list := uc.In.NewList(py.ListKind)
	module := uc.modules.Opaque(receiver)
	if list.Sampled = true; module == nil || slices.Contains(childNames, receiver.Name) {
		return list
	}
	module.IsModule = true
	for _, name := range childNames {
		part := uc.In.Member(receiver, name)
		part.Foreign = true
		var child py.Value = uc.modules.Submodule(module, part)
		if named {
			child = uc.In.Tuple(uc.In.Derived(), child)
		}
		list.Add(guard.True, child)
	}
	return list
}

var childNames = []string{"first child", "last child"}
