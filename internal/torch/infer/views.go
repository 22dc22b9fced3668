package infer

import (
	"fmt"
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/torch/meta"
)

var viewRules = map[string]shapeRule{
	"view reshape":                (*call).reshape,
	"view_as reshape_as":          func(c *call) *meta.Shape { return c.reshapeTo(withoutOuter(c.shape(c.at(1))), -1) },
	"flatten ravel":               (*call).flatten,
	"unflatten":                   (*call).unflatten,
	"squeeze":                     (*call).squeeze,
	"unsqueeze":                   (*call).unsqueeze,
	"permute":                     (*call).permute,
	"transpose swapaxes swapdims": (*call).transpose,
	"mT":                          func(c *call) *meta.Shape { return swapped(atLeast(c.shape(c.at(0)), 2), -2, -1) },
	"t T":                         (*call).reverse,
	"expand broadcast_to":         (*call).expand,
	"expand_as":                   func(c *call) *meta.Shape { return c.expandTo(c.shape(c.at(1))) },
	"repeat":                      (*call).repeat,
	"contiguous": func(c *call) *meta.Shape {
		if c.args.Named("memory_format") != nil {
			return withOrder(c.shape(c.at(0)), "")
		}
		return dense(c.shape(c.at(0)))
	},
}

func (c *call) reshape() *meta.Shape {
	items, known := c.spread(1)
	if !known {
		if target := c.sized(1); target != nil {
			return c.reshapeTo(target, -1)
		}
		return nil
	}
	target, free := c.shapeOfSizes(items), -1
	for i, item := range items {
		if c.value(item) == int64(-1) {
			free = i
		}
		target.Sizes[i].Inserted = target.Sizes[i].IsOne()
	}
	return c.reshapeTo(target, free)
}

// reshapeTo gives the input's elements another shape, in which the size at one index may be left free.
func (c *call) reshapeTo(target *meta.Shape, free int) *meta.Shape {
	input := c.shape(c.at(0))
	if target == nil {
		return nil
	}
	result := &meta.Shape{Sizes: slices.Clone(target.Sizes), Open: target.Open}
	if input.IsContiguous() {
		result.Order = meta.Contiguous(len(result.Sizes))
	}
	if input == nil || input.Open || target.Open {
		return result
	}
	total := meta.Product(input.Sizes)
	fits := !total.Differs(meta.Product(target.Sizes))
	if free >= 0 {
		rest := meta.Product(slices.Delete(slices.Clone(target.Sizes), free, free+1))
		result.Sizes[free] = total.Over(rest)
		fits = !total.IsKnown() || !rest.IsKnown() || total.Symbols != rest.Symbols || result.Sizes[free].IsKnown()
	}
	if !fits {
		c.refuse(event.Shapes, "RuntimeError: shape is invalid for input of size",
			fmt.Sprintf("cannot give the shape %s to a tensor with the shape %s", asWritten(target, free), input), c.shapeSide(c.at(0), input, total))
	} else if strings.HasPrefix(c.stem, "view") && spansGap(input, result) {
		c.refuse(event.Shapes, "RuntimeError: view size is not compatible with input tensor's size and stride",
			fmt.Sprintf("merges dimensions of %s that do not lie side by side in memory", input), c.shapeSide(c.at(0), input, meta.Size{})).NotContiguous = true
	}
	return result
}

