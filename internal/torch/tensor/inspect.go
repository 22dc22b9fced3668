package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Facts is what is known of a tensor at one moment. Each guard is relative to Path.
type Facts struct {
	Path           guard.Guard
	Requires, Leaf guard.Guard
	// Producer made the tensor's graph, if one operation did on all paths.
	Producer *event.Operation
	storages []*Storage
}

// Inspect returns the facts of a value that is surely a tensor.
func (st *State) Inspect(v py.Value) (Facts, bool) {
	if st.KindOf(v) < MayCarryGraph {
		return Facts{}, false
	}
	of := st.Operands(v, false)
	facts := Facts{Path: st.In.Paths, Requires: st.RequiresGrad(of)}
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
	return facts, len(of) > 0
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
