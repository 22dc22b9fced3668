package infer

import (
	"fmt"
	"slices"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

const cannotMultiply = "RuntimeError: mat1 and mat2 shapes cannot be multiplied"

func (c *call) linear() *meta.Shape {
	input, weight := atLeast(c.shape(c.at(0)), 1), c.shape(c.at(1))
	if len(input.Sizes) == 0 || weight.LeastRank() != 2 {
		return nil
	}
	c.checkWidth(cannotMultiply, "features", c.at(0), c.at(1), input.Size(-1), weight.Size(-1))
	return dense(withSize(input, len(input.Sizes)-1, weight.Size(-2)))
}

// matmul takes the rank that both operands must have, or 0 for any.
func (c *call) matmul(left, right py.Value, rank int) *meta.Shape {
	a, b := atLeast(c.shape(left), 1), atLeast(c.shape(right), 1)
	if rank > 0 {
		for _, v := range []py.Value{left, right} {
			if ranked(c.shape(v), rank) == nil {
				c.refuseRank(fmt.Sprintf("RuntimeError: must be a %dD tensor", rank), v, fmt.Sprint(rank))
				return nil
			}
		}
		a, b = ranked(a, rank), ranked(b, rank)
	}
	inner := b.Size(-2)
	if b.HasRank(1) {
		inner = b.Size(-1)
	}
	if a.Size(-1).Differs(inner) {
		c.refuseShapes(cannotMultiply, left, right, a.Size(-1), inner)
	}
	switch {
	case len(a.Sizes) == 0 || len(b.Sizes) == 0:
		return nil
	case b.HasRank(1):
		return &meta.Shape{Sizes: a.Sizes[:len(a.Sizes)-1], Open: a.Open}
	case b.HasRank(2):
		return withOrder(withSize(a, len(a.Sizes)-1, b.Size(-1)), "")
	case len(a.Sizes) < 2 || len(b.Sizes) < 2:
		return nil
	}
	batch := func(shape *meta.Shape) *meta.Shape {
		return &meta.Shape{Sizes: shape.Sizes[:len(shape.Sizes)-2], Open: shape.Open}
	}
	common := atLeast(c.broadcast(left, right, batch(a), batch(b)), 0)
	return dense(&meta.Shape{Sizes: append(slices.Clip(common.Sizes), a.Size(-2), b.Size(-1)), Open: common.Open})
}
