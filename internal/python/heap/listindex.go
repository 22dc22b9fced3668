package heap

import (
	"iter"
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
)

// Positions gives, for each stored item, the condition under which it is the one at an index.
func (h *Heap) Positions(list *py.List, index int) map[int]guard.Guard {
	count, step, at := index, 1, 0
	if index < 0 {
		count, step, at = -index-1, -1, len(list.Items)-1
	}
	if count >= len(list.Items) {
		return nil
	}
	found := map[int]guard.Guard{}
	before := make([]guard.Guard, count+1) // before[n]: exactly n items came before
	before[0] = guard.True
	for ; at >= 0 && at < len(list.Items); at += step {
		h.client.Spend(1 + count/8)
		here := h.Simplify(list.Items[at].Guard)
		if g := h.Guards.And(here, before[count]); g != guard.False {
			found[at] = g
		}
		for n := count; n > 0; n-- {
			before[n] = h.Guards.If(here, before[n-1], before[n])
		}
		before[0] = h.Guards.Unless(before[0], here)
	}
	return found
}

func (h *Heap) RemoveAt(list *py.List, index int) {
	list.Trimmed = list.Trimmed || index == 0
	if found := h.Positions(list, index); len(found) > 0 {
		h.RemoveWhere(list, func(i int) guard.Guard { return found[i] })
	}
}

// ItemAt returns the item at an index, or nil.
func (h *Heap) ItemAt(list *py.List, index int) py.Value {
	if py.AllCertain(list.Items) {
		if index < 0 {
			index += len(list.Items)
		}
		if index < 0 || index >= len(list.Items) {
			return nil
		}
		return h.Narrow(list.Items[index].Value)
	}
	c := h.itemsAt(list, index)
	return h.Narrow(c.Total())
}

// PartialItemAt is itemAt, absent on the paths where the list is too short.
func (h *Heap) PartialItemAt(list *py.List, index int) py.Value {
	if py.AllCertain(list.Items) {
		return h.ItemAt(list, index)
	}
	c := h.itemsAt(list, index)
	return c.Partial(h.Paths)
}

func (h *Heap) itemsAt(list *py.List, index int) Chooser {
	found := h.Positions(list, index)
	c := h.NewChooser()
	for i, item := range list.Items {
		c.Add(found[i], item.Value)
	}
	return c
}

func (h *Heap) MissingItem(list *py.List) py.Value {
	if list.More != nil {
		return list.More()
	}
	return h.Lost(precision.Sampled, "")
}

