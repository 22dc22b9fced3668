package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// spatialRank reads the number in a name such as conv2d.
func (c *call) spatialRank() int { return int(c.stem[len(c.stem)-2] - '0') }

// image returns an input that has channels and so many further dimensions, and perhaps a batch. It refuses any other.
func (c *call) image(spatial int) *meta.Shape {
	input := atLeast(c.shape(c.at(0)), spatial+1)
	switch rank := len(input.Sizes); {
	case rank == spatial+2:
		return ranked(input, rank)
	case rank != spatial+1:
		// Before 1.11, a convolution took its rank from its weight.
		c.since(c.refuseRank(fmt.Sprintf("RuntimeError: Expected %dD (unbatched) or %dD (batched) input", spatial+1, spatial+2), c.at(0), fmt.Sprint(spatial+1, " or ", spatial+2)), 1, 11)
		return nil
	}
	return input
}

// perDimension reads an argument that is one integer, or one for each of some dimensions. It returns nil if that is not known.
func (c *call) perDimension(v py.Value, count int, usual int64) []int64 {
	values, known := []int64{usual}, true
	if v = c.given(v); v != nil {
		values, known = c.integers(v)
	}
	if len(values) == 1 {
		values = slices.Repeat(values, count)
	}
	if !known || len(values) != count {
		return nil
	}
	return values
}

// window is how a kernel moves over the last dimensions. A nil field is unknown.
type window struct {
	kernel, stride, padding, dilation []int64
	// extra is added to the result of a transposed convolution.
	extra            []int64
	transposed, same bool
}

func (w window) size(i int, input meta.Size) meta.Size {
	if w.same {
		return input
	}
	if w.kernel == nil || w.stride == nil || w.padding == nil || w.dilation == nil || w.transposed && w.extra == nil || w.stride[i] <= 0 {
		return meta.Size{}
	}
	reach := w.dilation[i]*(w.kernel[i]-1) + 1 - 2*w.padding[i]
	length, constant := input.Length()
	switch {
	case w.transposed && constant:
		return meta.Constant((length-1)*w.stride[i]+reach+w.extra[i], input.At)
	case w.transposed && reach+w.extra[i] == w.stride[i]:
		return input.Times(meta.Size{Factor: w.stride[i]})
	case !w.transposed && constant && length >= reach:
		return meta.Constant((length-reach)/w.stride[i]+1, input.At)
	case !w.transposed && reach == 1 && w.stride[i] == 1:
		return input
	}
	return meta.Size{}
}

// slide returns the shape after a window has gone over the last dimensions. The result stays contiguous unless some weight may be channels-last.
func (c *call) slide(input *meta.Shape, spatial int, size func(int, meta.Size) meta.Size) *meta.Shape {
	sizes := slices.Clone(input.Sizes)
	for i := range spatial {
		at := len(sizes) - spatial + i
		sizes[at] = size(i, sizes[at])
	}
	result := resized(input, sizes)
	if c.tensors.MixesLayouts {
		result.Order = ""
	}
	return result
}

func (c *call) convolution() *meta.Shape {
	spatial := c.spatialRank()
	input, weight := c.image(spatial), ranked(c.shape(c.at(1)), spatial+2)
	// The functions, unlike their names, take the rank from the weight.
	if weight == nil || c.shape(c.at(1)).LeastRank() != spatial+2 {
		c.refusal = nil
		return nil
	}
	if input == nil {
		return nil
	}
	w := window{
		stride: c.perDimension(c.arg("stride"), spatial, 1), padding: c.perDimension(c.arg("padding"), spatial, 0), dilation: c.perDimension(c.arg("dilation"), spatial, 1),
		extra: c.perDimension(c.arg("output_padding"), spatial, 0), transposed: strings.HasPrefix(c.stem, "conv_transpose"), same: c.value(c.arg("padding")) == "same",
	}
	for _, size := range weight.Sizes[2:] {
		length, constant := size.Length()
		if w.kernel = append(w.kernel, length); !constant {
			w.kernel = nil
			break
		}
	}
	groups := meta.Size{Factor: 1}
	if given := c.given(c.arg("groups")); given != nil {
		groups = c.size(given)
	}
	takes, gives := weight.Sizes[1].Times(groups), weight.Sizes[0]
	if w.transposed {
		takes, gives = gives, takes
	}
	channels := len(input.Sizes) - spatial - 1
	c.checkWidth("RuntimeError: Given groups, weight of size, expected input to have channels", "channels", c.at(0), c.at(1), input.Sizes[channels], takes)
	result := c.slide(input, spatial, w.size)
	if result.Sizes[channels] = gives; spatial == 2 && !w.transposed && input.Order == channelsLast && len(gaps(input)) > 0 {
		result.Order = channelsLast
	}
	return result
}

