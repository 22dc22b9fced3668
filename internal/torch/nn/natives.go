package nn

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*State]{
	"_torch.call_module":      (*State).callModule,
	"_torch.parameters":       lister(Parameters, false),
	"_torch.named_parameters": lister(Parameters, true),
	"_torch.buffers":          lister(Buffers, false),
	"_torch.named_buffers":    lister(Buffers, true),
	"_torch.modules":          lister(Modules, false),
	"_torch.named_modules":    lister(Modules, true),
	"_torch.children":         lister(children, false),
	"_torch.named_children":   lister(children, true),
	"_torch.requires_grad":    (*State).ModuleRequiresGrad,
	"_torch.convert":          (*State).convert,
	"_torch.relocate":         (*State).relocate,
	"_torch.run_network":      (*State).runNetwork,
	"_torch.set_mode":         (*State).setMode,
	"_torch.save_modes":       (*State).saveModes,
	"_torch.restore_modes":    (*State).restoreModes,
	"_torch.opaque_module": func(st *State, _ py.Args) py.Value {
		symbol := st.In.Derived()
		st.Trainable(symbol)
		return symbol
	},
	// summarize(weights, inputs, parts) is a stack of layers that is known only by its parameters.
	"_torch.summarize": func(st *State, call py.Args) py.Value {
		result := st.Summarize(st.tensors.Contents(call.At(0)), st.tensors.Contents(call.At(1)), st.tensors.Contents(call.At(2)), call.At(1))
		if st.tensors.InferenceMode != guard.False {
			st.tensors.NoteAllocation(tensor.Of(result), st.NewOperation("forward", ""))
		}
		return result
	},
	"_torch.take_apart":  (*State).takeApart,
	"_torch.set_field":   (*State).setField,
	"_torch.note_frozen": (*State).noteFrozen,
	// load_state(module, state, assign)
	"_torch.load_state": func(st *State, call py.Args) py.Value {
		st.In.Branch(st.Flag(call.At(2), guard.False), func() { st.replaceParameters(call.At(0)) }, func() { st.overwriteParameters(call.At(0)) })
		return st.useStateDict(call.At(1), call.At(0))
	},
	"torch.save": func(st *State, call py.Args) py.Value { return st.useStateDict(call.Get(0, "obj"), nil) },
	"_torch.is_module": func(st *State, call py.Args) py.Value {
		return st.In.Bool(st.In.Where(call.At(0), func(v py.Value) guard.Guard {
			if symbol, ok := v.(*py.Symbol); ok {
				module, opaque := symbol.Facts.(*OpaqueModule)
				return guard.Of(opaque && module.IsModule)
			}
			return guard.Of(st.IsModule(py.ClassOf(v)))
		}))
	},
	// is_frozen(module) makes no guess: whatever may have a trainable parameter is not.
	"_torch.is_frozen": func(st *State, call py.Args) py.Value {
		members, trains := st.Members(call.At(0), Parameters, true), guard.False
		for _, m := range members {
			trains = st.Guards.Or(trains, st.Guards.And(m.Guard, tensor.Of(m.Value).Own().RequiresGrad))
		}
		return st.In.Bool(st.Guards.Unless(guard.Of(len(members) > 0), st.Guards.Sometimes(trains, guard.Opaque|guard.Unproven)))
	},
	"_torch.state_dict": (*State).stateDict,
}
