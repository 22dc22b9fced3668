package eval

import (
	"gradvet/internal/guard"
)

// Stream is an iterable whose elements are made on demand: a range, a data loader, a zip of such.
type Stream struct {
	// Length is an int64, a Number or a Symbol.
	Length Value
	// Element gets an int64 or a Number.
	Element func(index Value) Value
}

// Iterate calls visit for the elements of an iterable, each under its guard.
func (in *Interp) Iterate(iterable Value, visit func(Value)) {
	in.iterate(iterable, func() loopUse { return loopUse{} }, visit)
}

func (in *Interp) iterate(iterable Value, use func() loopUse, visit func(Value)) {
	switch source := in.source(iterable).(type) {
	case *Generator:
		in.iterateGenerator(source, visit)
	case *Stream:
		in.iterateStream(source, use, visit)
	case *List:
		in.iterateList(source, visit)
	}
}

func (in *Interp) iterateList(list *List, visit func(Value)) {
	run := in.beginLoop(list.Sampled)
	run.loop.MayBeEmpty = list.filled != nil
	defer run.end()
	items := in.Live(list)
	for i := 0; i < len(items) && in.path != guard.False; i++ {
		if i < len(items)-1 && run.skipsToLastItem(items[i].Value) {
			run.loop.Sampled, i = true, len(items)-1
		}
		run.pass(func() { in.Under(items[i].Guard, func() { visit(in.defined(items[i].Value)) }) })
	}
}

func (in *Interp) iterateStream(stream *Stream, use func() loopUse, visit func(Value)) {
	length, known := stream.Length.(int64)
	run := in.beginLoop(!known || length > int64(in.Policy.Exact))
	run.loop.Counted, run.loop.MayBeEmpty = true, !known && !isPositive(stream.Length)
	defer run.end()
	take := func(index Value) {
		if in.path != guard.False {
			run.pass(func() { visit(stream.Element(index)) })
		}
	}
	for index := int64(0); !run.loop.Sampled; index++ {
		if index >= length {
			return
		}
		take(index)
		run.loop.Sampled = index == 0 && length > 2 && run.samplesTheRest(int(length), use()) || index < length-1 && run.isIdle()
	}

	end := asNumber(stream.Length)
	if end == nil || known {
		end = &Number{base: in.Derived(), low: length, high: length}
	}
	if !known {
		end = &Number{base: end.base, offset: end.offset, low: 3, high: unbounded}
	}
	// The passes count back from the end, so that a test for the last one comes out right.
	index := func(at stage, low, high int64) *Number {
		return &Number{base: end.base, offset: end.offset - int64(lastStage-at) - 1, low: low, high: high, advances: true, stage: at}
	}
	if run.index == 0 {
		take(index(firstStage, 0, 0))
	}
	if run.endsAfterFirstPass() {
		return
	}
	if run.takesMiddlePass() {
		take(index(middleStage, 1, end.plus(-2).high))
	}
	take(index(lastStage, end.low-1, end.plus(-1).high))
}

// source reduces an iterable to a *List, a *Stream or a *Generator.
func (in *Interp) source(iterable Value) Value {
	const maxCharacters = 16
	if !in.descend() {
		return in.sampleOfUnknowns(ListKind)
	}
	defer func() { in.nesting-- }()
	switch value := in.Concrete(in.Narrow(iterable)).(type) {
	case *List, *Stream:
		return value
	case *Generator:
		return in.generatorSource(value)
	case *Dict:
		return in.keys(value)
	case *iterator:
		return in.remainder(value)
	case *Choice:
		return in.mergeSources(value)
	case *Instance:
		return in.instanceSource(value)
	case *Symbol:
		return &Stream{Length: in.remember("len", value, nil), Element: func(Value) Value { return in.nextOf(value) }}
	case string:
		if len(value) <= maxCharacters {
			list := in.NewList(ListKind)
			for _, character := range value {
				list.Add(guard.True, string(character))
			}
			return list
		}
	case NoneType:
		return in.NewList(ListKind)
	}
	return in.source(in.Unknown())
}

func (in *Interp) nextOf(s *Symbol) Value {
	if element := in.Library.Item(s, nil); element != nil {
		return element
	}
	return in.Part(s, nil)
}