// channelsLast is the order that convolutions keep.
const channelsLast meta.Order = "\x00\x02\x03\x01"

func (c *call) pool() *meta.Shape {
	spatial := c.spatialRank()
	input := atLeast(c.shape(c.at(0)), spatial+1)
	if len(input.Sizes) <= spatial {
		return nil
	}
	w := window{kernel: c.perDimension(c.arg("kernel_size"), spatial, 1), padding: c.perDimension(c.arg("padding"), spatial, 0), dilation: c.perDimension(c.arg("dilation"), spatial, 1)}
	if w.stride = w.kernel; c.given(c.arg("stride")) != nil {
		w.stride = c.perDimension(c.arg("stride"), spatial, 1)
	}
	if roundsUp, known := c.flag(c.arg("ceil_mode")); roundsUp || !known {
		w.kernel = nil
	}
	return c.slide(input, spatial, w.size)
}

// outputSizes reads the sizes of the last dimensions from one integer or a list. None keeps a size.
func (c *call) outputSizes(v py.Value, spatial int) func(int, meta.Size) meta.Size {
	items, known := c.items(v)
	if isInteger(c.value(v)) {
		items, known = slices.Repeat([]py.Value{v}, spatial), true
	}
	return func(i int, size meta.Size) meta.Size {
		if !known || len(items) != spatial {
			return meta.Size{}
		} else if c.given(items[i]) == nil {
			return size
		}
		return c.size(items[i])
	}
}

func (c *call) adaptivePool() *meta.Shape {
	spatial := c.spatialRank()
	if input := atLeast(c.shape(c.at(0)), spatial+1); len(input.Sizes) > spatial {
		return c.slide(input, spatial, c.outputSizes(c.at(1), spatial))
	}
	return nil
}

func (c *call) interpolate() *meta.Shape {
	input := c.shape(c.at(0))
	size, factor := c.given(c.arg("size")), c.given(c.arg("scale_factor"))
	if items, known := c.items(size); known {
		input = ranked(input, len(items)+2)
	} else if mode := c.value(c.arg("mode")); mode == "bilinear" || mode == "bicubic" {
		input = ranked(input, 4)
	}
	rank, closed := input.Rank()
	if !closed || rank < 3 {
		return nil
	}
	if size != nil {
		return c.slide(input, rank-2, c.outputSizes(size, rank-2))
	}
	scale, known := py.ToFloat(factor)
	return c.slide(input, rank-2, func(_ int, size meta.Size) meta.Size {
		if length, constant := size.Length(); known && constant {
			return meta.Constant(int64(math.Floor(float64(length)*scale)), size.At)
		} else if known && scale == math.Floor(scale) {
			return size.Times(meta.Constant(int64(scale), nil))
		}
		return meta.Size{}
	})
}

func (c *call) pad() *meta.Shape {
	amounts, known := c.items(c.arg("pad"))
	spatial := len(amounts) / 2
	input := atLeast(c.shape(c.at(0)), min(spatial, meta.MaxRank))
	if !known || len(input.Sizes) < spatial {
		return nil
	}
	return c.slide(input, spatial, func(i int, size meta.Size) meta.Size {
		before, beforeKnown := c.value(amounts[2*(spatial-1-i)]).(int64)
		after, afterKnown := c.value(amounts[2*(spatial-1-i)+1]).(int64)
		length, constant := size.Length()
		switch {
		case beforeKnown && afterKnown && before+after == 0:
			return size
		case beforeKnown && afterKnown && constant:
			return meta.Constant(length+before+after, c.In.Here())
		}
		return meta.Size{}
	})
}

func (c *call) pixelShuffle() *meta.Shape {
	input, factor := atLeast(c.shape(c.at(0)), 3), c.size(c.at(1))
	if len(input.Sizes) < 3 {
		return nil
	}
	return c.slide(input, 3, func(i int, size meta.Size) meta.Size {
		if i == 0 {
			return size.Over(factor.Times(factor))
		}
		return size.Times(factor)
	})
}
