package eval

import (
	"cmp"
	"slices"

	"gradvet/internal/guard"
)

func iterationBuiltins() map[string]nativeFunc {
	return map[string]nativeFunc{
		"range":     (*Interp).makeRange,
		"enumerate": (*Interp).enumerate,
		"zip":       (*Interp).zip,
		"reversed":  (*Interp).reversed,
		"sorted":    (*Interp).sorted,
		"iter":      func(in *Interp, args Args) Value { return in.newIterator(args.At(0)) },
		"next":      (*Interp).takeNext,
	}
}

func (in *Interp) makeRange(args Args) Value {
	start, stop, step := Value(int64(0)), args.At(0), Value(int64(1))
	if args.At(1) != nil {
		start, stop = stop, args.At(1)
	}
	if args.At(2) != nil {
		step = args.At(2)
	}
	// Where to start is a matter of resuming; how many passes there are can decide a finding.
	start, step = in.Plain(start), in.Plain(step)
	return in.Map(stop, func(stop Value) Value { return in.rangeOf(start, in.Concrete(stop), step) })
}

func (in *Interp) rangeOf(start, stop, step Value) *Stream {
	first, startKnown := start.(int64)
	last, stopKnown := stop.(int64)
	stride, stepKnown := step.(int64)
	stream := &Stream{Length: in.Derived()}
	switch end := asNumber(stop); {
	case startKnown && stopKnown && stepKnown && stride != 0:
		stream.Length = max(0, (last-first+stride-int64(cmp.Compare(stride, 0)))/stride)
	case stride == 1 && end != nil && !stopKnown:
		stream.Length = end.plus(-first)
	}
	stream.Element = func(index Value) Value {
		number, sampled := index.(*Number)
		switch {
		case !sampled && startKnown && stepKnown:
			return first + index.(int64)*stride
		case !sampled:
			return atLeast(in.Derived(), 0)
		case stride == 1 && startKnown:
			return number.plus(first)
		case stride == 1:
			return &Number{base: number.base, offset: number.offset, low: 0, high: unbounded, advances: true, stage: number.stage}
		}
		element := &Number{base: in.Derived(), low: -unbounded, high: unbounded, advances: true}
		if startKnown && stepKnown && number.low == number.high {
			element.low = first + number.low*stride
			element.high = element.low
		} else if startKnown && (stride > 0 || !stepKnown) {
			element.low = first + number.low
			if number.high == 0 {
				element.high = first
			}
		}
		return element
	}
	return stream
}

func (in *Interp) enumerate(args Args) Value {
	start := args.Get(1, "start")
	if start == nil {
		start = int64(0)
	}
	pair := func(index, element Value) Value { return in.Tuple(in.operate("+", index, start, false), element) }
	source := in.source(args.Get(0, "iterable"))
	if stream, ok := source.(*Stream); ok {
		return &Stream{Length: stream.Length, Element: func(index Value) Value { return pair(index, stream.Element(index)) }}
	}
	if _, lazy := source.(*Generator); lazy {
		return in.Call(in.Installed("builtins.enumerate_lazily"), Positional(source, start))
	}
	list := in.ToList(source)
	live := in.Live(list)
	result := in.listOf(ListKind, live, list.Sampled)
	for i, item := range live {
		var index Value = int64(i)
		if list.Sampled {
			index = in.sampleIndex(list, i, len(live))
		} else if !allCertain(live[:i]) {
			index = in.count(live[:i], false, func() *Symbol { return in.Derived() })
		}
		result.items[i].Value = pair(index, item.Value)
	}
	return result
}

// sampleIndex is the index of one of the items of a sampled list.
func (in *Interp) sampleIndex(list *List, at, count int) *Number {
	index := &Number{base: list.lengthSymbol(in), offset: int64(at - count), low: int64(at), high: unbounded, advances: true, stage: middleStage}
	switch at {
	case 0:
		index.high, index.stage = 0, firstStage
	case count - 1:
		index.stage = lastStage
	}
	return index
}