func (in *Interp) instanceSource(instance *Instance) Value {
	if instance.Class.Overrides("__iter__") {
		if result := in.callSpecial(instance, "__iter__", Args{}, nil); result != instance {
			return in.source(result)
		}
		return &Stream{Length: in.remember("len", instance, nil), Element: func(Value) Value {
			return in.CallMethod(instance, "__next__", Args{})
		}}
	}
	if instance.storage != nil {
		return in.source(instance.storage)
	}
	return &Stream{Length: in.remember("len", instance, nil), Element: func(index Value) Value { return in.Item(instance, index) }}
}

// mergeSources lines up the iterables of different paths, so that the loop's body runs once for all of them.
func (in *Interp) mergeSources(choice *Choice) Value {
	var lists, streams []Guarded
	for _, alternative := range choice.Alternatives {
		in.Under(alternative.Guard, func() {
			source := in.source(alternative.Value)
			if stream, ok := source.(*Stream); ok && !in.isShort(stream) {
				streams = append(streams, Guarded{alternative.Guard, stream})
			} else {
				lists = append(lists, Guarded{alternative.Guard, in.ToList(source)})
			}
		})
	}
	var columns []chooser
	merged := in.NewList(ListKind)
	for _, source := range lists {
		list := source.Value.(*List)
		merged.Sampled = merged.Sampled || list.Sampled
		for i, item := range list.items {
			if i == len(columns) {
				columns = append(columns, chooser{in: in})
			}
			columns[i].add(in.Guards.And(source.Guard, item.Guard), item.Value)
		}
	}
	if len(streams) > 0 && len(columns) == 0 {
		return &Stream{Length: streams[0].Value.(*Stream).Length, Element: func(index Value) Value {
			return in.defined(in.Map(&Choice{streams}, func(stream Value) Value { return stream.(*Stream).Element(index) }))
		}}
	}
	for _, source := range streams {
		in.Under(source.Guard, func() {
			for i, item := range in.ToList(source.Value).items {
				if i == len(columns) {
					columns = append(columns, chooser{in: in})
				}
				columns[i].add(source.Guard, item.Value)
			}
		})
	}
	for _, column := range columns {
		merged.Add(in.Simplify(in.anyItem(column.alternatives)), column.total())
	}
	merged.Sampled = merged.Sampled || len(streams) > 0 && in.Guards.Shipped(in.anyItem(streams)) != guard.False
	return merged
}

func (in *Interp) isShort(s *Stream) bool {
	length, known := s.Length.(int64)
	return known && length <= int64(in.Policy.Short)
}

// ToList returns the elements of an iterable. The caller must not change the result.
func (in *Interp) ToList(iterable Value) *List {
	source := in.source(iterable)
	if list, ok := source.(*List); ok {
		return list
	}
	list := in.NewList(ListKind)
	in.iterate(source, func() loopUse { return loopUse{indexes: true} }, func(element Value) { in.Append(list, element) })
	if stream, ok := source.(*Stream); ok && list.Sampled {
		list.More = func() Value { return stream.Element(atLeast(in.Derived(), 0)) }
		if length := asNumber(stream.Length); length != nil && length.offset == 0 {
			list.length = length.base
		}
	}
	return list
}

// unpack splits a value among count targets.
func (in *Interp) unpack(value Value, count int) []Value {
	parts := make([]Value, count)
	if choice, ok := in.Narrow(value).(*Choice); ok {
		columns := make([]chooser, count)
		for _, alternative := range choice.Alternatives {
			list, isList := alternative.Value.(*List)
			if alternative.Value == None || isList && !list.Sampled && allCertain(list.items) && len(list.items) != count {
				continue
			}
			in.Under(alternative.Guard, func() {
				for i, part := range in.unpack(alternative.Value, count) {
					columns[i].in = in
					columns[i].add(alternative.Guard, part)
				}
			})
		}
		for i := range parts {
			parts[i] = in.defined(columns[i].total())
		}
		return parts
	}
	if symbol, ok := in.Narrow(value).(*Symbol); ok {
		for i := range parts {
			parts[i] = in.Item(symbol, int64(i))
		}
		return parts
	}
	list := in.ToList(value)
	for i := range parts {
		if parts[i] = in.itemAt(list, i); parts[i] == nil {
			parts[i] = in.missingItem(list)
		}
	}
	return parts
}

// defined narrows a value, and stands an unknown in for none.
func (in *Interp) defined(value Value) Value {
	if value = in.Narrow(value); value == nil {
		return in.Unknown()
	}
	return value
}

func isPositive(length Value) bool {
	number := asNumber(length)
	return number != nil && number.low > 0
}
