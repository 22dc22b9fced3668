package ops

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// Attr reads an attribute of a tensor or of an unknown module. It returns nil for any other.
func (dp *Dispatcher) Attr(object *py.Symbol, name string) py.Value {
	if module, ok := object.Facts.(*nn.OpaqueModule); ok {
		return dp.modules.OpaqueAttr(object, module, name)
	}
	t := tensor.Of(object)
	if t == nil {
		if name == "shape" {
			return dp.facts.Attr(object, name)
		}
		return nil
	}
	switch of := dp.tensors.Operands(object, false); name {
	case "shape", "ndim", "device", "is_cuda", "dtype":
		return dp.facts.Attr(object, name)
	case "requires_grad":
		return dp.In.Bool(dp.tensors.RequiresGrad(of))
	case "grad", "_grad":
		return dp.gradOf(object, of)
	case "is_leaf":
		if t.IsCertain {
			return dp.In.Bool(dp.Guards.Not(dp.tensors.HasGradFn(of)))
		}
	case "grad_fn":
		if t.IsCertain {
			return dp.In.Either(dp.tensors.HasGradFn(of), dp.In.Derived(), py.None)
		}
	case "data":
		symbol, data := dp.tensors.NewTensor(object)
		data.Inherit(of)
		data.Meta = t.Meta
		dp.tensors.NoteData(symbol, object, of)
		dp.optimizers.ShareGradient(data, of)
		return dp.tensors.UncertainIf(dp.tensors.KindOf(object), symbol)
	case "T", "mT", "H", "mH", "real", "imag":
		return dp.applyNamed("Tensor."+name, py.Positional(object))
	case "layout", "is_sparse":
		member := dp.In.Member(object, name)
		member.PerRank = false
		return member
	}
	if t.IsCertain {
		return nil
	}
	return dp.tensors.PartOf(object, dp.In.Member(object, name))
}

// Has reports whether a symbol is a tensor, and tensors have the attribute.
func (dp *Dispatcher) Has(object *py.Symbol, name string) bool {
	return dp.tensors.KindOf(object) == tensor.SurelyTensor && (optable.Lookup("Tensor."+name) != nil ||
		slices.Contains([]string{"detach", "detach_", "backward", "item", "to", "size", "shape", "dtype", "device", "grad"}, name))
}

func (dp *Dispatcher) gradOf(object *py.Symbol, of []tensor.Operand) py.Value {
	if len(of) != 1 || of[0].Leaf == nil {
		return nil
	}
	v := of[0].Variable
	if v.Grad == nil {
		v.Grad, _ = dp.tensors.NewTensor(object)
	}
	dp.optimizers.ReadGradient(of[0])
	return dp.In.Either(v.HasGrad, v.Grad, py.None)
}

// SetAttr assigns requires_grad, grad or data, and reports whether it did.
func (dp *Dispatcher) SetAttr(object *py.Symbol, name string, assigned py.Value) bool {
	switch name {
	case "requires_grad":
		if !nn.IsOpaqueModule(object) {
			dp.facts.CheckTrainable(name, object, dp.In.Truth(assigned))
			dp.tensors.RequireGrad(object, dp.In.Truth(assigned))
		}
	case "grad", "_grad":
		for _, o := range dp.tensors.Operands(object, false) {
			dp.tensors.SetGrad(o, dp.In.Compare("is not", assigned, py.None))
		}
		dp.optimizers.AssignGradient(object, assigned)
	case "data":
		// The tensor now shows other memory, under its old version counter.
		dp.facts.SetData(object, assigned)
		dp.optimizers.Overwrite(dp.tensors.Operands(object, false), event.Replaced)
	default:
		dp.calls.NoteTouched(object, name)
		dp.calls.NoteGiven(object, assigned)
		return false
	}
	return tensor.Of(object) != nil
}
