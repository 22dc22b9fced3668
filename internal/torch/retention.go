package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// retention tracks the sums and containers that loops feed with tensors that have graphs.
type retention struct {
	// latest holds the last few stores to each holder in the source.
	latest map[syntax.Expr][]kept
	open   []keptTwice
	// latestLeaf is the leaf that an operation used last. It tells a loop over batches from one over models.
	latestLeaf *variable
	// The clock's readings at the latest call of a whole model, and of one in eval mode.
	calledAt, evaluatedAt int
}

type kept struct {
	event.Moment
	value value
	leaf  *variable
	nodes []link
}

type keptTwice struct {
	*event.GraphKept
	nodes []link
}

func (w *World) noteModelCall(model *eval.Instance) {
	if w.retention.calledAt = w.in.Tick(); w.in.Get(model.Attrs, "training") == false {
		w.retention.evaluatedAt = w.retention.calledAt
	}
}

func isSum(l link) bool { return l.Name == "+" || l.Name == "+=" || l.Name == "add" || l.Name == "cat" }

func followsUnknown(n *node, depth int) bool {
	return n.Assumed || depth > 0 && slices.ContainsFunc(n.edges, func(e edge) bool { return followsUnknown(e.node, depth-1) })
}

func isAugmented(statement syntax.Stmt) bool {
	_, ok := statement.(*syntax.AugAssign)
	return ok
}

func (w *World) noteKept(stored, holder value, store site.Store) {
	const maxRemembered, maxOpen = 8, 32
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
	if renames || !collects && w.tensorness(stored) < mayCarryGraph || len(w.retention.open) >= maxOpen || w.retention.latestLeaf == nil {
		return
	}
	// What an unknown module returns may as well be a count or a detached figure.
	nodes := w.producers(slices.DeleteFunc(w.knownContents(stored), func(o operand) bool {
		return !o.sure && slices.ContainsFunc(o.history, func(l link) bool { return followsUnknown(l.node, 2) })
	}))
	if len(nodes) == 0 || !collects && !slices.ContainsFunc(nodes, isSum) {
		return
	}
	now, earlier := kept{w.moment(), stored, w.retention.latestLeaf, nodes}, w.retention.latest[store.Holder]
	for _, before := range slices.Backward(earlier) {
		loop := site.Crossing(before.Pass, now.Pass)
		if loop == nil || !loop.Sampled || before.leaf != now.leaf {
			continue
		}
		found := &event.GraphKept{First: before.Moment, Second: now.Moment, IsTensor: isTensor, Guard: w.builtOn(nodes, before.nodes)}
		if found.Summed = found.Guard != guard.False; !found.Summed && collects {
			found.Guard = w.stillHolds(holder, before.value)
		}
		if found.Guard == guard.False {
			continue
		}
		found.Guard = w.guards.All(found.Guard, before.Guard, now.Guard, before.nodes[0].guard)
		found.Store, found.Trains, found.Evaluates = w.placed(store), w.backwardAt > before.Clock, w.retention.evaluatedAt > before.Clock
		found.Loads = w.samplers.batchAt > before.Clock && w.retention.calledAt > before.Clock
		if found.Trains || found.Evaluates || found.Loads {
			w.retention.open = append(w.retention.open, keptTwice{found, before.nodes})
			w.Log.Add(found)
		}
		break
	}
	if w.retention.latest == nil {
		w.retention.latest = map[syntax.Expr][]kept{}
	}
	w.retention.latest[store.Holder] = append(earlier[max(0, len(earlier)+1-maxRemembered):], now)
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

// builtOn returns the condition under which a sum has an earlier one among its terms, perhaps with a weight.
func (w *World) builtOn(sums, earlier []link) guard.Guard {
	isEarlier := func(e edge) bool {
		return slices.ContainsFunc(earlier, func(l link) bool { return l.node == e.node && isSum(l) })
	}
	built := guard.False
	for _, sum := range sums {
		for i := 0; i < len(sum.edges) && isSum(sum); i++ {
			if term := sum.edges[i]; isEarlier(term) || term.Name == "*" && slices.ContainsFunc(term.edges, isEarlier) {
				built = w.guards.Or(built, w.guards.And(sum.guard, term.guard))
			}
		}
	}
	return built
}

// stillHolds returns the condition under which a container that can grow has an item.
func (w *World) stillHolds(container, item value) guard.Guard {
	holds := guard.False
	if list := eval.AsList(container); list != nil && list.IsBounded() {
		return holds
	}
	for _, other := range w.itemsOf(container) {
		if other.Value == item {
			holds = w.guards.Or(holds, other.Guard)
		}
	}
	return holds
}

func (k *walk) noteDifferentiated() {
	for _, open := range k.retention.open {
		open.Differentiated = open.Differentiated || k.ran(open.nodes) != guard.False || !open.Trains && k.isBlind(open.Second.Clock)
	}
}
