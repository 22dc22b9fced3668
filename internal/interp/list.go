package interp

import (
	"slices"

	"gradvet/internal/guard"
)

// SequenceKind tells lists, tuples and sets apart.
type SequenceKind uint8

// The kinds of List.
const (
	ListKind SequenceKind = iota
	TupleKind
	SetKind
)

// List is a list, tuple or set. Each item is there on the paths where its guard holds.
type List struct {
	Kind  SequenceKind
	items []Guarded
	// Sampled says that the items stand for more of their like.
	Sampled bool
	// More makes an item that the sample lacks; nil gives an unknown.
	More func() Value
	// Fields names the items of a named tuple.
	Fields []string

	born   birth
	length *Symbol
	// limit is a deque's maxlen, or 0.
	limit int
	// trimmed says that the program drops old items, by a slice of the end or a removal at the start.
	trimmed bool
}

// maxItems bounds a list; further items are dropped and the list becomes a sample.
const maxItems = 4096

// NewList makes a list, tuple or set of values.
func (in *Interp) NewList(kind SequenceKind, values ...Value) *List {
	list := &List{Kind: kind, born: in.now(), items: in.slabs.guarded.Slice(len(values))}
	for i, value := range values {
		list.items[i] = Guarded{guard.True, value}
	}
	return list
}

// Tuple makes a tuple.
func (in *Interp) Tuple(values ...Value) *List { return in.NewList(TupleKind, values...) }

// Add puts an item at the end of a list that is being built, on the paths where g holds.
func (l *List) Add(g guard.Guard, value Value) {
	if len(l.items) >= maxItems {
		l.Sampled = true
	} else if g != guard.False && value != nil {
		l.items = append(l.items, Guarded{g, value})
	}
}

// writeGuard is the current path as seen from an object: True if every holder of the object is on it.
func (in *Interp) writeGuard(holder birth) guard.Guard {
	if in.Guards.Implies(holder.guard, in.path) {
		return guard.True
	}
	return in.Guards.Restrict(in.path, holder.guard)
}

// Append adds an item on the current paths.
func (in *Interp) Append(list *List, value Value) {
	g := in.writeGuard(list.born)
	if list.Kind == SetKind {
		g = in.Guards.Unless(g, in.holdsExactly(list, value))
	}
	list.Add(g, value)
	list.length = nil
	list.Sampled = list.Sampled || in.outlivesSample(list.born)
	if list.limit > 0 {
		in.removeAt(list, -list.limit-1)
	}
}

func (in *Interp) holdsExactly(list *List, value Value) guard.Guard {
	in.Spend(len(list.items) / 16)
	holds := guard.False
	for _, item := range list.items {
		if item.Value == value {
			holds = in.Guards.Or(holds, item.Guard)
		}
	}
	return holds
}

// outlivesSample reports whether an object is older than a sampled loop that is running.
func (in *Interp) outlivesSample(born birth) bool {
	for pass := in.pass; pass != nil && pass.Began > born.clock; pass = pass.Outer {
		if pass.Sampled {
			return true
		}
	}
	return false
}

// Live returns the items that are there on some current path. The caller must not change the result.
func (in *Interp) Live(list *List) []Guarded {
	if allCertain(list.items) {
		return list.items[:len(list.items):len(list.items)]
	}
	live := make([]Guarded, 0, len(list.items))
	for _, item := range list.items {
		if g := in.Simplify(item.Guard); g != guard.False {
			live = append(live, Guarded{g, item.Value})
		}
	}
	return live
}

func allCertain(items []Guarded) bool {
	return !slices.ContainsFunc(items, func(item Guarded) bool { return item.Guard != guard.True })
}

func (in *Interp) listOf(kind SequenceKind, items []Guarded, sampled bool) *List {
	return &List{Kind: kind, born: in.now(), items: slices.Clone(items[:min(len(items), maxItems)]), Sampled: sampled}
}

