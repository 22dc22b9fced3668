package tensor

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*State]{
	"_torch.buffer": (*State).buffer,
	"_torch.data":   func(st *State, call py.Args) py.Value { return st.Data(st.In.Truth(call.At(0)) != guard.False) },
	"_torch.differentiable_copy": func(st *State, call py.Args) py.Value {
		symbol, _ := st.DifferentiableCopy(st.Contents(call.At(0)), call.At(0))
		return symbol
	},
	"_torch.rearrange": func(st *State, call py.Args) py.Value {
		rearrange := st.DifferentiableCopy
		if call.At(1) == true {
			rearrange = st.View
		}
		symbol, t := rearrange(st.Contents(call.At(0)), call.At(0))
		t.Permuted = true
		return symbol
	},
	"torch.is_tensor": func(st *State, call py.Args) py.Value {
		return st.In.Bool(st.In.IsInstance(call.At(0), st.TensorClass()))
	},
	"torch.detach": func(st *State, call py.Args) py.Value { return st.Detach(call.At(0)) },
	"_torch.mixes_types": func(st *State, call py.Args) py.Value {
		st.MixesTypes = true
		return call.At(0)
	},
	"_torch.is_parameter": func(st *State, call py.Args) py.Value { return st.KindOf(call.At(0)) == SurelyTensor },
	"_torch.tensors_among": func(st *State, call py.Args) py.Value {
		list := st.In.Tuple()
		for _, item := range st.In.Live(st.In.ToList(call.At(0))) {
			if st.KindOf(item.Value) == SurelyTensor {
				list.Add(item.Guard, item.Value)
			}
		}
		return list
	},
	"_torch.is_grad_enabled": func(st *State, _ py.Args) py.Value { return st.In.Bool(st.GradEnabled) },
	"_torch.set_grad_enabled": func(st *State, call py.Args) py.Value {
		st.noteGradMode(st.In.Truth(call.At(0)))
		st.GradEnabled = st.assignMode(&st.gradModeChanges, st.GradEnabled, st.In.Truth(call.At(0)))
		return py.None
	},
	"_torch.is_inference_mode_enabled": func(st *State, _ py.Args) py.Value { return st.In.Bool(st.InferenceMode) },
	"_torch.set_inference_mode":        (*State).setInferenceMode,
	"_torch.hook_view":                 (*State).hookView,
	"torch.is_autocast_enabled":        func(st *State, _ py.Args) py.Value { return st.In.Bool(st.AutocastEnabled) },
	"_torch.set_autocast_enabled": func(st *State, call py.Args) py.Value {
		st.AutocastEnabled = st.assignMode(&st.autocastChanges, st.AutocastEnabled, st.In.Truth(call.At(0)))
		st.ShipsAutocast = st.ShipsAutocast || st.In.Certain(st.AutocastEnabled) && st.Guards.Shipped(st.In.Paths) != guard.False
		return py.None
	},
	"_torch.set_saving": func(st *State, call py.Args) py.Value {
		previous := !st.SavingDisabled
		st.SavingDisabled = call.At(0) == false
		return previous
	},
}
