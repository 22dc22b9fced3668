package infer

import (
	"fmt"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// perDimension(value, count) gives a tuple for a layer's argument that is one integer or a sequence. Without a count,
// an integer is one dimension. It makes no guess about an unknown.
func (st *State) perDimension(args py.Args) py.Value {
	count, counted := args.At(1).(int64)
	return st.In.Map(args.At(0), func(v py.Value) py.Value {
		switch list := py.AsList(v); {
		case list != nil && (!counted || len(list.Items) == int(count)):
			return st.In.ListOf(py.TupleKind, list.Items, list.Sampled)
		case isInteger(v):
			return st.In.Tuple(slices.Repeat([]py.Value{v}, int(max(count, 1)))...)
		case !counted || py.ClassOf(v) == py.StrClass:
			return v
		}
		unknowns := make([]py.Value, count)
		for i := range unknowns {
			unknowns[i] = st.In.Derived(v)
		}
		return st.In.Tuple(unknowns...)
	})
}

// requireRank is with_rank(tensor, *ranks). It refuses a tensor with any other number of dimensions, and else learns its rank if only one is allowed.
func (st *State) requireRank(args py.Args) py.Value {
	input, ranks := args.At(0), args.After(1).Positional
	if len(ranks) == 0 || gather(st, input, shapeAspect) == nil {
		return input
	}
	shape := (&call{State: st, name: "the layer"}).solveShape(func(c *call) *meta.Shape {
		shape := c.shape(input)
		fits := slices.DeleteFunc(slices.Clone(ranks), func(rank py.Value) bool { return ranked(shape, int(rank.(int64))) == nil })
		if len(fits) == 0 {
			numbers := strings.Fields(strings.Trim(fmt.Sprint(ranks), "[]"))
			c.refuseRank("ValueError: expected "+strings.Join(numbers, "D or ")+"D input", input, strings.Join(numbers, " or "))
		}
		if len(fits) == 1 {
			return ranked(shape, int(fits[0].(int64)))
		}
		return shape
	})
	// The program goes on only if the tensor has that rank.
	if t := tensor.Of(input); t != nil && shape != nil && len(t.Bases) > 0 {
		st.change(t, guard.True, meta.Meta{Device: t.Meta.Device, DType: t.Meta.DType, Shape: shape})
	}
	return input
}
