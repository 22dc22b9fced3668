package nn

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// OpaqueModule is what is known of a callable that cannot be followed. One leaf
// stands for its parameters, and use is the evidence that it has any.
type OpaqueModule struct {
	Weights *py.Symbol
	// Trains is the Unproven atom for "it has trainable parameters".
	Trains guard.Guard
	// IsModule says that it was used as only an nn.Module is.
	IsModule bool
	// IsShown says that it was so used itself, and is not just an attribute of such a module.
	IsShown bool
	parent  *OpaqueModule
	parts   []*OpaqueModule
}

// Opaque takes an unknown for a callable that may be a module. It returns nil if the symbol is known to be something else.
func (st *State) Opaque(symbol *py.Symbol) *OpaqueModule {
	if module, ok := symbol.Facts.(*OpaqueModule); ok {
		return module
	}
	if t := tensor.Of(symbol); t != nil && t.IsCertain || symbol.Class != nil || symbol.Path != "" {
		return nil
	}
	module := &OpaqueModule{Trains: st.Unproven()}
	module.Weights = st.tensors.Parameter(py.Args{Keywords: []py.Keyword{{Name: "summary", Value: true}, {Name: "assumed", Value: true}}}).(*py.Symbol)
	v := tensor.Of(module.Weights).Own()
	v.Born, v.RequiresGrad = guard.True, module.Trains
	symbol.Facts, symbol.NotNone = module, symbol.NotNone || symbol.Parent == nil
	return module
}

// IsOpaqueModule reports whether a value is an unknown that has been used as a module.
func IsOpaqueModule(v py.Value) bool {
	symbol, ok := v.(*py.Symbol)
	if ok {
		_, ok = symbol.Facts.(*OpaqueModule)
	}
	return ok
}

// Trainable records the evidence that a symbol is a module with parameters.
func (st *State) Trainable(symbol *py.Symbol) *OpaqueModule {
	module := st.Opaque(symbol)
	if module != nil {
		module.IsModule, module.IsShown = true, true
		st.Guards.Confirm(module.Trains)
	}
	return module
}

// Submodule takes an attribute or an item of an unknown module for a part of it, and returns the symbol.
func (st *State) Submodule(parent *OpaqueModule, symbol *py.Symbol) *py.Symbol {
	if symbol.Facts == nil && parent.IsModule {
		if module := st.Opaque(symbol); module != nil {
			// A part of a frozen module is frozen; whether a part has parameters at all is open.
			v := tensor.Of(module.Weights).Own()
			v.RequiresGrad = st.Guards.And(v.RequiresGrad, tensor.Of(parent.Weights).Own().RequiresGrad)
			module.parent, module.IsModule, parent.parts = parent, true, append(parent.parts, module)
		}
	}
	return symbol
}

// OpaqueAttr returns an attribute of an unknown module, or nil if nothing is known of it.
func (st *State) OpaqueAttr(object *py.Symbol, module *OpaqueModule, name string) py.Value {
	switch {
	case !module.IsModule:
		return nil
	case name == "weight" || name == "bias":
		st.Guards.Confirm(module.Trains)
		return module.Weights
	case name == "module":
		return object
	}
	return nil
}

// Parameters lists the leaves of the module and of the parts that the program has used.
func (m *OpaqueModule) Parameters() []*py.Symbol {
	all := []*py.Symbol{m.Weights}
	for _, part := range m.parts {
		all = append(all, part.Parameters()...)
	}
	return all
}

// Summarize stands for a stack of layers by one node, which saves its weights and can be run once.
// The parts are further parameters that it may use.
func (st *State) Summarize(weights, inputs, parts []tensor.Operand, source py.Value) py.Value {
	symbol := st.In.Derived(source)
	t := st.tensors.Attach(symbol)
	t.Permuted = true
	n := &tensor.Node{Operation: st.NewOperation("forward", ""), Frees: guard.True}
	n.IsSummary = true
	st.tensors.Connect(n, weights, guard.True)
	st.tensors.Connect(n, inputs, guard.True)
	st.tensors.Connect(n, parts, st.tensors.UnknownRequiresGrad)
	requires := st.Guards.Or(st.tensors.RequiresGrad(weights), st.tensors.RequiresGrad(inputs))
	st.tensors.Produce(t.Own(), n, st.Guards.Or(requires, st.Guards.And(st.tensors.UnknownRequiresGrad, st.tensors.RequiresGrad(parts))))
	t.Own().InheritFrozen(weights)
	t.Own().InheritFrozen(inputs)
	if n.Live == guard.False {
		st.tensors.MarkNoGrad(symbol, n.Operation, weights)
	}
	if n.Live != guard.False {
		st.tensors.Save(n, weights, st.Guards.Not(st.In.Simplify(st.tensors.AutocastEnabled)), false)
	}
	return symbol
}
