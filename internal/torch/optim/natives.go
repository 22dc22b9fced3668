package optim

import (
	"math"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*State]{
	// clip(parameters, limit)
	"_torch.clip": func(st *State, call py.Args) py.Value {
		// Without a limit, the call only measures the norm.
		if limit, _ := st.In.Plain(call.At(1)).(float64); !math.IsInf(limit, 1) {
			st.useGradients(event.Clipped, st.tensors.Leaves(call.At(0)))
		}
		return py.None
	},
	"_torch.unscale": func(st *State, call py.Args) py.Value {
		st.useGradients(event.Unscaled, st.tensors.Leaves(call.At(0)))
		return py.None
	},
	"_torch.scaled": func(st *State, call py.Args) py.Value {
		st.scales = append(st.scales, st.tensors.Producers(st.tensors.Contents(call.At(0)))...)
		return call.At(0)
	},
	"_torch.scaler_call":        (*State).scalerCall,
	"_torch.step":               (*State).step,
	"_torch.own_step":           (*State).ownStep,
	"_torch.clock":              func(st *State, _ py.Args) py.Value { return int64(st.In.Tick()) },
	"_torch.zero_grad":          (*State).ZeroGrad,
	"_torch.optimize":           (*State).optimize,
	"_torch.replace_parameters": (*State).replaceParameters,
	"_torch.watch_gradients": func(st *State, _ py.Args) py.Value {
		st.WatchGradients()
		return py.None
	},
}
