package infer

import (
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// shapeRule returns the shape of a call's results, or nil.
type shapeRule func(*call) *meta.Shape

// shapeRules holds the rule of each operation, by its stem.
var shapeRules = byName(elementwiseRules, viewRules, reductionRules, joiningRules, layerRules, lossRules)

func (c *call) resultShape() *meta.Fact[*meta.Shape] {
	if c.shapeRule == nil || c.args.Open {
		return nil
	}
	return c.solveShape(c.shapeRule)
}

// solveShape runs a rule, and marks its results with the pass that made them.
func (c *call) solveShape(rule shapeRule) *meta.Fact[*meta.Shape] {
	inexact := c.skipsLayers()
	fact := solve(c, func(c *call) (*meta.Shape, *meta.Origin) {
		shape := rule(c)
		switch {
		case shape == nil || shape.Open && len(shape.Sizes) == 0 || len(shape.Sizes) > meta.MaxRank:
			shape = nil
		case inexact:
			shape = c.withoutSizes(shape)
			shape.Pass = c.In.InPass
		case shape.Pass != c.In.InPass:
			shape = c.shapeSlab.Copy(*shape)
			shape.Pass = c.In.InPass
		}
		if inexact {
			c.refusal = nil
		}
		return shape, nil
	})
	for one := range fact.Cases() {
		if one.Value != nil && slices.ContainsFunc(one.Value.Sizes, isUnknown) {
			one.Value = c.withSymbols(one.Value)
		}
	}
	return fact
}

func isUnknown(size meta.Size) bool { return !size.IsKnown() }

// withSymbols names the unknown sizes, so that they are recognised when the program reads them and passes them on.
func (st *State) withSymbols(shape *meta.Shape) *meta.Shape {
	named := st.shapeSlab.Copy(*shape)
	named.Sizes = st.sizeSlab.Clone(shape.Sizes...)
	for i, size := range named.Sizes {
		if !size.IsKnown() {
			named.Sizes[i] = st.NewSize(0)
		}
	}
	return named
}

func contiguous(sizes ...meta.Size) *meta.Shape {
	return &meta.Shape{Sizes: sizes, Order: meta.Contiguous(len(sizes))}
}

// resized returns a shape with other sizes, which is contiguous if the old one was.
func resized(old *meta.Shape, sizes []meta.Size) *meta.Shape {
	shape := &meta.Shape{Sizes: sizes, Open: old.Open}
	if old.IsContiguous() {
		shape.Order = meta.Contiguous(len(sizes))
	}
	return shape
}

// withSize is resized for one dimension.
func withSize(old *meta.Shape, axis int, size meta.Size) *meta.Shape {
	sizes := slices.Clone(old.Sizes)
	sizes[axis] = size
	return resized(old, sizes)
}

func withOrder(shape *meta.Shape, order meta.Order) *meta.Shape {
	if shape == nil || shape.Order == order {
		return shape
	}
	shape = new(*shape)
	shape.Order = order
	return shape
}

// dense returns the shape of a contiguous copy.
func dense(shape *meta.Shape) *meta.Shape {
	return withOrder(shape, meta.Contiguous(shape.LeastRank()))
}

func withoutOuter(shape *meta.Shape) *meta.Shape {
	if shape != nil && shape.Outer != nil {
		shape = new(*shape)
		shape.Outer = nil
	}
	return shape
}

// atLeast returns a shape with no fewer known dimensions than a rank, which the operation needs. It leaves a closed one alone.
func atLeast(shape *meta.Shape, rank int) *meta.Shape {
	switch {
	case shape == nil:
		return &meta.Shape{Sizes: make([]meta.Size, rank), Open: true}
	case shape.Open && len(shape.Sizes) < rank:
		return &meta.Shape{Sizes: append(make([]meta.Size, rank-len(shape.Sizes)), shape.Sizes...), Open: true}
	}
	return shape
}

// ranked returns a shape with just the rank that the operation needs, or nil if it is known to have another.
func ranked(shape *meta.Shape, rank int) *meta.Shape {
	if shape = atLeast(shape, rank); len(shape.Sizes) != rank {
		return nil
	}
	if shape.Open {
		return &meta.Shape{Sizes: shape.Sizes, Order: shape.Order}
	}
	return shape
}

// axis reads a dimension of a shape. It refuses one that is out of range.
func (c *call) axis(of py.Value, shape *meta.Shape, dim int64) (int, bool) {
	axis, known := shape.Axis(dim)
	if rank, closed := shape.Rank(); !known && closed && rank > 0 {
		c.refuse(event.Shapes, "IndexError: Dimension out of range", fmt.Sprintf("is given dimension %d of a tensor with the shape %s", dim, shape), c.shapeSide(of, shape, meta.Size{}))
	}
	return axis, known
}

// shapeSide describes an argument by its shape, and by the place that gave it the size at issue.
func (c *call) shapeSide(v py.Value, shape *meta.Shape, size meta.Size) event.Side {
	side := c.side(v, shape.String(), &meta.Origin{At: size.At})
	side.Size = size.String()
	return side
}

// refuseShapes refuses two arguments for their sizes or their ranks.
func (c *call) refuseShapes(raises string, a, b py.Value, sizeA, sizeB meta.Size) *event.Refused {
	shapeA, shapeB := c.shape(a), c.shape(b)
	// Programs pair parameters by their places in lists, from which sampled layers are missing.
	if shapeA != nil && shapeB != nil && shapeA.OfParameter && shapeB.OfParameter {
		return &event.Refused{}
	}
	return c.refuse(event.Shapes, raises, fmt.Sprintf("gets the shapes %s and %s, which do not fit", shapeA, shapeB), c.shapeSide(a, shapeA, sizeA), c.shapeSide(b, shapeB, sizeB))
}

// refuseRank refuses an argument for its number of dimensions.
func (c *call) refuseRank(raises string, v py.Value, wanted string) *event.Refused {
	shape := c.shape(v)
	return c.refuse(event.Shapes, raises, fmt.Sprintf("takes %s dimensions, but gets the shape %s", wanted, shape), c.shapeSide(v, shape, meta.Size{}))
}

// CheckScalar logs the refusal of a call that needs a tensor of one element.
func (st *State) CheckScalar(name, raises string, v py.Value) {
	if gather(st, v, shapeAspect) == nil || st.skipsLayers() {
		return
	}
	check(&call{State: st, name: name}, func(c *call) {
		shape := c.shape(v)
		if shape == nil {
			return
		}
		if at := slices.IndexFunc(shape.Sizes, meta.Size.IsSeveral); at >= 0 {
			c.refuse(event.Shapes, raises, fmt.Sprintf("needs a single number, but gets the shape %s", shape), c.shapeSide(v, shape, shape.Sizes[at]))
		}
	})
}
