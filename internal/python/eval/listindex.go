package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
)

// positions gives, for each stored item, the condition under which it is the one at an index.
func (in *Interp) positions(list *List, index int) map[int]guard.Guard {
	count, step, at := index, 1, 0
	if index < 0 {
		count, step, at = -index-1, -1, len(list.items)-1
	}
	if count >= len(list.items) {
		return nil
	}
	found := map[int]guard.Guard{}
	before := make([]guard.Guard, count+1) // before[n]: exactly n items came before
	before[0] = guard.True
	for ; at >= 0 && at < len(list.items); at += step {
		in.Spend(1 + count/8)
		here := in.Simplify(list.items[at].Guard)
		if g := in.Guards.And(here, before[count]); g != guard.False {
			found[at] = g
		}
		for n := count; n > 0; n-- {
			before[n] = in.Guards.If(here, before[n-1], before[n])
		}
		before[0] = in.Guards.Unless(before[0], here)
	}
	return found
}

func (in *Interp) removeAt(list *List, index int) {
	list.trimmed = list.trimmed || index == 0
	if found := in.positions(list, index); len(found) > 0 {
		in.removeWhere(list, func(i int) guard.Guard { return found[i] })
	}
}

// itemAt returns the item at an index, or nil.
func (in *Interp) itemAt(list *List, index int) Value {
	if allCertain(list.items) {
		if index < 0 {
			index += len(list.items)
		}
		if index < 0 || index >= len(list.items) {
			return nil
		}
		return in.Narrow(list.items[index].Value)
	}
	c := in.itemsAt(list, index)
	return in.Narrow(c.total())
}

// partialItemAt is itemAt, absent on the paths where the list is too short.
func (in *Interp) partialItemAt(list *List, index int) Value {
	if allCertain(list.items) {
		return in.itemAt(list, index)
	}
	c := in.itemsAt(list, index)
	return c.partial(in.path)
}

func (in *Interp) itemsAt(list *List, index int) chooser {
	found := in.positions(list, index)
	c := chooser{in: in}
	for i, item := range list.items {
		c.add(found[i], item.Value)
	}
	return c
}

func (in *Interp) missingItem(list *List) Value {
	if list.More != nil {
		return list.More()
	}
	return in.Lost(precision.Sampled, "")
}

// listIndex turns an index into a position. In a sample, a loop's passes take the matching items.
func (in *Interp) listIndex(list *List, index Value) (int, bool) {
	if number, ok := index.(*Number); ok {
		switch {
		case list.Sampled && number.stage == lastStage:
			return -1, true
		case list.Sampled && number.stage == middleStage:
			return 0, false
		case number.stage == lastStage && number.low != number.high:
			return -1, true
		case number.low >= 0 && (number.stage != noStage || number.low == number.high):
			return int(number.low), true
		}
	}
	switch index := index.(type) {
	case int64:
		// The far end of a sample stands for an item much further on.
		if count := int64(len(list.items)); list.Sampled && list.More == nil && count > 1 && (index == count-1 || index == -count) {
			return 0, false
		}
		return int(index), -maxItems <= index && index < maxItems
	case bool:
		if index {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func (in *Interp) listItem(list *List, index Value) Value {
	if slice, ok := index.(*Slice); ok {
		return in.sliceList(list, slice)
	}
	if at, ok := in.listIndex(list, index); ok {
		if item := in.itemAt(list, at); item != nil {
			return item
		}
	}
	if list.More != nil {
		return list.More()
	}
	unknown := in.remember("[]", list.lengthSymbol(in), index)
	if _, anywhere := index.(*Symbol); anywhere && len(list.items) > 0 {
		if first, ok := list.items[0].Value.(*Instance); ok {
			return in.Either(in.Guards.And(list.items[0].Guard, in.equal(index, int64(0))), first, unknown)
		}
	}
	return unknown
}

func (in *Interp) setListItem(list *List, index, value Value) {
	if slice, ok := index.(*Slice); ok {
		in.replaceSlice(list, slice, value)
		return
	}
	at, ok := in.listIndex(list, index)
	if !ok {
		in.overwriteAny(list, value)
		return
	}
	in.journal.noteList(list)
	found := in.positions(list, at)
	list.items = slices.Clone(list.items)
	for i := range list.items {
		in.Under(found[i], func() { list.items[i].Value = in.overwrite(list.born, list.items[i].Value, value) })
	}
}

// overwriteAny writes at an unknown index, after which none of the old items is sure to be left.
func (in *Interp) overwriteAny(list *List, value Value) {
	in.journal.noteList(list)
	list.items = slices.Clone(list.items)
	for i := range list.items {
		var replacement Value = in.Unknown()
		if i == 0 {
			replacement = value
		}
		list.items[i].Value = in.overwrite(list.born, list.items[i].Value, replacement)
	}
}

// bounds resolves a slice of a sequence of known length to the indices that it takes.
func (in *Interp) bounds(slice *Slice, length int) (indices []int, ok bool) {
	ok = true
	part := func(value Value, fallback int) int {
		switch value := in.Plain(value).(type) {
		case NoneType:
			return fallback
		case int64:
			return int(max(min(value, unbounded), -unbounded))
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
	from, to := -unbounded, unbounded
	if step < 0 {
		from, to = to, from
	}
	at, stop := place(part(slice.Start, from)), place(part(slice.Stop, to))
	for ; step > 0 && at < stop || step < 0 && at > stop; at += step {
		indices = append(indices, at)
	}
	return indices, ok
}

func (in *Interp) sliceList(list *List, slice *Slice) Value {
	live := in.Live(list)
	indices, ok := in.bounds(slice, len(live))
	if !ok || list.Sampled && len(indices) == 0 && len(live) > 0 {
		return in.sampleOfUnknowns(list.Kind)
	}
	part := &List{Kind: list.Kind, born: in.now(), Sampled: list.Sampled, More: list.More}
	start, _ := in.Plain(slice.Start).(int64)
	part.trimmed = start < 0
	for _, at := range indices {
		part.Add(live[at].Guard, live[at].Value)
	}
	return part
}

// replaceSlice is `list[slice] = value`, or a deletion if value is nil. New items go to the end.
func (in *Interp) replaceSlice(list *List, slice *Slice, value Value) {
	var added []Guarded
	if value != nil {
		added = in.Live(in.ToList(value))
	}
	indices, ok := in.bounds(slice, len(list.items))
	if !ok || list.Sampled && len(indices) != len(list.items) {
		in.forget(list)
	} else {
		in.removeWhere(list, func(i int) guard.Guard { return guard.Of(slices.Contains(indices, i)) })
	}
	for _, item := range added {
		in.Under(item.Guard, func() { in.Append(list, item.Value) })
	}
}
