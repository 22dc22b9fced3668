package tensor

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
)

// Operand is one of the tensors that an argument can be.
type Operand struct {
	Base
	*Tensor
	Via *py.Symbol
}

// Operands lists the tensors that a value can be. Evidence says that only a tensor can stand here.
func (st *State) Operands(v py.Value, evidence bool) []Operand {
	if symbol, ok := v.(*py.Symbol); ok {
		return st.appendOperands(nil, guard.True, symbol, evidence)
	}
	var found []Operand
	if _, ok := v.(*py.Choice); ok {
		for _, alternative := range st.In.Alternatives(v) {
			if symbol, ok := alternative.Value.(*py.Symbol); ok {
				found = st.appendOperands(found, alternative.Guard, symbol, evidence)
			}
		}
	}
	return found
}

func (st *State) appendOperands(found []Operand, g guard.Guard, symbol *py.Symbol, evidence bool) []Operand {
	t := st.Adopt(symbol)
	if t == nil {
		return found
	}
	if evidence && g == guard.True {
		st.Confirm(symbol, t)
	}
	st.In.Spend(len(t.Bases) / 8)
	for _, b := range t.Bases {
		if b.Guard = st.Guards.And(g, b.Guard); st.In.Possible(b.Guard) {
			if found == nil {
				found = st.operandSlab.Slice(len(t.Bases))[:0]
			}
			found = st.operandSlab.Append(found, Operand{b, t, symbol})
			if st.OnRead != nil {
				st.OnRead(found[len(found)-1])
			}
		}
	}
	return found
}

// Contents lists the tensors in a value and in the containers that it is made of.
func (st *State) Contents(v py.Value) []Operand {
	var found []Operand
	var visit func(g guard.Guard, v py.Value, depth int)
	visit = func(g guard.Guard, v py.Value, depth int) {
		if depth > st.Limits.Nesting || g == guard.False {
			return
		}
		st.In.Spend(1)
		if list := py.AsList(v); list != nil {
			for _, item := range st.In.Live(list) {
				visit(st.Guards.And(g, item.Guard), item.Value, depth+1)
			}
			return
		}
		switch v := v.(type) {
		case *py.Symbol:
			found = st.appendOperands(found, g, v, false)
		case *eval.Generator:
			visit(g, st.In.ToList(v), depth)
		case *py.Choice:
			for _, alternative := range st.In.Alternatives(v) {
				visit(st.Guards.And(g, alternative.Guard), alternative.Value, depth)
			}
		case *py.Dict:
			for e := range st.In.Entries(v) {
				visit(st.Guards.And(g, e.Guard), e.Value, depth+1)
			}
		case *py.Instance:
			if d := py.AsDict(v); d != nil {
				visit(g, d, depth)
			} else if v.Class.Has("__holds_tensors__") {
				visit(g, v.Attrs, depth)
			}
		}
	}
	visit(guard.True, v, 0)
	return found
}

// KnownContents is Contents for one level, and takes no unknown for a tensor.
func (st *State) KnownContents(v py.Value) (found []Operand) {
	items := st.ItemsOf(v)
	if _, isChoice := v.(*py.Choice); !isChoice && items == nil {
		items = []py.Guarded{{Guard: guard.True, Value: v}}
	}
	for _, item := range items[:min(len(items), st.Limits.StoredItems)] {
		if Of(item.Value) != nil {
			found = st.appendOperands(found, item.Guard, item.Value.(*py.Symbol), false)
		}
	}
	return found
}

// Leaves lists the tensors in a list of parameters, or of groups of them.
func (st *State) Leaves(list py.Value) []Operand {
	var found []Operand
	for _, o := range st.Contents(list) {
		if o.Leaf != nil {
			found = append(found, o)
		}
	}
	return found
}