func asWritten(shape *meta.Shape, free int) string {
	parts := make([]string, len(shape.Sizes))
	for i, size := range shape.Sizes {
		if parts[i] = size.String(); i == free {
			parts[i] = "-1"
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (c *call) flatten() *meta.Shape {
	input := c.shape(c.at(0))
	start, startKnown := c.integer(c.arg("start_dim"), 0)
	end, endKnown := c.integer(c.arg("end_dim"), -1)
	switch from, fromKnown := input.Axis(start); {
	case !startKnown || !endKnown || input.HasRank(0):
		return nil
	case fromKnown:
		if to, known := c.axis(c.at(0), input, end); known && from <= to {
			return resized(input, slices.Concat(input.Sizes[:from], []meta.Size{meta.Product(input.Sizes[from : to+1])}, input.Sizes[to+1:]))
		}
	// NumPy's flatten takes no dimension, so this holds for an array too.
	case start >= 0 && end == -1 && start < int64(meta.MaxRank) && (input == nil || input.Open):
		return &meta.Shape{Sizes: make([]meta.Size, start+1)}
	}
	return nil
}

func (c *call) unflatten() *meta.Shape {
	input, parts := c.shape(c.at(0)), c.sizedBy(c.arg("sizes"))
	dim, known := c.integer(c.arg("dim"), 0)
	if axis, inRange := input.Axis(dim); known && inRange && parts != nil && !parts.Open {
		return resized(input, slices.Concat(input.Sizes[:axis], parts.Sizes, input.Sizes[axis+1:]))
	}
	return nil
}

func (c *call) squeeze() *meta.Shape {
	input, given := c.shape(c.at(0)), c.given(c.arg("dim"))
	if input == nil || given == nil && input.Open {
		return nil
	}
	dim, known := given.(int64)
	chosen, inRange := input.Axis(dim)
	if given != nil && (!known || !inRange) {
		return nil
	}
	var kept []meta.Size
	for axis, size := range input.Sizes {
		if given != nil && axis != chosen || size.IsSeveral() {
			kept = append(kept, size)
		} else if !size.IsOne() {
			return nil
		}
	}
	return resized(input, kept)
}

func (c *call) unsqueeze() *meta.Shape {
	input := c.shape(c.at(0))
	dim, known := c.integer(c.arg("dim"), 0)
	if !known {
		return nil
	}
	if dim < 0 && -dim <= int64(meta.MaxRank) {
		input = atLeast(input, int(-dim-1))
		dim += int64(len(input.Sizes)) + 1
	} else if input == nil || input.Open {
		return &meta.Shape{Sizes: make([]meta.Size, min(input.LeastRank()+1, meta.MaxRank)), Open: true}
	}
	if dim < 0 || dim > int64(len(input.Sizes)) {
		return nil
	}
	return resized(input, slices.Insert(slices.Clone(input.Sizes), int(dim), c.inserted()))
}

func (c *call) inserted() meta.Size { return meta.Size{Factor: 1, Inserted: true, At: c.In.Here()} }

func (c *call) permute() *meta.Shape {
	items, known := c.spread(1)
	if !known || len(items) > meta.MaxRank {
		return nil
	}
	input := ranked(c.shape(c.at(0)), len(items))
	if input == nil {
		c.refuseRank("RuntimeError: permute(sparse_coo): number of dimensions in the tensor input does not match the length of the desired ordering of dimensions",
			c.at(0), fmt.Sprint(len(items)))
		return nil
	}
	axes := make([]int, len(items))
	for i, item := range items {
		dim, constant := c.value(item).(int64)
		if axes[i], known = input.Axis(dim); !known || !constant || slices.Contains(axes[:i], axes[i]) {
			return &meta.Shape{Sizes: make([]meta.Size, len(items))}
		}
	}
	return permuted(input, axes)
}

func permuted(input *meta.Shape, axes []int) *meta.Shape {
	result, order := &meta.Shape{Sizes: make([]meta.Size, len(axes)), Open: input.Open}, []byte(input.Order)
	for i, axis := range axes {
		result.Sizes[i] = input.Sizes[axis]
	}
	for i, axis := range order {
		order[i] = byte(slices.Index(axes, int(axis)))
	}
	result.Order = meta.Order(order)
	return result
}

func (c *call) transpose() *meta.Shape {
	input := c.shape(c.at(0))
	first, firstKnown := c.value(c.at(1)).(int64)
	second, secondKnown := c.value(c.at(2)).(int64)
	if !firstKnown || !secondKnown || input == nil || len(c.args.Positional) > 3 {
		return nil
	}
	if first < 0 && second < 0 && -min(first, second) <= int64(meta.MaxRank) {
		input = atLeast(input, int(-min(first, second)))
	}
	c.axis(c.at(0), input, first)
	c.axis(c.at(0), input, second)
	return swapped(input, first, second)
}

func swapped(input *meta.Shape, first, second int64) *meta.Shape {
	a, aKnown := input.Axis(first)
	b, bKnown := input.Axis(second)
	if !aKnown || !bKnown {
		return nil
	}
	axes := identity(len(input.Sizes))
	axes[a], axes[b] = b, a
	return permuted(input, axes)
}

func identity(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

func (c *call) reverse() *meta.Shape {
	input := c.shape(c.at(0))
	if c.stem == "t" && input.LeastRank() == 2 {
		input = ranked(input, 2)
	}
	rank, closed := input.Rank()
	if !closed {
		return nil
	}
	axes := identity(rank)
	slices.Reverse(axes)
	return permuted(input, axes)
}

func (c *call) expand() *meta.Shape {
	target := c.sized(1)
	items, _ := c.spread(1)
	for i, item := range items {
		if target != nil && c.value(item) == int64(-1) {
			target.Sizes[i] = c.shape(c.at(0)).Size(int64(i - len(items)))
		}
	}
	return c.expandTo(target)
}

func (c *call) expandTo(target *meta.Shape) *meta.Shape {
	input := c.shape(c.at(0))
	if target == nil {
		return nil
	}
	for dim := int64(-1); -dim <= int64(min(input.LeastRank(), len(target.Sizes))); dim-- {
		if size := input.Size(dim); size.IsSeveral() && size.Differs(target.Size(dim)) {
			c.refuse(event.Shapes, "RuntimeError: The expanded size of the tensor must match the existing size at non-singleton dimension",
				fmt.Sprintf("cannot expand the shape %s to %s", input, target), c.shapeSide(c.at(0), input, size))
		}
	}
	return &meta.Shape{Sizes: target.Sizes, Open: target.Open}
}

// repeat needs a sure tensor, since NumPy's method of that name repeats each element instead.
func (c *call) repeat() *meta.Shape {
	times := c.sized(1)
	if times == nil || times.Open || !c.isTensor(c.at(0)) {
		return nil
	}
	input := c.shape(c.at(0))
	if input.LeastRank() > len(times.Sizes) {
		c.refuseRank("RuntimeError: Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor", c.at(0), fmt.Sprint("at most ", len(times.Sizes)))
		return nil
	}
	sizes := make([]meta.Size, len(times.Sizes))
	for i := range sizes {
		sizes[i] = broadcastSize(atLeast(input, 0), int64(i-len(sizes))).Times(times.Sizes[i])
	}
	return contiguous(sizes...)
}
