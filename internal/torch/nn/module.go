package nn

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// IsModule reports whether a class derives from nn.Module.
func (st *State) IsModule(class *py.Class) bool { return class.Is(st.ModuleClass()) }

func (st *State) callModule(call py.Args) py.Value {
	return st.In.Map(call.At(0), func(self py.Value) py.Value {
		module, ok := self.(*py.Instance)
		if !ok {
			return nil
		}
		st.noteOwner()
		st.noteUse(module, true)
		outer := st.Layer
		if st.Layer = nil; module.Class.Module.IsModel {
			st.Layer = &event.Layer{Built: st.SiteOf(st.In.Get(module.Attrs, builtAttr))}
			if !module.Class.Has("_is_part") {
				st.Layer.Class = module.Class.Name
			}
		}
		method := "forward"
		if st.In.Get(module.Attrs, "_hooks_of_model_") != nil {
			method = "_forward_with_hooks"
		}
		caller := st.Running
		st.Running = module
		st.In.Building++
		result := st.In.CallMethod(module, method, call.After(1))
		st.In.Building--
		st.Layer, st.Running = outer, caller
		st.noteCall(module, result)
		return result
	})
}

// Parametrized computes a tensor that a parametrization has taken over, as each read of it does. It returns nil for any other name.
func (st *State) Parametrized(module *py.Instance, name string) py.Value {
	computed, _ := st.In.Plain(st.In.Get(module.Attrs, computedAttr)).(*py.Instance)
	if computed == nil || !computed.Class.Is(st.Class("torch.nn.ModuleDict")) {
		return nil
	}
	if byName := py.AsDict(st.In.Get(computed.Attrs, itemsAttr)); byName != nil && st.In.Get(byName, name) != nil {
		return st.In.CallMethod(st.In.Get(byName, name), "forward", py.Args{})
	}
	return nil
}

// ModuleRequiresGrad is Module.requires_grad_(requires_grad).
func (st *State) ModuleRequiresGrad(call py.Args) py.Value {
	wanted := st.Flag(call.Get(1, "requires_grad"), guard.True)
	for _, m := range st.Members(call.At(0), Parameters, true) {
		st.tensors.SetRequiresGrad(tensor.Of(m.Value).Own(), m.Guard, wanted)
	}
	return call.At(0)
}

// IsFrozen reports whether a value is a known module that has parameters, of which none requires grad.
func (st *State) IsFrozen(module py.Value) bool {
	instance, ok := st.In.Narrow(module).(*py.Instance)
	if !ok || !st.IsModule(instance.Class) {
		return false
	}
	parameters := st.Members(instance, Parameters, true)
	return len(parameters) > 0 && !slices.ContainsFunc(parameters, func(m Member) bool {
		return st.In.Possible(st.Guards.And(m.Guard, tensor.Of(m.Value).Own().RequiresGrad))
	})
}

// StandIn chooses a base for a class whose real one is unknown: whatever has a forward and an unknown base is a module.
func (st *State) StandIn(class *py.Class) *py.Class {
	module := st.ModuleClass()
	switch {
	case class.Is(module) || class.Has("backward"):
		return nil
	case class.Has("training_step") && class.Has("configure_optimizers"):
		return st.Class("lightning.LightningModule")
	case class.Has("forward"):
		return module
	}
	return nil
}

// InputFor returns a maker of inputs for a module whose callers are not known.
// One with many parameters may well be a whole network, and its input plain data.
func (st *State) InputFor(module py.Value) func() py.Value {
	const wholeNetwork = 8
	if len(st.Members(module, Parameters, true)) >= wholeNetwork {
		return func() py.Value { return st.tensors.Data(false) }
	}
	return st.tensors.Activation
}
