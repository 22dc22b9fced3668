package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// Facts is what is known of a tensor at one moment. Each guard is relative to Path.
type Facts struct {
	Path           guard.Guard
	Requires, Leaf guard.Guard
	// Producer made the tensor's graph, if one operation did on all paths.
	Producer *event.Operation
	storages []*storage
}

// Inspect returns the facts of a value that is surely a tensor.
func (w *World) Inspect(v value) (Facts, bool) {
	if w.tensorness(v) < mayCarryGraph {
		return Facts{}, false
	}
	of := w.operands(v, false)
	facts := Facts{Path: w.in.Path(), Requires: w.requires(of)}
	for _, o := range of {
		if !o.isView {
			facts.Leaf = w.guards.Or(facts.Leaf, w.guards.And(o.guard, w.isLeaf(o.variable)))
		}
		for _, s := range o.storages {
			facts.storages = append(facts.storages, s.storage)
		}
	}
	if len(of) == 1 && len(of[0].history) == 1 && of[0].history[0].leaf == nil && !of[0].history[0].lost {
		facts.Producer = of[0].history[0].Operation
	}
	return facts, len(of) > 0
}

// SavedBy returns the latest operation that has saved the tensor's memory, and the condition for that.
func (f Facts) SavedBy() (*event.Operation, guard.Guard) {
	if len(f.storages) != 1 || f.storages[0].savedBy == nil {
		return nil, guard.False
	}
	n := f.storages[0].savedBy
	for _, s := range n.saved {
		if s.storage == f.storages[0] {
			return n.Operation, s.guard
		}
	}
	return nil, guard.False
}

// Show implements eval.Library.
func (w *World) Show(symbol *eval.Symbol) string {
	if isOpaqueModule(symbol) {
		return " module"
	}
	t := tensorOf(symbol)
	switch {
	case t == nil || len(t.bases) == 0:
		return ""
	case t.own().requires == guard.False:
		return " tensor"
	case w.guards.Proven(t.own().requires) == guard.False:
		return " tensor, perhaps with a graph"
	}
	return " tensor with a graph"
}
