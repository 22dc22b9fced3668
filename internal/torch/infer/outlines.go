package infer

import (
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// A model that summarises a computation says with these what its results are like, and what it refuses.

// outline(like, sizes=, dtype=, device=) is a tensor without a graph that has the facts of another, except for those given.
// Of a number it gives the number.
func (st *State) outline(args py.Args) py.Value {
	like, c := args.At(0), &call{State: st}
	if c.isNumber(like) {
		return like
	}
	var to Conversion
	to.readDevice(st, args.Named("device"))
	to.readDType(st, args.Named("dtype"))
	facts := st.Converted(st.Of(like), to)
	if sizes := args.Named("sizes"); sizes != nil {
		facts.Shape = c.solveShape(func(c *call) *meta.Shape { return withOrder(c.outlined(like, sizes), "") })
	}
	result, _ := st.tensors.NewTensor()
	return Set(result, facts)
}

// outlined reads sizes. An ellipsis in front stands for all dimensions of a tensor but its last.
func (c *call) outlined(like, sizes py.Value) *meta.Shape {
	items, known := c.items(sizes)
	if !known || len(items) == 0 || items[0] != (syntax.Ellipsis{}) {
		return c.sizedBy(sizes)
	}
	front := atLeast(c.shape(like), 1)
	if len(front.Sizes) == 0 {
		return nil
	}
	return &meta.Shape{Sizes: slices.Concat(front.Sizes[:len(front.Sizes)-1], c.shapeOfSizes(items[1:]).Sizes), Open: front.Open}
}

// describe(result, like) gives a new tensor the facts of another, on the current paths, and gives it back.
func (st *State) describe(args py.Args) py.Value {
	facts := st.Of(args.At(1))
	st.Change(args.At(0), func(meta.Meta) meta.Meta { return facts })
	return args.At(0)
}

// rank(x) is the number of dimensions, or None where that is not known.
func (st *State) rank(args py.Args) py.Value {
	return valueOf(st, gather(st, args.At(0), shapeAspect), func(shape *meta.Shape, _ *meta.Origin) py.Value {
		if rank, closed := shape.Rank(); closed {
			return int64(rank)
		}
		return nil
	}, func() py.Value { return py.None })
}

// meet(name, input, weight) refuses an input that a layer's weight cannot be multiplied with, for its device or its dtype.
// It gives an outline with the input's shape, and the device and the dtype of the product.
func (st *State) meet(args py.Args) py.Value {
	c, input, weight := &call{State: st, name: st.Text(args.At(0))}, args.At(1), args.At(2)
	facts := meta.Meta{Device: c.meetDevices(input, weight), Shape: gather(st, input, shapeAspect)}
	facts.DType = solve(c, func(c *call) (meta.DType, *meta.Origin) {
		if c.mayAutocast() {
			return 0, nil
		}
		given, givenOrigin := c.dtype(input)
		own, origin := c.dtype(weight)
		if given != 0 && own != 0 && given != own {
			sides := []event.Side{c.side(input, given.String(), givenOrigin), c.side(weight, own.String(), origin)}
			sides[0].Suspect = true
			c.refuse(event.DTypes, "RuntimeError: input and weight must have the same dtype", fmt.Sprintf("gets a tensor of %s and a weight of %s", given, own), sides...)
		}
		return own, origin
	})
	result, _ := st.tensors.NewTensor()
	return Set(result, facts)
}

func (c *call) meetDevices(input, weight py.Value) *meta.Fact[meta.Device] {
	return solve(c, func(c *call) (meta.Device, *meta.Origin) {
		return c.commonDevice([]operand{{"input", input}, {"weight", weight}}, "strict")
	})
}

// RunNetwork refuses an input that is not where all of a network's weights are, and puts the output there.
func (st *State) RunNetwork(weights []py.Value, input, output py.Value) {
	device := gather(st, weights[0], deviceAspect)
	if device == nil || slices.ContainsFunc(weights, func(weight py.Value) bool { return !device.Same(gather(st, weight, deviceAspect)) }) {
		return
	}
	(&call{State: st, name: "the network"}).meetDevices(input, weights[0])
	place := func(meta.Meta) meta.Meta { return meta.Meta{Device: device} }
	st.Change(output, place)
	if result, ok := output.(*py.Symbol); ok && result.Attrs != nil {
		for _, field := range result.Attrs.Entries {
			st.Change(field.Value, place)
		}
	}
}

// withSize(name, x, dim, size, raises) refuses a tensor whose dimension has another size.
func (st *State) withSize(args py.Args) py.Value {
	x := args.At(1)
	if dim, ok := args.At(2).(int64); ok && gather(st, x, shapeAspect) != nil && !st.skipsLayers() {
		check(&call{State: st, name: st.Text(args.At(0))}, func(c *call) {
			shape, wanted := c.shape(x), c.size(args.At(3))
			if size := shape.Size(dim); size.Differs(wanted) {
				problem := fmt.Sprintf("needs the size %s in dimension %d, but gets the shape %s", wanted, dim, shape)
				c.refuse(event.Shapes, c.Text(args.At(4)), problem, c.shapeSide(x, shape, size))
			}
		})
	}
	return x
}

// checkLengths(lengths) refuses the lengths of a packed sequence unless they are on the CPU.
func (st *State) checkLengths(args py.Args) py.Value {
	check(&call{State: st, name: "pack_padded_sequence"}, func(c *call) {
		const raises = "RuntimeError: 'lengths' argument should be a 1D CPU int64 tensor"
		if refusal := c.wantsCPU(args.At(0), raises, "gets lengths on cuda, but takes them only on the CPU"); refusal != nil {
			c.since(refusal, 1, 7)
		}
	})
	return py.None
}

// CheckNCCL refuses a CPU tensor in a collective, where a guard says that the group has only NCCL.
func (st *State) CheckNCCL(name string, x py.Value, nccl guard.Guard) {
	if nccl == guard.False || gather(st, x, deviceAspect) == nil {
		return
	}
	check(&call{State: st, name: name}, func(c *call) {
		if device, origin := c.device(x); device == meta.CPU && c.holds(nccl) {
			c.refuse(event.Devices, "RuntimeError: No backend type associated with device type cpu", "gets a tensor on cpu, but NCCL takes only those on a GPU",
				c.deviceSide(placed{operand{value: x}, device, origin}, true))
		}
	})
}

// WithFacts rebuilds the plain containers in a value, with an alias for each tensor whose facts change.
func (st *State) WithFacts(v py.Value, changed func(*tensor.Tensor) meta.Meta) py.Value {
	return st.withFacts(v, changed, 0)
}

func (st *State) withFacts(v py.Value, changed func(*tensor.Tensor) meta.Meta, depth int) py.Value {
	if depth > st.Limits.Nesting {
		return v
	}
	switch v := v.(type) {
	case *py.Symbol:
		if t := tensor.Of(v); t != nil && len(t.Bases) > 0 && (t.Meta != meta.Meta{} || t.IsCertain) {
			return st.aliasWith(v, changed(t), changed, depth)
		}
	case *py.Choice:
		if slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return !py.IsConstant(a.Value) }) {
			return st.In.Map(v, func(v py.Value) py.Value { return st.withFacts(v, changed, depth) })
		}
	case *py.List:
		items := slices.Clone(v.Items)
		for i := range items {
			items[i].Value = st.withFacts(items[i].Value, changed, depth+1)
		}
		if !slices.Equal(items, v.Items) {
			list := *v
			if list.Items = items; v.More != nil {
				list.More = func() py.Value { return st.withFacts(v.More(), changed, depth+1) }
			}
			return &list
		}
	case *py.Dict:
		return st.dictWithFacts(v, changed, depth)
	case *py.Instance:
		// A container of the project's own class is not rebuilt, so what it holds stands for the copies too.
		for _, item := range st.ItemsOf(v) {
			Forget(item.Value)
		}
	}
	return v
}

