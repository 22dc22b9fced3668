package tensor

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// Facts is what is known of a tensor at one moment, or of those in a container. Each guard is relative to Path.
type Facts struct {
	Path           guard.Guard
	Requires, Leaf guard.Guard
	// IsContainer says that the value is a list, a tuple or a dict. Requires is then about any of its tensors.
	IsContainer bool
	Meta        meta.Meta
	// Producer made the tensor's graph, if one operation did on all paths.
	Producer *event.Operation
	storages []*Storage
	// unsure holds the values of which only later use can show that they are tensors, if none is sure yet.
	unsure []*py.Symbol
}

// Inspect returns the facts of a value that may be a tensor, or hold some. IsTensor has the last word on that.
func (st *State) Inspect(v py.Value) (_ Facts, ok bool) {
	// Looking must not bring the run nearer to the end of its budget.
	defer st.Guards.Refund(st.Guards.Work())
	facts, sure, present := Facts{}, false, guard.False
	var of []Operand
	var visit func(g guard.Guard, v py.Value, depth int)
	visit = func(g guard.Guard, v py.Value, depth int) {
		symbol, isSymbol := v.(*py.Symbol)
		switch kind := st.KindOf(v); {
		case !isSymbol:
			_, isChoice := v.(*py.Choice)
			items := st.ItemsOf(v)
			facts.IsContainer = facts.IsContainer || !isChoice && len(items) > 0
			for i := 0; i < min(len(items), precision.DescribedItems) && depth < st.Limits.Nesting; i++ {
				visit(st.Guards.And(g, items[i].Guard), items[i].Value, depth+1)
			}
			if len(items) > precision.DescribedItems {
				facts.Requires = st.UnknownRequiresGrad
			}
		case kind == NotTensor:
		case Of(symbol) == nil:
			present = st.Guards.Or(present, g)
			// Taking it for a tensor now would change the run.
			facts.unsure, facts.Requires = append(facts.unsure, symbol), st.Guards.Or(facts.Requires, st.Guards.And(g, st.UnknownRequiresGrad))
		default:
			present = st.Guards.Or(present, g)
			sure, facts.unsure = sure || kind >= MayCarryGraph || Of(symbol).InBatch, append(facts.unsure, symbol)
			of = st.appendOperands(of, g, symbol, false)
		}
	}
	if visit(guard.True, v, 0); len(facts.unsure) == 0 {
		return facts, false
	}
	// Where the value is None, or an empty list, there is nothing to describe.
	facts.Path = st.Guards.And(st.In.Paths, present)
	if facts.Requires = st.Guards.Or(facts.Requires, st.RequiresGrad(of)); sure {
		facts.unsure = nil
	}
	if !facts.IsContainer {
		st.In.Under(present, func() { facts.Meta = st.MetaOf(v) })
	}
	for _, o := range of {
		if !o.IsView {
			facts.Leaf = st.Guards.Or(facts.Leaf, st.Guards.And(o.Guard, st.IsLeaf(o.Variable)))
		}
		for _, s := range o.Storages {
			facts.storages = append(facts.storages, s.Storage)
		}
	}
	if len(of) == 1 && len(of[0].History) == 1 && of[0].History[0].LeafVariable == nil && !of[0].History[0].Lost {
		facts.Producer = of[0].History[0].Operation
	}
	return facts, true
}

// IsTensor reports whether the run has shown the value to be a tensor, or to hold one.
func (f Facts) IsTensor() bool {
	return f.unsure == nil || slices.ContainsFunc(f.unsure, func(symbol *py.Symbol) bool { return Of(symbol) != nil && Of(symbol).IsCertain })
}

// SameAs reports whether two moments show the same of a tensor, though perhaps of another one.
func (f Facts) SameAs(other Facts) bool {
	return f.Path == other.Path && f.Requires == other.Requires && f.Leaf == other.Leaf && f.IsContainer == other.IsContainer &&
		f.Meta.DType.Same(other.Meta.DType) && f.Meta.Shape.Same(other.Meta.Shape) && f.Meta.Device.Same(other.Meta.Device)
}

// SavedBy returns the latest operation that has saved the tensor's memory, and the condition for that.
func (f Facts) SavedBy() (*event.Operation, guard.Guard) {
	if len(f.storages) != 1 || f.storages[0].savedBy == nil {
		return nil, guard.False
	}
	n := f.storages[0].savedBy
	for _, s := range n.Saved {
		if s.Storage == f.storages[0] {
			return n.Operation, s.Guard
		}
	}
	return nil, guard.False
}