// ListIndex turns an index into a position. In a sample, a loop's passes take the matching items.
func (h *Heap) ListIndex(list *py.List, index py.Value) (int, bool) {
	if number, ok := index.(*py.Number); ok {
		switch {
		case list.Sampled && number.Stage == py.LastStage:
			return -1, true
		case list.Sampled && number.Stage == py.MiddleStage:
			return 0, false
		case number.Stage == py.LastStage && number.Low != number.High:
			return -1, true
		case number.Low >= 0 && (number.Stage != py.NoStage || number.Low == number.High):
			return int(number.Low), true
		}
	}
	switch index := index.(type) {
	case int64:
		// The far end of a sample stands for an item much further on.
		if count := int64(len(list.Items)); list.Sampled && list.More == nil && count > 1 && (index == count-1 || index == -count) {
			return 0, false
		}
		return int(index), -py.MaxItems <= index && index < py.MaxItems
	case bool:
		if index {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// OverwriteAny writes at an unknown index, after which none of the old items is sure to be left.
func (h *Heap) OverwriteAny(list *py.List, value py.Value) {
	h.Journal.NoteList(list)
	list.Items = slices.Clone(list.Items)
	for i := range list.Items {
		var replacement py.Value = h.Unknown()
		if i == 0 {
			replacement = value
		}
		list.Items[i].Value = h.Overwrite(list.Birth, list.Items[i].Value, replacement)
	}
}

// Bounds resolves a slice of a sequence of known length to the indices that it takes.
func (h *Heap) Bounds(slice *py.Slice, length int) (indices []int, ok bool) {
	ok = true
	part := func(value py.Value, fallback int) int {
		switch value := h.Plain(value).(type) {
		case py.NoneType:
			return fallback
		case int64:
			return int(max(min(value, py.Unbounded), -py.Unbounded))
		}
		ok = false
		return fallback
	}
	step := part(slice.Step, 1)
	lowest, highest := 0, length
	if step < 0 {
		lowest, highest = -1, length-1
	}
	place := func(at int) int {
		if at < 0 {
			at += length
		}
		return max(lowest, min(at, highest))
	}
	from, to := -py.Unbounded, py.Unbounded
	if step < 0 {
		from, to = to, from
	}
	at, stop := place(part(slice.Start, from)), place(part(slice.Stop, to))
	for ; step > 0 && at < stop || step < 0 && at > stop; at += step {
		indices = append(indices, at)
	}
	return indices, ok
}

// SliceList is list[slice]. Where the bounds are not known, oneOf may say more of the items than that they are unknown.
func (h *Heap) SliceList(list *py.List, slice *py.Slice, oneOf func(*py.List) py.Value) py.Value {
	live := h.Live(list)
	indices, ok := h.Bounds(slice, len(live))
	if !ok || list.Sampled && len(indices) == 0 && len(live) > 0 {
		sample := h.SampleOfUnknowns(list.Kind)
		for i := range sample.Items {
			if item := oneOf(list); item != nil {
				sample.Items[i].Value = item
			}
		}
		return sample
	}
	part := &py.List{Kind: list.Kind, Birth: h.Now(), Sampled: list.Sampled, More: list.More}
	start, _ := h.Plain(slice.Start).(int64)
	part.Trimmed = start < 0
	if step := h.Plain(slice.Step); !py.AllCertain(live) && (step == py.None || step == int64(1)) {
		started, stopped := h.pastBound(live, slice.Start, guard.True), h.pastBound(live, slice.Stop, guard.False)
		for i, item := range live {
			if g := h.Guards.Unless(h.Guards.And(item.Guard, started[i]), stopped[i]); g != guard.False {
				part.Add(g, item.Value)
			}
		}
		return part
	}
	for _, at := range indices {
		part.Add(live[at].Guard, live[at].Value)
	}
	return part
}

// pastBound gives, for each item, the condition under which it lies at or after a slice's bound.
// An item's index depends on which of the others are there. Open is the answer for a bound that is None.
func (h *Heap) pastBound(items []py.Guarded, bound py.Value, open guard.Guard) []guard.Guard {
	index, isGiven := h.Plain(bound).(int64)
	switch count := int64(len(items)); {
	case !isGiven:
		return slices.Repeat([]guard.Guard{open}, len(items))
	case index == 0 || index >= count || index <= -count:
		return slices.Repeat([]guard.Guard{guard.Of(index <= 0)}, len(items))
	case index > 0:
		return h.afterAtLeast(slices.All(items), len(items), int(index))
	}
	past := h.afterAtLeast(slices.Backward(items), len(items), int(-index))
	for i, far := range past {
		past[i] = h.Guards.Not(far)
	}
	return past
}

// afterAtLeast gives, for each item of a walk over a list, the condition under which so many came before it.
func (h *Heap) afterAtLeast(walk iter.Seq2[int, py.Guarded], length, count int) []guard.Guard {
	found := make([]guard.Guard, length)
	atLeast := make([]guard.Guard, count+1)
	atLeast[0] = guard.True
	for i, item := range walk {
		h.client.Spend(1 + count/8)
		found[i] = atLeast[count]
		for n := count; n > 0; n-- {
			atLeast[n] = h.Guards.If(item.Guard, atLeast[n-1], atLeast[n])
		}
	}
	return found
}
