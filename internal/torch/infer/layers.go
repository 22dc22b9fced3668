package infer

import (
	"fmt"
	"math"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

var layerRules = map[string]shapeRule{
	"linear": (*call).linear,
	"matmul": func(c *call) *meta.Shape {
		if c.isReflected() {
			return nil
		}
		return c.matmul(c.at(0), c.at(1), 0)
	},
	"mm":                   func(c *call) *meta.Shape { return c.matmul(c.at(0), c.at(1), 2) },
	"bmm":                  func(c *call) *meta.Shape { return c.matmul(c.at(0), c.at(1), 3) },
	"addmm":                func(c *call) *meta.Shape { return c.matmul(c.at(1), c.at(2), 2) },
	"baddbmm":              func(c *call) *meta.Shape { return c.matmul(c.at(1), c.at(2), 3) },
	"embedding":            (*call).embedding,
	"conv1d conv2d conv3d": (*call).convolution, "conv_transpose1d conv_transpose2d conv_transpose3d": (*call).convolution,
	"max_pool1d max_pool2d max_pool3d avg_pool1d avg_pool2d avg_pool3d":                                                       (*call).pool,
	`adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d`: (*call).adaptivePool,
	"interpolate upsample upsample_nearest upsample_bilinear":                                                                 (*call).interpolate,
	"pad":                                 (*call).pad,
	"pixel_shuffle":                       (*call).pixelShuffle,
	"batch_norm instance_norm group_norm": (*call).channelNorm,
	"layer_norm rms_norm":                 (*call).layerNorm,
	"scaled_dot_product_attention": func(c *call) *meta.Shape {
		query := atLeast(c.shape(c.at(0)), 2)
		if query.LeastRank() < 2 {
			return nil
		}
		return &meta.Shape{Sizes: []meta.Size{query.Size(-2), c.shape(c.at(2)).Size(-1)}, Open: true}
	},
}

// checkWidth refuses an input whose size is not the one that a weight takes.
func (c *call) checkWidth(raises, unit string, input, weight py.Value, has, takes meta.Size) {
	if has.Differs(takes) {
		shape := c.shape(input)
		c.refuse(event.Shapes, raises, fmt.Sprintf("takes %s %s, but gets %s, in the shape %s", takes, unit, has, shape),
			c.shapeSide(input, shape, has), c.shapeSide(weight, c.shape(weight), takes))
	}
}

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

func (c *call) embedding() *meta.Shape {
	input := atLeast(c.shape(c.at(0)), 0)
	return dense(&meta.Shape{Sizes: append(slices.Clip(input.Sizes), c.shape(c.at(1)).Size(-1)), Open: input.Open})
}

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
		extra: c.perDimension(c.arg("output_padding"), spatial, 0), transposed: len(c.stem) > len("conv2d"), same: c.value(c.arg("padding")) == "same",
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

// wanted reads the sizes of the last dimensions from one integer or a list. None keeps a size.
func (c *call) wanted(v py.Value, spatial int) func(int, meta.Size) meta.Size {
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
		return c.slide(input, spatial, c.wanted(c.at(1), spatial))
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
		return c.slide(input, rank-2, c.wanted(size, rank-2))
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

// channelNorm compares the second dimension with the length of a weight, or of the running mean.
func (c *call) channelNorm() *meta.Shape {
	for _, name := range []string{"weight", "running_mean"} {
		c.checkWidth("RuntimeError: running_mean should contain elements", "channels", c.at(0), c.arg(name), c.shape(c.at(0)).Size(1), c.shape(c.arg(name)).Size(-1))
	}
	input := c.shape(c.at(0))
	if input != nil && input.Order == channelsLast && c.stem == "batch_norm" {
		return input
	}
	return c.sameSizes()
}

func (c *call) layerNorm() *meta.Shape {
	normalized := atLeast(c.sizedBy(c.at(1)), 0)
	input := atLeast(c.shape(c.at(0)), len(normalized.Sizes))
	if len(input.Sizes) < len(normalized.Sizes) {
		return nil
	}
	sizes := slices.Clone(input.Sizes)
	for i, size := range normalized.Sizes {
		at := len(sizes) - len(normalized.Sizes) + i
		if weight := c.shape(c.arg("weight")).Size(int64(i - len(normalized.Sizes))); weight.Is(size) {
			size = weight // it has the place of the layer's construction
		}
		c.checkWidth("RuntimeError: Given normalized_shape, expected input with shape", "features", c.at(0), c.arg("weight"), sizes[at], size)
		if _, constant := sizes[at].Length(); !constant {
			sizes[at] = size
		}
	}
	return resized(input, sizes)
}
