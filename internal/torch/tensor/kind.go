package tensor

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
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
func (st *State) KindOf(v eval.Value) Kind {
	switch v := v.(type) {
	case *eval.Symbol:
		switch t := Of(v); {
		case t != nil && t.IsCertain:
			return SurelyTensor
		case t != nil && t.Own().RequiresGrad != guard.False && t.Own().RequiresGrad != st.UnknownRequiresGrad:
			return MayCarryGraph
		case t != nil || v.Facts == nil && v.Class == nil && v.Path == "":
			return MayBeAnything
		}
	case *eval.Choice:
		most := NotTensor
		for _, alternative := range v.Alternatives {
			most = max(most, st.KindOf(alternative.Value))
		}
		return most
	}
	return NotTensor
}

// UncertainIf makes a result no more surely a tensor than its input was, and returns it.
func (st *State) UncertainIf(kind Kind, result eval.Value) eval.Value {
	if t := Of(result); t != nil && kind != SurelyTensor {
		t.IsCertain, result.(*eval.Symbol).Class = false, nil
	}
	return result
}

// HoldsTensor reports whether a value is a tensor, or a list with one.
func (st *State) HoldsTensor(v eval.Value) bool {
	isTensor := func(v eval.Value) bool { return st.KindOf(v) >= MayCarryGraph }
	list := eval.AsList(v)
	return isTensor(v) || list != nil && slices.ContainsFunc(list.Values(), isTensor)
}

// Matters reports whether a value is a tensor that may have a graph.
func (st *State) Matters(v eval.Value) bool {
	if choice, ok := v.(*eval.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a eval.Guarded) bool { return st.Matters(a.Value) })
	}
	t := Of(v)
	return t != nil && len(t.Bases) > 0 && t.Own().Leaf == nil && st.mayTrain(t.Own().RequiresGrad)
}
