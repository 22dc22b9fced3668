package heap

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// NewList makes a list, tuple or set of values.
func (h *Heap) NewList(kind py.SequenceKind, values ...py.Value) *py.List {
	list := h.EmptyList(kind, len(values))
	for _, value := range values {
		list.Items = append(list.Items, py.Guarded{Guard: guard.True, Value: value})
	}
	return list
}

// EmptyList makes a list, tuple or set with room for so many items.
func (h *Heap) EmptyList(kind py.SequenceKind, room int) *py.List {
	list := h.listSlab.New()
	list.Kind, list.Birth, list.Items = kind, h.Now(), h.GuardedSlab.Slice(min(room, py.MaxItems))[:0]
	return list
}

// Tuple makes a tuple.
func (h *Heap) Tuple(values ...py.Value) *py.List { return h.NewList(py.TupleKind, values...) }

// writeGuard is the current path as seen from an object: True if every holder of the object is on it.
func (h *Heap) writeGuard(holder py.Birth) guard.Guard {
	if h.Guards.Implies(holder.Guard, h.Paths) {
		return guard.True
	}
	return h.Guards.Restrict(h.Paths, holder.Guard)
}

// Append adds an item on the current paths.
func (h *Heap) Append(list *py.List, value py.Value) {
	h.Journal.NoteList(list)
	g := h.writeGuard(list.Birth)
	if list.Kind == py.SetKind {
		g = h.Guards.Unless(g, h.HoldsExactly(list, value))
	}
	if !h.inLoopThatMayBeEmpty(list.Birth) || !py.IsPlainData(value) {
		list.Filled = nil
	} else if len(list.Items) == 0 {
		list.Filled = h.Derived()
	}
	list.Items = h.GuardedSlab.Grow(list.Items)
	list.Add(g, value)
	list.Length = nil
	list.Sampled = list.Sampled || h.OutlivesSample(list.Birth)
	if list.Limit > 0 {
		h.RemoveAt(list, -list.Limit-1)
	}
}

func (h *Heap) HoldsExactly(list *py.List, value py.Value) guard.Guard {
	h.client.Spend(len(list.Items) / 16)
	holds := guard.False
	for _, item := range list.Items {
		if item.Value == value {
			holds = h.Guards.Or(holds, item.Guard)
		}
	}
	return holds
}

// OutlivesSample reports whether an object is older than a sampled loop that is running.
func (h *Heap) OutlivesSample(born py.Birth) bool {
	return h.anyPassSince(born, func(pass *site.Pass) bool { return pass.Sampled })
}

func (h *Heap) inLoopThatMayBeEmpty(born py.Birth) bool {
	return h.anyPassSince(born, func(pass *site.Pass) bool { return pass.MayBeEmpty })
}

// anyPassSince tests the running passes that began after an object was made.
func (h *Heap) anyPassSince(born py.Birth, test func(*site.Pass) bool) bool {
	for pass := h.InPass; pass != nil && pass.Began > born.Clock; pass = pass.Outer {
		if test(pass) {
			return true
		}
	}
	return false
}

// IsFilled returns the condition that the loops which filled a list had any pass.
func (h *Heap) IsFilled(list *py.List) guard.Guard {
	if list.Filled == nil {
		return guard.True
	}
	return h.SymbolTruth(list.Filled)
}

// MayGrow notes that code which was not followed may have added items.
func (h *Heap) MayGrow(list *py.List) {
	h.Under(h.Opaque(), func() { h.Append(list, h.Unknown()) })
	list.Sampled = true
}

// Live returns the items that are there on some current path. The caller must not change the result.
func (h *Heap) Live(list *py.List) []py.Guarded {
	if py.AllCertain(list.Items) {
		return list.Items[:len(list.Items):len(list.Items)]
	}
	live := h.GuardedSlab.Slice(len(list.Items))[:0]
	for _, item := range list.Items {
		if g := h.Simplify(item.Guard); g != guard.False {
			live = append(live, py.Guarded{Guard: g, Value: item.Value})
		}
	}
	return live
}

func (h *Heap) ListOf(kind py.SequenceKind, items []py.Guarded, sampled bool) *py.List {
	list := h.EmptyList(kind, len(items))
	list.Items, list.Sampled = append(list.Items, items[:cap(list.Items)]...), sampled
	return list
}

func (h *Heap) SampleOfUnknowns(kind py.SequenceKind) *py.List {
	list := h.NewList(kind, h.Unknown(), h.Unknown())
	list.Sampled = true
	return list
}

// RemoveWhere drops each item on the current paths where gone gives a guard that holds.
func (h *Heap) RemoveWhere(list *py.List, gone func(index int) guard.Guard) {
	h.Journal.NoteList(list)
	path := h.writeGuard(list.Birth)
	kept := make([]py.Guarded, 0, len(list.Items))
	for i, item := range list.Items {
		h.client.Dropping(item.Value)
		if item.Guard = h.Guards.Unless(item.Guard, h.Guards.And(path, gone(i))); item.Guard != guard.False {
			kept = append(kept, item)
		}
	}
	list.Items, list.Length = kept, nil
	list.Sampled = list.Sampled && len(kept) > 0
}

func (h *Heap) Clear(list *py.List) {
	h.RemoveWhere(list, func(int) guard.Guard { return guard.True })
}

// Forget replaces a list's items by unknowns.
func (h *Heap) Forget(list *py.List) {
	h.Clear(list)
	list.Add(h.Guards.And(h.writeGuard(list.Birth), h.Opaque()), h.Unknown())
	list.Sampled = true
}

func (h *Heap) LengthSymbol(l *py.List) *py.Symbol {
	if l.Length == nil {
		l.Length = h.Derived()
	}
	return l.Length
}

func (h *Heap) AnyItem(items []py.Guarded) guard.Guard {
	some := guard.False
	for _, item := range items {
		some = h.Guards.Or(some, item.Guard)
	}
	return some
}

// Count returns the number of items. For a sample it is a growing Number.
func (h *Heap) Count(items []py.Guarded, sampled bool, identity func() *py.Symbol) py.Value {
	const maxUncertain = 6
	certain, exactly := int64(0), []guard.Guard{guard.True}
	for _, item := range items {
		switch {
		case item.Guard == guard.True:
			certain++
		case len(exactly) > maxUncertain || sampled || len(exactly) > 1 && h.Guards.Mentions(item.Guard, guard.Opaque):
			sampled = true
		default:
			exactly = append(exactly, guard.False)
			for n := len(exactly) - 1; n > 0; n-- {
				exactly[n] = h.Guards.If(item.Guard, exactly[n-1], exactly[n])
			}
			exactly[0] = h.Guards.Unless(exactly[0], item.Guard)
		}
	}
	if sampled {
		number := py.AtLeast(identity(), max(certain, 1))
		number.Advances = true
		return h.Either(h.AnyItem(items), number, int64(0))
	}
	c := h.NewChooser()
	for n, g := range exactly {
		c.Add(g, certain+int64(n))
	}
	return h.Narrow(c.Total())
}

func (h *Heap) ListLength(list *py.List) py.Value {
	return h.Either(h.IsFilled(list), h.Count(h.Live(list), list.Sampled, func() *py.Symbol { return h.LengthSymbol(list) }), int64(0))
}
