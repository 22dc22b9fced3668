package infer

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*State]{
	"_torch.tensor": func(st *State, args py.Args) py.Value { return st.Legacy(st.tensors.LegacyConstructor(args), args) },
	"_torch.parameter": func(st *State, args py.Args) py.Value {
		parameter := st.tensors.Parameter(args)
		st.register(tensor.Of(parameter), st.Of(args.At(0)))
		st.CheckTrainable("Parameter", args.At(0), st.Flag(args.Get(1, "requires_grad"), guard.True))
		return parameter
	},
	// register(tensor) notes that a module keeps it as a buffer, and gives it back.
	"_torch.register": func(st *State, args py.Args) py.Value {
		return st.In.Map(args.At(0), func(v py.Value) py.Value {
			if t := tensor.Of(v); t != nil {
				st.register(t, t.Meta)
			}
			return v
		})
	},
	"_torch.weights": func(st *State, args py.Args) py.Value {
		parameter := st.tensors.Parameter(py.Args{})
		st.register(tensor.Of(parameter), st.empty(args.At(0), args.At(1), args.At(2)))
		return parameter
	},
	"_torch.statistics": func(st *State, args py.Args) py.Value {
		buffer, t := st.tensors.NewTensor()
		st.register(t, st.empty(args.At(0), args.At(1), args.At(2)))
		return buffer
	},
	"_torch.outline":        (*State).outline,
	"_torch.describe":       (*State).describe,
	"_torch.rank":           (*State).rank,
	"_torch.meet":           (*State).meet,
	"_torch.with_size":      (*State).requireSize,
	"_torch.check_lengths":  (*State).checkLengths,
	"_torch.patterned":      (*State).patterned,
	"_torch.splice":         (*State).splice,
	"_torch.per_dimension":  (*State).perDimension,
	"_torch.with_rank":      (*State).requireRank,
	"_torch.device":         (*State).newDevice,
	"_torch.enter_autocast": (*State).enterAutocast,
	"_torch.doubt_autocast": (*State).doubtAutocast,
	"_torch.leave_autocast": (*State).leaveAutocast,
	"_torch.check_unscaled": (*State).checkUnscaled,
	"torch.set_default_device": func(st *State, args py.Args) py.Value {
		st.setDefaults(meta.Meta{Device: st.ReadDevice(args.Get(0, "device")), DType: st.defaults.DType})
		return py.None
	},
	"torch.set_default_dtype": func(st *State, args py.Args) py.Value {
		st.setDefaults(meta.Meta{Device: st.defaults.Device, DType: st.ReadDType(args.Get(0, "d"))})
		return py.None
	},
	"torch.set_default_tensor_type": func(st *State, args py.Args) py.Value {
		to, _ := st.ReadConversion("type", args)
		st.setDefaults(st.Converted(st.defaults, to))
		return py.None
	},
	// enter_defaults(device, dtype) returns the earlier defaults, for leave_defaults.
	"_torch.enter_defaults": func(st *State, args py.Args) py.Value {
		earlier := new(st.defaults)
		var to Conversion
		to.readDevice(st, args.At(0))
		to.readDType(st, args.At(1))
		st.setDefaults(st.Converted(st.defaults, to))
		return earlier
	},
	"_torch.leave_defaults": func(st *State, args py.Args) py.Value {
		if earlier, ok := st.In.Plain(args.At(0)).(*meta.Meta); ok {
			st.setDefaults(*earlier)
		}
		return py.None
	},
}
