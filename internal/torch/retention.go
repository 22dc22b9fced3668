package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func followsUnknown(n *node, depth int) bool {
	return n.Assumed || depth > 0 && slices.ContainsFunc(n.edges, func(e edge) bool { return followsUnknown(e.node, depth-1) })
}

func isAugmented(statement syntax.Stmt) bool {
	_, ok := statement.(*syntax.AugAssign)
	return ok
}

// noteStored logs an assignment or an append that puts a graph somewhere new, in a loop outside any module.
func (w *World) noteStored(stored, holder value, store site.Store) {
	if w.in.Pass() == nil || w.in.Building > 0 || !w.Log.Wants(event.Stores) {
		return
	}
	isTensor := w.tensorness(stored) == surelyTensor
	if list, ok := stored.(*eval.List); ok && list.Kind == eval.ListKind && store.Value == nil && isAugmented(w.in.Here().Stmt) {
		holder, store.Appended = list, true
	}
	// Of several items that a list is given at once, the last stands for all.
	if items := eval.AsList(holder); store.Appended && items != nil {
		if stored = items.Last(); stored == nil {
			return
		}
	}
	collects := eval.AsList(holder) != nil || eval.AsDict(holder) != nil
	_, fromVariable := store.Value.(*syntax.Name)
	renames := holder == nil && fromVariable
	if renames || !collects && w.tensorness(stored) < mayCarryGraph || w.latestLeaf == nil {
		return
	}
	// What an unknown module returns may as well be a count or a detached figure.
	nodes := w.producers(slices.DeleteFunc(w.knownContents(stored), func(o operand) bool {
		return !o.sure && slices.ContainsFunc(o.history, func(l link) bool { return followsUnknown(l.node, 2) })
	}))
	if len(nodes) == 0 {
		return
	}
	logged := &event.Stored{
		Moment: w.moment(), Store: w.placed(store), Value: stored, IsTensor: isTensor, Producers: nodes,
		InContainer: collects, LatestLeaf: w.latestLeaf,
	}
	if list := eval.AsList(holder); collects && (list == nil || !list.IsBounded()) {
		logged.Items = alternatives(w.itemsOf(holder))
	}
	w.Log.Add(logged)
}

// knownContents is contents for one level, and takes no unknown for a tensor.
func (w *World) knownContents(v value) (found []operand) {
	const maxItems = 8
	items := w.itemsOf(v)
	if _, isChoice := v.(*eval.Choice); !isChoice && items == nil {
		items = []eval.Guarded{{Guard: guard.True, Value: v}}
	}
	for _, item := range items[:min(len(items), maxItems)] {
		if tensorOf(item.Value) != nil {
			found = w.appendOperands(found, item.Guard, item.Value.(*eval.Symbol), false)
		}
	}
	return found
}
