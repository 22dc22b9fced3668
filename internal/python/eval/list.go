package eval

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
	// filled is true if the list has any item. It is nil unless all came from a loop over data that may be empty.
	filled *Symbol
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
	in.journal.noteList(list)
	g := in.writeGuard(list.born)
	if list.Kind == SetKind {
		g = in.Guards.Unless(g, in.holdsExactly(list, value))
	}
	if !in.inLoopThatMayBeEmpty(list.born) || !isPlainData(value) {
		list.filled = nil
	} else if len(list.items) == 0 {
		list.filled = in.Derived()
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

func (in *Interp) inLoopThatMayBeEmpty(born birth) bool {
	for pass := in.pass; pass != nil && pass.Began > born.clock; pass = pass.Outer {
		if pass.MayBeEmpty {
			return true
		}
	}
	return false
}

// isFilled returns the condition that the loops which filled a list had any pass.
func (in *Interp) isFilled(list *List) guard.Guard {
	if list.filled == nil {
		return guard.True
	}
	return in.symbolTruth(list.filled)
}

// mayGrow notes that code which was not followed may have added items.
func (in *Interp) mayGrow(list *List) {
	in.Under(in.Opaque(), func() { in.Append(list, in.Unknown()) })
	list.Sampled = true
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
	in.journal.noteList(list)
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

func (l *List) lengthSymbol(in *Interp) *Symbol {
	if l.length == nil {
		l.length = in.Derived()
	}
	return l.length
}

func (in *Interp) extend(list *List, iterable Value) {
	added, wasEmpty := in.ToList(iterable), len(list.items) == 0
	for _, item := range in.Live(added) {
		in.Under(item.Guard, func() { in.Append(list, item.Value) })
	}
	if list.Sampled = list.Sampled || added.Sampled; wasEmpty {
		list.filled = added.filled
	}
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
	return in.Either(in.isFilled(list), in.count(in.Live(list), list.Sampled, func() *Symbol { return list.lengthSymbol(in) }), int64(0))
}

// Values lists the items of every path.
func (l *List) Values() []Value {
	values := make([]Value, len(l.items))
	for i, item := range l.items {
		values[i] = item.Value
	}
	return values
}
