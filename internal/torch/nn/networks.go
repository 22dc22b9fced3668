package nn

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// takeApart(module) notes that the module's parameters may be used in ways that no model knows.
// It does so on every path, which can only silence a rule.
func (st *State) takeApart(call py.Args) py.Value {
	for _, leaf := range st.parametersOf(call.At(0)) {
		leaf.Exact = false
	}
	return py.None
}

// setField(result, key, value) gives a summary's result a field with a graph of its own. Every other field keeps the whole result's graph.
func (st *State) setField(call py.Args) py.Value {
	st.In.Each(call.At(0), func(result py.Value) {
		symbol, ok := result.(*py.Symbol)
		if !ok {
			return
		}
		if symbol.Attrs == nil {
			symbol.Attrs = &py.Dict{Birth: st.In.Now()}
		}
		key := st.In.Plain(call.At(1))
		st.In.Put(symbol.Attrs, py.PairKey{First: st.In.KeyOf(key)}, call.At(2))
		if name, isName := key.(string); isName {
			st.In.Put(symbol.Attrs, name, call.At(2))
		}
	})
	return py.None
}

// noteFrozen(result, place) notes that the result lacks a graph because the call at the place froze its parameters.
func (st *State) noteFrozen(call py.Args) py.Value {
	place := st.SiteOf(call.At(1))
	symbol, ok := st.In.Plain(call.At(0)).(*py.Symbol)
	if !ok || place == nil || symbol.Origin != nil || tensor.Of(symbol) == nil {
		return py.None
	}
	if st.tensors.RequiresGrad(st.tensors.Operands(symbol, false)) == guard.False {
		cut := &event.Cut{Operation: st.NewOperation("loading the adapter frozen", "")}
		cut.Site, cut.Layer, symbol.Origin = place, nil, cut
	}
	return py.None
}
