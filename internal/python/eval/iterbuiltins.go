package eval

import (
	"cmp"
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

func iterationBuiltins() map[string]nativeFunc {
	return map[string]nativeFunc{
		"range":     (*Interp).makeRange,
		"enumerate": (*Interp).enumerate,
		"zip":       (*Interp).zip,
		"reversed":  (*Interp).reversed,
		"sorted":    (*Interp).sorted,
		"iter":      func(in *Interp, args py.Args) py.Value { return in.newIterator(args.At(0)) },
		"next":      (*Interp).takeNext,
	}
}

func (in *Interp) makeRange(args py.Args) py.Value {
	start, stop, step := py.Value(int64(0)), args.At(0), py.Value(int64(1))
	if args.At(1) != nil {
		start, stop = stop, args.At(1)
	}
	if args.At(2) != nil {
		step = args.At(2)
	}
	// Where to start is a matter of resuming; how many passes there are can decide a finding.
	start, step = in.Plain(start), in.Plain(step)
	return in.Map(stop, func(stop py.Value) py.Value { return in.rangeOf(start, in.Concrete(stop), step) })
}

func (in *Interp) rangeOf(start, stop, step py.Value) *py.Stream {
	first, startKnown := start.(int64)
	last, stopKnown := stop.(int64)
	stride, stepKnown := step.(int64)
	stream := &py.Stream{Length: in.Derived()}
	switch end := py.AsNumber(stop); {
	case startKnown && stopKnown && stepKnown && stride != 0:
		stream.Length = max(0, (last-first+stride-int64(cmp.Compare(stride, 0)))/stride)
	case stride == 1 && end != nil && !stopKnown:
		stream.Length = end.Plus(-first)
	}
	stream.Element = func(index py.Value) py.Value {
		number, sampled := index.(*py.Number)
		switch {
		case !sampled && startKnown && stepKnown:
			return first + index.(int64)*stride
		case !sampled:
			return py.AtLeast(in.Derived(), 0)
		case stride == 1 && startKnown:
			return number.Plus(first)
		case stride == 1:
			return &py.Number{Base: number.Base, Offset: number.Offset, Low: 0, High: py.Unbounded, Advances: true, Stage: number.Stage}
		}
		element := &py.Number{Base: in.Derived(), Low: -py.Unbounded, High: py.Unbounded, Advances: true}
		if startKnown && stepKnown && number.Low == number.High {
			element.Low = first + number.Low*stride
			element.High = element.Low
		} else if startKnown && (stride > 0 || !stepKnown) {
			element.Low = first + number.Low
			if number.High == 0 {
				element.High = first
			}
		}
		return element
	}
	return stream
}

func (in *Interp) enumerate(args py.Args) py.Value {
	start := args.Get(1, "start")
	if start == nil {
		start = int64(0)
	}
	pair := func(index, element py.Value) py.Value { return in.Tuple(in.operate("+", index, start, false), element) }
	source := in.source(args.Get(0, "iterable"))
	if stream, ok := source.(*py.Stream); ok {
		return &py.Stream{Length: stream.Length, Element: func(index py.Value) py.Value { return pair(index, stream.Element(index)) }}
	}
	if _, lazy := source.(*Generator); lazy {
		return in.Call(in.Installed("builtins.enumerate_lazily"), py.Positional(source, start))
	}
	list := in.ToList(source)
	live := in.Live(list)
	result := in.ListOf(py.ListKind, live, list.Sampled)
	firstRun := slices.IndexFunc(live, func(item py.Guarded) bool { return standsForSeveral(item.Value) })
	for i, item := range live {
		var index py.Value = int64(i)
		switch {
		case list.Sampled:
			index = in.sampleIndex(list, i, len(live))
		case firstRun >= 0 && i >= firstRun:
			index = py.AtLeast(in.Derived(), 0)
		case !py.AllCertain(live[:i]):
			index = in.Count(live[:i], false, func() *py.Symbol { return in.Derived() })
		}
		result.Items[i].Value = pair(index, item.Value)
	}
	return result
}

// standsForSeveral reports whether an item of a list, alone or after its name, stands for a run of items.
func standsForSeveral(item py.Value) bool {
	if pair, ok := item.(*py.List); ok && len(pair.Items) == 2 {
		item = pair.Items[1].Value
	}
	symbol, ok := item.(*py.Symbol)
	return ok && symbol.Several
}

// sampleIndex is the index of one of the items of a sampled list.
func (in *Interp) sampleIndex(list *py.List, at, count int) *py.Number {
	index := &py.Number{Base: in.LengthSymbol(list), Offset: int64(at - count), Low: int64(at), High: py.Unbounded, Advances: true, Stage: py.MiddleStage}
	switch at {
	case 0:
		index.High, index.Stage = 0, py.FirstStage
	case count - 1:
		index.Stage = py.LastStage
	}
	return index
}

func (in *Interp) zip(args py.Args) py.Value {
	sources := make([]py.Value, len(args.Positional))
	var lists []*py.List
	var length py.Value
	for i, iterable := range args.Positional {
		sources[i] = in.source(iterable)
		if _, lazy := sources[i].(*Generator); lazy {
			return in.zipLazily(args.Positional, i, sources)
		}
		stream, endless := sources[i].(*py.Stream)
		if endless && !in.isShort(stream) {
			length = cmp.Or(length, stream.Length)
			continue
		}
		list := in.ToList(sources[i])
		sources[i], lists = list, append(lists, list)
	}
	if !in.areAligned(lists) {
		for i, source := range sources {
			if list, ok := source.(*py.List); ok {
				sources[i] = in.closeGaps(list)
				lists[slices.Index(lists, list)] = sources[i].(*py.List)
			}
		}
	}
	row := func(index py.Value) *py.List {
		in.Spend(len(sources))
		tuple := in.Tuple()
		tuple.Sampled = args.Open
		for i, source := range sources {
			present := in.Present(args.Positional[i])
			if stream, ok := source.(*py.Stream); ok {
				tuple.Add(present, stream.Element(index))
			} else if live := in.Live(source.(*py.List)); int(index.(int64)) < len(live) {
				tuple.Add(present, live[index.(int64)].Value)
			} else {
				tuple.Add(present, in.MissingItem(source.(*py.List)))
			}
		}
		return tuple
	}
	if len(lists) == 0 && length != nil {
		return &py.Stream{Length: length, Element: func(index py.Value) py.Value { return row(index) }}
	}
	return in.zipLists(lists, row)
}

// areAligned reports whether the items at each stored position of the lists are present on the same paths.
func (in *Interp) areAligned(lists []*py.List) bool {
	for i := 1; i < len(lists); i++ {
		if !slices.EqualFunc(in.Live(lists[0]), in.Live(lists[i]), func(a, b py.Guarded) bool { return a.Guard == b.Guard }) {
			return false
		}
	}
	return true
}

// closeGaps returns a list whose stored positions are the true ones on every path. A sample or a long list stays as it is.
func (in *Interp) closeGaps(list *py.List) *py.List {
	live := in.Live(list)
	if list.Sampled || len(live) > in.Policy.Exact || py.AllCertain(live) {
		return list
	}
	closed := in.NewList(py.ListKind)
	for i := range live {
		item := in.PartialItemAt(list, i)
		if present := in.Simplify(in.Present(item)); present != guard.False {
			closed.Add(present, in.Defined(item))
		}
	}
	return closed
}

// zipLazily lets the first generator among the iterables drive the others, whose sources up to it are given.
func (in *Interp) zipLazily(iterables []py.Value, driver int, sources []py.Value) py.Value {
	others := make([]*iterator, len(iterables))
	for i, iterable := range iterables {
		if i != driver {
			others[i] = in.newIterator(cmp.Or(sources[i], iterable))
		}
	}
	f := &frame{Scope: py.Scope{Birth: in.Now()}, isLibrary: true, caller: in.Here(), sharesSlots: true}
	return &Generator{frame: f, body: func() {
		consume := in.frame.consume
		in.Iterate(sources[driver], func(element py.Value) {
			row, present := in.Tuple(), guard.True
			for _, other := range others {
				item := element
				if other != nil {
					item = in.next(other)
				}
				row.Add(guard.True, item)
				present = in.Guards.And(present, in.Present(item))
			}
			in.Under(present, func() { consume(row) })
		})
	}}
}

// zipLists pairs items by their stored position. A list whose length is known decides the result's.
func (in *Interp) zipLists(lists []*py.List, row func(index py.Value) *py.List) py.Value {
	result := in.NewList(py.ListKind)
	if len(lists) == 0 {
		return result
	}
	result.Sampled = !slices.ContainsFunc(lists, func(list *py.List) bool { return !list.Sampled })
	var deciding [][]py.Guarded
	for _, list := range lists {
		if list.Sampled == result.Sampled {
			deciding = append(deciding, in.Live(list))
		}
	}
	for i := range slices.MinFunc(deciding, func(a, b []py.Guarded) int { return len(a) - len(b) }) {
		present := guard.True
		for _, items := range deciding {
			present = in.Guards.And(present, items[i].Guard)
		}
		result.Add(present, row(int64(i)))
	}
	return result
}

func (in *Interp) reversed(args py.Args) py.Value {
	if stream, ok := in.source(args.At(0)).(*py.Stream); ok && !in.isShort(stream) {
		return &py.Stream{Length: stream.Length, Element: func(py.Value) py.Value { return stream.Element(in.Counted(int64(0))) }}
	}
	list := in.copyList(py.ListKind, args.At(0))
	slices.Reverse(list.Items)
	return list
}

// sorted orders constants, and leaves anything else as it is.
func (in *Interp) sorted(args py.Args) py.Value {
	list := in.copyList(py.ListKind, args.At(0))
	if len(args.Keywords) == 0 && !slices.ContainsFunc(list.Items, func(item py.Guarded) bool { return !py.IsConstant(item.Value) }) {
		slices.SortStableFunc(list.Items, func(a, b py.Guarded) int {
			return int(in.less(b.Value, a.Value)) - int(in.less(a.Value, b.Value))
		})
	}
	return list
}
