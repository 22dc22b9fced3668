package tensor

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Kind says how likely a value is to be a tensor.
type Kind uint8

// The kinds, from the least likely.
const (
	NotTensor     Kind = iota
	MayBeAnything      // an unknown without facts
	MayCarryGraph
	SurelyTensor
)

// KindOf returns the highest kind among the alternatives of a value.
func (st *State) KindOf(v py.Value) Kind {
	switch v := v.(type) {
	case *py.Symbol:
		switch t := Of(v); {
		case t != nil && t.IsCertain:
			return SurelyTensor
		case t != nil && t.Own().RequiresGrad != guard.False && t.Own().RequiresGrad != st.UnknownRequiresGrad:
			return MayCarryGraph
		case t != nil || v.Facts == nil && v.Class == nil && v.Path == "":
			return MayBeAnything
		}
	case *py.Choice:
		most := NotTensor
		for _, alternative := range v.Alternatives {
			most = max(most, st.KindOf(alternative.Value))
		}
		return most
	}
	return NotTensor
}

// UncertainIf makes a result no more surely a tensor than its input was, and returns it.
func (st *State) UncertainIf(kind Kind, result py.Value) py.Value {
	if t := Of(result); t != nil && kind != SurelyTensor {
		t.IsCertain, result.(*py.Symbol).Class = false, nil
	}
	return result
}

// HoldsTensor reports whether a value is a tensor, or a list with one.
func (st *State) HoldsTensor(v py.Value) bool {
	isTensor := func(v py.Value) bool { return st.KindOf(v) >= MayCarryGraph }
	list := py.AsList(v)
	return isTensor(v) || list != nil && slices.ContainsFunc(list.Values(), isTensor)
}

// Matters reports whether a value is a tensor that may have a graph.
func (st *State) Matters(v py.Value) bool {
	if choice, ok := v.(*py.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a py.Guarded) bool { return st.Matters(a.Value) })
	}
	t := Of(v)
	return t != nil && len(t.Bases) > 0 && t.Own().Leaf == nil && st.mayTrain(t.Own().RequiresGrad)
}
