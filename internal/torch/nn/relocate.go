package nn

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// relocate(value, device, dtype) is a wrapper's move or cast of a module, or of the tensors in some data. Autograd sees no copy.
func (st *State) relocate(call py.Args) py.Value {
	to, _ := st.facts.ReadConversion("to", py.Args{Keywords: []py.Keyword{{Name: "device", Value: call.At(1)}, {Name: "dtype", Value: call.At(2)}}})
	if to.Moves == guard.False && to.Casts == guard.False {
		return call.At(0)
	}
	relocateData := func(v py.Value) py.Value {
		return st.facts.WithFacts(v, func(t *tensor.Tensor) meta.Meta { return st.facts.Relocated(t.Meta, to) })
	}
	return st.In.Map(call.At(0), func(v py.Value) py.Value {
		if !st.IsModule(py.ClassOf(v)) {
			return relocateData(v)
		}
		for _, m := range st.Members(v, Modules, true) {
			if module, ok := m.Value.(*py.Instance); ok {
				st.relocateOwn(module, m.Guard, to, relocateData)
			}
		}
		return v
	})
}

func (st *State) relocateOwn(module *py.Instance, g guard.Guard, to infer.Conversion, relocateData func(py.Value) py.Value) {
	if st.overridesApply(module) {
		st.convertOwn(module, g, to, relocateData)
		return
	}
	for _, member := range st.ownTensors(module) {
		st.facts.Place(tensor.Of(member.Value), st.Guards.And(g, member.Guard), to)
	}
}

// runNetwork(network, input, output) refuses an input that is not where the weights are, and gives back the output, which is there.
func (st *State) runNetwork(call py.Args) py.Value {
	var weights []py.Value
	for _, m := range st.Members(call.At(0), Parameters, true) {
		// Most networks have no known device, and the first weight shows it.
		if t := tensor.Of(m.Value); t == nil || t.Meta.Device == nil {
			return call.At(2)
		}
		weights = append(weights, m.Value)
	}
	if len(weights) > 0 {
		st.facts.RunNetwork(weights, call.At(1), call.At(2))
	}
	return call.At(2)
}