func (in *Interp) sampleOfUnknowns(kind SequenceKind) *List {
	list := in.NewList(kind, in.Unknown(), in.Unknown())
	list.Sampled = true
	return list
}

// removeWhere drops each item on the current paths where gone gives a guard that holds.
func (in *Interp) removeWhere(list *List, gone func(index int) guard.Guard) {
	path := in.writeGuard(list.born)
	kept := make([]Guarded, 0, len(list.items))
	for i, item := range list.items {
		if in.Library.Matters(item.Value) {
			in.NoteProgress()
		}
		if item.Guard = in.Guards.Unless(item.Guard, in.Guards.And(path, gone(i))); item.Guard != guard.False {
			kept = append(kept, item)
		}
	}
	list.items, list.length = kept, nil
	list.Sampled = list.Sampled && len(kept) > 0
}

func (in *Interp) clear(list *List) {
	in.removeWhere(list, func(int) guard.Guard { return guard.True })
}

// forget replaces a list's items by unknowns.
func (in *Interp) forget(list *List) {
	in.clear(list)
	list.Add(in.Guards.And(in.writeGuard(list.born), in.Opaque()), in.Unknown())
	list.Sampled = true
}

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
	found := in.positions(list, index)
	c := chooser{in: in}
	for i, item := range list.items {
		c.add(found[i], item.Value)
	}
	return in.Narrow(c.total())
}

func (in *Interp) missingItem(list *List) Value {
	if list.More != nil {
		return list.More()
	}
	return in.Unknown()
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

func (l *List) lengthSymbol(in *Interp) *Symbol {
	if l.length == nil {
		l.length = in.Derived()
	}
	return l.length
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
	found := in.positions(list, at)
	list.items = slices.Clone(list.items)
	for i := range list.items {
		in.Under(found[i], func() { list.items[i].Value = in.overwrite(list.born, list.items[i].Value, value) })
	}
}

// overwriteAny writes at an unknown index, after which none of the old items is sure to be left.
func (in *Interp) overwriteAny(list *List, value Value) {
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

func (in *Interp) extend(list *List, iterable Value) {
	added := in.ToList(iterable)
	for _, item := range in.Live(added) {
		in.Under(item.Guard, func() { in.Append(list, item.Value) })
	}
	list.Sampled = list.Sampled || added.Sampled
}

func (in *Interp) anyItem(items []Guarded) guard.Guard {
	some := guard.False
	for _, item := range items {
		some = in.Guards.Or(some, item.Guard)
	}
	return some
}

// count returns the number of items. For a sample it is a growing Number.
func (in *Interp) count(items []Guarded, sampled bool, identity func() *Symbol) Value {
	const maxUncertain = 6
	certain, exactly := int64(0), []guard.Guard{guard.True}
	for _, item := range items {
		switch {
		case item.Guard == guard.True:
			certain++
		case len(exactly) > maxUncertain || sampled || len(exactly) > 1 && in.Guards.Mentions(item.Guard, guard.Opaque):
			sampled = true
		default:
			exactly = append(exactly, guard.False)
			for n := len(exactly) - 1; n > 0; n-- {
				exactly[n] = in.Guards.If(item.Guard, exactly[n-1], exactly[n])
			}
			exactly[0] = in.Guards.Unless(exactly[0], item.Guard)
		}
	}
	if sampled {
		number := atLeast(identity(), max(certain, 1))
		number.advances = true
		return in.Either(in.anyItem(items), number, int64(0))
	}
	c := chooser{in: in}
	for n, g := range exactly {
		c.add(g, certain+int64(n))
	}
	return in.Narrow(c.total())
}

func (in *Interp) listLength(list *List) Value {
	return in.count(in.Live(list), list.Sampled, func() *Symbol { return list.lengthSymbol(in) })
}

// Values lists the items of every path.
func (l *List) Values() []Value {
	values := make([]Value, len(l.items))
	for i, item := range l.items {
		values[i] = item.Value
	}
	return values
}
