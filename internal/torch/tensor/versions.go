package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
)

// Save records the current versions of the operands' memory, where g holds.
func (st *State) Save(n *Node, operands []Operand, g guard.Guard, isOutput bool) {
	for _, o := range operands {
		for _, s := range o.Storages {
			saves := st.Guards.All(g, o.Guard, s.Guard)
			st.checkSavable(n, o, s.Storage, saves)
			st.saveStorage(n, s.Storage, saves, isOutput)
		}
		for i := range n.Edges {
			n.Edges[i].Saved = n.Edges[i].Saved || n.Edges[i].Variable == o.Variable
		}
	}
}

func (st *State) saveStorage(n *Node, s *Storage, g guard.Guard, isOutput bool) {
	if g == guard.False || st.SavingDisabled {
		return
	}
	s.savedBy = n
	for i := range n.Saved {
		if known := &n.Saved[i]; known.Storage == s && known.Version == len(s.Writes) {
			known.Guard = st.Guards.Or(known.Guard, g)
			return
		}
	}
	n.Saved = st.savedSlab.Append(n.Saved, SavedTensor{g, s, len(s.Writes), isOutput})
}

// BumpVersion raises the version of the operands' memory.
func (st *State) BumpVersion(operands []Operand, write *event.Write) {
	clear(st.ItemCache)
	for _, o := range operands {
		if !o.IsCertain {
			continue
		}
		write.Through = write.Through || o.IsView || o.aliased
		for _, s := range o.Storages {
			if s.savedBy != nil {
				s.Writes = append(s.Writes, guardedWrite{st.Guards.All(write.Guard, o.Guard, s.Guard), write})
			}
		}
	}
}

// RenewStorage gives a variable new memory, with a version counter of its own, where g holds.
func (st *State) RenewStorage(v *Variable, g guard.Guard) {
	g = st.Scope(v, g)
	storages := []StorageRef{{g, &Storage{Owner: v}}}
	for _, s := range v.Storages {
		if s.Guard = st.Guards.Unless(s.Guard, g); s.Guard != guard.False {
			storages = append(storages, s)
		}
	}
	v.Storages = storages
}

// CheckInPlace logs a write that PyTorch refuses, where grad mode is on.
func (st *State) CheckInPlace(operands []Operand, write *event.Write, gradEnabled guard.Guard) {
	for _, o := range operands {
		if o.Leaf == nil || o.Leaf.Assumed || !o.IsCertain {
			continue
		}
		g := st.Guards.All(write.Guard, o.Guard, gradEnabled, o.RequiresGrad, st.IsLeaf(o.Variable))
		st.LogFailure(g, &event.LeafWritten{Guard: g, Leaf: o.Leaf, Write: write})
	}
}