func (in *Interp) zip(args Args) Value {
	sources := make([]Value, len(args.Positional))
	var lists []*List
	var length Value
	for i, iterable := range args.Positional {
		sources[i] = in.source(iterable)
		if _, lazy := sources[i].(*Generator); lazy {
			return in.zipLazily(args.Positional, i, sources)
		}
		stream, endless := sources[i].(*Stream)
		if endless && !in.isShort(stream) {
			length = cmp.Or(length, stream.Length)
			continue
		}
		list := in.ToList(sources[i])
		sources[i], lists = list, append(lists, list)
	}
	row := func(index Value) *List {
		in.Spend(len(sources))
		tuple := in.Tuple()
		tuple.Sampled = args.Open
		for i, source := range sources {
			present := in.present(args.Positional[i])
			if stream, ok := source.(*Stream); ok {
				tuple.Add(present, stream.Element(index))
			} else if live := in.Live(source.(*List)); int(index.(int64)) < len(live) {
				tuple.Add(present, live[index.(int64)].Value)
			} else {
				tuple.Add(present, in.missingItem(source.(*List)))
			}
		}
		return tuple
	}
	if len(lists) == 0 && length != nil {
		return &Stream{Length: length, Element: func(index Value) Value { return row(index) }}
	}
	return in.zipLists(lists, row)
}

// zipLazily lets the first generator among the iterables drive the others, whose sources up to it are given.
func (in *Interp) zipLazily(iterables []Value, driver int, sources []Value) Value {
	others := make([]*iterator, len(iterables))
	for i, iterable := range iterables {
		if i != driver {
			others[i] = in.newIterator(cmp.Or(sources[i], iterable))
		}
	}
	f := &frame{birth: in.now(), isLibrary: true, caller: in.Here(), sharesSlots: true}
	return &Generator{frame: f, body: func() {
		consume := in.frame.consume
		in.Iterate(sources[driver], func(element Value) {
			row, present := in.Tuple(), guard.True
			for _, other := range others {
				item := element
				if other != nil {
					item = in.next(other)
				}
				row.Add(guard.True, item)
				present = in.Guards.And(present, in.present(item))
			}
			in.Under(present, func() { consume(row) })
		})
	}}
}

// zipLists pairs items by their stored position. A list whose length is known decides the result's.
func (in *Interp) zipLists(lists []*List, row func(index Value) *List) Value {
	result := in.NewList(ListKind)
	if len(lists) == 0 {
		return result
	}
	result.Sampled = !slices.ContainsFunc(lists, func(list *List) bool { return !list.Sampled })
	var deciding [][]Guarded
	for _, list := range lists {
		if list.Sampled == result.Sampled {
			deciding = append(deciding, in.Live(list))
		}
	}
	for i := range slices.MinFunc(deciding, func(a, b []Guarded) int { return len(a) - len(b) }) {
		present := guard.True
		for _, items := range deciding {
			present = in.Guards.And(present, items[i].Guard)
		}
		result.Add(present, row(int64(i)))
	}
	return result
}

func (in *Interp) reversed(args Args) Value {
	if stream, ok := in.source(args.At(0)).(*Stream); ok && !in.isShort(stream) {
		return &Stream{Length: stream.Length, Element: func(Value) Value { return stream.Element(in.counted(int64(0))) }}
	}
	list := in.copyList(ListKind, args.At(0))
	slices.Reverse(list.items)
	return list
}

// sorted orders constants, and leaves anything else as it is.
func (in *Interp) sorted(args Args) Value {
	list := in.copyList(ListKind, args.At(0))
	if len(args.Keywords) == 0 && !slices.ContainsFunc(list.items, func(item Guarded) bool { return !IsConstant(item.Value) }) {
		slices.SortStableFunc(list.items, func(a, b Guarded) int {
			return int(in.less(b.Value, a.Value)) - int(in.less(a.Value, b.Value))
		})
	}
	return list
}