func (st *State) aliasWith(symbol *py.Symbol, facts meta.Meta, changed func(*tensor.Tensor) meta.Meta, depth int) py.Value {
	old := tensor.Of(symbol).Meta
	if symbol.Attrs == nil && facts.Device.Same(old.Device) && facts.DType.Same(old.DType) && facts.Shape.Same(old.Shape) {
		return symbol
	}
	alias := Alias(symbol, facts)
	if symbol.Attrs != nil {
		alias.Attrs = st.dictWithFacts(symbol.Attrs, changed, depth)
	}
	return alias
}

func (st *State) dictWithFacts(d *py.Dict, changed func(*tensor.Tensor) meta.Meta, depth int) *py.Dict {
	result := d
	for _, e := range d.Entries {
		if value := st.withFacts(e.Value, changed, depth+1); value != e.Value && value != nil {
			if result == d {
				result = py.AsDict(st.In.Copy(d))
			}
			if at := result.Find(e.Key); at >= 0 {
				result.Entries[at].Value = value
			}
		}
	}
	return result
}

// withShapes applies a function to the known shapes of the tensors in a value.
func (st *State) withShapes(v py.Value, reshape func(*meta.Shape) *meta.Shape) py.Value {
	return st.WithFacts(v, func(t *tensor.Tensor) meta.Meta {
		facts := t.Meta
		facts.Shape = mapFact(st, facts.Shape, func(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) {
			if shape == nil {
				return nil, nil
			}
			return reshape(shape), nil
		})
		return facts
	})
}

// splice(value, dim, count, *sizes) replaces, in each tensor of a value, so many dimensions from that one on.
// A shape without those dimensions becomes unknown.
func (st *State) splice(args py.Args) py.Value {
	dim, isConstant := st.In.Concrete(args.At(1)).(int64)
	count, _ := args.At(2).(int64)
	var sizes []meta.Size
	for _, size := range args.After(3).Positional {
		if _, varies := size.(*py.Choice); varies {
			size = st.In.Derived()
		}
		sizes = append(sizes, (&call{State: st, guard: guard.True}).size(st.In.Concrete(size)))
	}
	return st.withShapes(args.At(0), func(shape *meta.Shape) *meta.Shape {
		if !isConstant || dim < 0 || shape.Open || int(dim+count) > len(shape.Sizes) || len(shape.Sizes) >= meta.MaxRank {
			return nil
		}
		return st.withSymbols(&meta.Shape{Sizes: slices.Concat(shape.Sizes[:dim], sizes, shape.Sizes[dim+count:]), Pass: shape.Pass})
	})
}

// Relocated returns the facts of a wrapper's input after its conversion, which casts only floating-point tensors.
func (st *State) Relocated(facts meta.Meta, to Conversion) meta.Meta {
	to.Casts = st.Guards.And(to.Casts, facts.DType.Where(st.Guards, func(dtype meta.DType) bool { return dtype.Category() == meta.Floating }))
	return st.Converted(facts, to)
}
