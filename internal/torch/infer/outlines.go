package infer

import (
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/meta"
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

// requireSize is with_size(name, x, dim, size, raises). It refuses a tensor whose dimension has another size.
func (st *State) requireSize(args py.Args) py.Value {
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
