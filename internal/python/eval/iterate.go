package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
)

// Iterate calls visit for the elements of an iterable, each under its guard.
func (in *Interp) Iterate(iterable py.Value, visit func(py.Value)) {
	in.iterate(iterable, func() loopUse { return loopUse{} }, visit)
}

func (in *Interp) iterate(iterable py.Value, use func() loopUse, visit func(py.Value)) {
	switch source := in.source(iterable).(type) {
	case *Generator:
		in.iterateGenerator(source, visit)
	case *py.Stream:
		in.iterateStream(source, use, visit)
	case *py.List:
		in.iterateList(source, visit)
	}
}

func (in *Interp) iterateList(list *py.List, visit func(py.Value)) {
	run := in.beginLoop(list.Sampled)
	run.loop.MayBeEmpty = list.Filled != nil
	defer run.end()
	items := in.Live(list)
	for i := 0; i < len(items) && in.Paths != guard.False; i++ {
		if i < len(items)-1 && run.skipsToLastItem(items[i].Value) {
			run.loop.Sampled, i = true, len(items)-1
		}
		run.pass(func() { in.Under(items[i].Guard, func() { visit(in.Defined(items[i].Value)) }) })
	}
}

func (in *Interp) iterateStream(stream *py.Stream, use func() loopUse, visit func(py.Value)) {
	length, known := stream.Length.(int64)
	run := in.beginLoop(!known || length > int64(in.Policy.Exact))
	run.loop.Counted, run.loop.MayBeEmpty = true, !known && !py.IsPositive(stream.Length)
	defer run.end()
	take := func(index py.Value) {
		if in.Paths != guard.False {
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

	end := py.AsNumber(stream.Length)
	if end == nil || known {
		end = &py.Number{Base: in.Derived(), Low: length, High: length}
	}
	if !known {
		end = &py.Number{Base: end.Base, Offset: end.Offset, Low: 3, High: py.Unbounded}
	}
	// The passes count back from the end, so that a test for the last one comes out right.
	index := func(at py.Stage, low, high int64) *py.Number {
		return &py.Number{Base: end.Base, Offset: end.Offset - int64(py.LastStage-at) - 1, Low: low, High: high, Advances: true, Stage: at}
	}
	earlier := len(in.ComparedWith(end.Base))
	if run.index == 0 {
		take(index(py.FirstStage, 0, 0))
	}
	// What the body leaves to its last pass, the code after the loop relies on.
	awaitsLast := run.cycles && slices.ContainsFunc(in.ComparedWith(end.Base)[earlier:], func(bound *py.Number) bool {
		return bound.Base == end.Base || known && bound.Base == nil && (bound.Low == length || bound.Low == length-1)
	})
	if !awaitsLast && run.endsAfterFirstPass() {
		return
	}
	if run.takesMiddlePass() {
		take(index(py.MiddleStage, 1, end.Plus(-2).High))
	}
	take(index(py.LastStage, end.Low-1, end.Plus(-1).High))
}

// source reduces an iterable to a *List, a *Stream or a *Generator.
func (in *Interp) source(iterable py.Value) py.Value {
	const maxCharacters = 16
	if !in.descend() {
		return in.SampleOfUnknowns(py.ListKind)
	}
	defer func() { in.nesting-- }()
	switch value := in.Concrete(in.Narrow(iterable)).(type) {
	case *py.List, *py.Stream:
		return value
	case *Generator:
		return in.generatorSource(value)
	case *py.Dict:
		return in.Keys(value)
	case *iterator:
		return in.remainder(value)
	case *py.Choice:
		return in.mergeSources(value)
	case *py.Instance:
		return in.instanceSource(value)
	case *py.Class:
		if value.Has("__class_iter__") {
			return in.source(in.CallMethod(value, "__class_iter__", py.Args{}))
		}
	case *py.Symbol:
		return &py.Stream{Length: in.Remember("len", value, nil), Element: func(py.Value) py.Value { return in.nextOf(value) }}
	case string:
		if len(value) <= maxCharacters {
			list := in.NewList(py.ListKind)
			for _, character := range value {
				list.Add(guard.True, string(character))
			}
			return list
		}
	case py.NoneType:
		return in.NewList(py.ListKind)
	}
	return in.source(in.Unknown())
}

func (in *Interp) nextOf(s *py.Symbol) py.Value {
	if element := in.Library.Item(s, nil); element != nil {
		return element
	}
	return in.Part(s, nil)
}

func (in *Interp) instanceSource(instance *py.Instance) py.Value {
	if instance.Class.Overrides("__iter__") {
		if result := in.callSpecial(instance, "__iter__", py.Args{}, nil); result != instance {
			return in.source(result)
		}
		return &py.Stream{Length: in.Remember("len", instance, nil), Element: func(py.Value) py.Value {
			return in.CallMethod(instance, "__next__", py.Args{})
		}}
	}
	if instance.Storage != nil {
		return in.source(instance.Storage)
	}
	return &py.Stream{Length: in.Remember("len", instance, nil), Element: func(index py.Value) py.Value { return in.Item(instance, index) }}
}

// mergeSources lines up the iterables of different paths, so that the loop's body runs once for all of them.
func (in *Interp) mergeSources(choice *py.Choice) py.Value {
	var lists, streams []py.Guarded
	for _, alternative := range choice.Alternatives {
		in.Under(alternative.Guard, func() {
			source := in.source(alternative.Value)
			if stream, ok := source.(*py.Stream); ok && !in.isShort(stream) {
				streams = append(streams, py.Guarded{Guard: alternative.Guard, Value: stream})
			} else {
				lists = append(lists, py.Guarded{Guard: alternative.Guard, Value: in.ToList(source)})
			}
		})
	}
	var columns []heap.Chooser
	merged := in.NewList(py.ListKind)
	for _, source := range lists {
		list := source.Value.(*py.List)
		merged.Sampled = merged.Sampled || list.Sampled
		for i, item := range list.Items {
			if i == len(columns) {
				columns = append(columns, in.NewChooser())
			}
			columns[i].Add(in.Guards.And(source.Guard, item.Guard), item.Value)
		}
	}
	if len(streams) > 0 && len(columns) == 0 {
		return &py.Stream{Length: streams[0].Value.(*py.Stream).Length, Element: func(index py.Value) py.Value {
			return in.Defined(in.Map(&py.Choice{Alternatives: streams}, func(stream py.Value) py.Value { return stream.(*py.Stream).Element(index) }))
		}}
	}
	for _, source := range streams {
		in.Under(source.Guard, func() {
			for i, item := range in.ToList(source.Value).Items {
				if i == len(columns) {
					columns = append(columns, in.NewChooser())
				}
				columns[i].Add(source.Guard, item.Value)
			}
		})
	}
	for _, column := range columns {
		merged.Add(in.Simplify(in.AnyItem(column.Alternatives)), column.Total())
	}
	merged.Sampled = merged.Sampled || len(streams) > 0 && in.Guards.Shipped(in.AnyItem(streams)) != guard.False
	return merged
}

func (in *Interp) isShort(s *py.Stream) bool {
	length, known := s.Length.(int64)
	return known && length <= int64(in.Policy.Short)
}

// ToList returns the elements of an iterable. The caller must not change the result.
func (in *Interp) ToList(iterable py.Value) *py.List {
	source := in.source(iterable)
	if list, ok := source.(*py.List); ok {
		return list
	}
	list := in.NewList(py.ListKind)
	in.iterate(source, func() loopUse { return loopUse{indexes: true} }, func(element py.Value) { in.Append(list, element) })
	if stream, ok := source.(*py.Stream); ok && list.Sampled {
		list.More = func() py.Value { return stream.Element(py.AtLeast(in.Derived(), 0)) }
		if length := py.AsNumber(stream.Length); length != nil && length.Offset == 0 {
			list.Length = length.Base
		}
	}
	return list
}

// unpack splits a value among count targets.
func (in *Interp) unpack(value py.Value, count int) []py.Value {
	parts := in.valueSlab.Slice(count)
	if choice, ok := in.Narrow(value).(*py.Choice); ok {
		columns := slices.Repeat([]heap.Chooser{in.NewChooser()}, count)
		for _, alternative := range choice.Alternatives {
			list, isList := alternative.Value.(*py.List)
			if alternative.Value == py.None || isList && !list.Sampled && py.AllCertain(list.Items) && len(list.Items) != count {
				continue
			}
			in.Under(alternative.Guard, func() {
				for i, part := range in.unpack(alternative.Value, count) {

					columns[i].Add(alternative.Guard, part)
				}
			})
		}
		for i := range parts {
			parts[i] = in.Defined(columns[i].Total())
		}
		return parts
	}
	if symbol, ok := in.Narrow(value).(*py.Symbol); ok {
		for i := range parts {
			parts[i] = in.Item(symbol, int64(i))
		}
		return parts
	}
	list := in.ToList(value)
	for i := range parts {
		if parts[i] = in.ItemAt(list, i); parts[i] == nil {
			parts[i] = in.MissingItem(list)
		}
	}
	return parts
}
