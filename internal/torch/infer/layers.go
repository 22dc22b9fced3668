package infer

import (
	"fmt"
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

func (c *call) embedding() *meta.Shape {
	input := atLeast(c.shape(c.at(0)), 0)
	return dense(&meta.Shape{Sizes: append(slices.Clip(input.Sizes), c.shape(c.at(1)).Size(-1)), Open: input.Open})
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
