package tensor

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/core"
)

func followsUnknown(n *Node, depth int) bool {
	return n.Assumed || depth > 0 && slices.ContainsFunc(n.Edges, func(e Edge) bool { return followsUnknown(e.Node, depth-1) })
}

func isAugmented(statement syntax.Stmt) bool {
	_, ok := statement.(*syntax.AugAssign)
	return ok
}

// NoteStored logs an assignment or an append that puts a graph somewhere new, in a loop outside any module.
func (st *State) NoteStored(stored, holder py.Value, store site.Store) {
	if st.In.InPass == nil || st.In.Building > 0 || !st.Log.Wants(event.Stores) {
		return
	}
	isTensor := st.KindOf(stored) == SurelyTensor
	if list, ok := stored.(*py.List); ok && list.Kind == py.ListKind && store.Value == nil && isAugmented(st.In.Here().Stmt) {
		holder, store.Appended = list, true
	}
	// Of several items that a list is given at once, the last stands for all.
	if items := py.AsList(holder); store.Appended && items != nil {
		if stored = items.Last(); stored == nil {
			return
		}
	}
	collects := py.AsList(holder) != nil || py.AsDict(holder) != nil
	_, fromVariable := store.Value.(*syntax.Name)
	renames := holder == nil && fromVariable
	if renames || !collects && st.KindOf(stored) < MayCarryGraph || st.latestLeaf == nil {
		return
	}
	// What an unknown module returns may as well be a count or a detached figure.
	nodes := st.Producers(slices.DeleteFunc(st.KnownContents(stored), func(o Operand) bool {
		return !o.IsCertain && slices.ContainsFunc(o.History, func(l Link) bool { return followsUnknown(l.Node, 2) })
	}))
	if len(nodes) == 0 {
		return
	}
	logged := &event.Stored{
		Moment: st.Now(), Store: st.PlaceStore(store), Value: stored, IsTensor: isTensor, Producers: nodes,
		InContainer: collects, LatestLeaf: st.latestLeaf,
	}
	if list := py.AsList(holder); collects && (list == nil || !list.IsBounded()) {
		logged.Items = core.Alternatives(st.ItemsOf(holder))
	}
	st.Log.Add(logged)
}
