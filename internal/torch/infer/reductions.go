package infer

import (
	"slices"

	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

var reductionRules = map[string]shapeRule{
	`sum nansum mean nanmean prod amax amin argmax argmin all any logsumexp norm linalg.norm linalg.vector_norm
	 std var std_mean var_mean median count_nonzero`: (*call).reduce,
	"max min": func(c *call) *meta.Shape {
		if len(c.op.Params) > 1 && c.op.Params[1].Kind == optable.Tensor {
			return c.broadcastOperands()
		}
		if c.given(c.at(1)) != nil && !isInteger(c.value(c.at(1))) || c.args.Named("other") != nil {
			return nil // an unknown may be a dimension or a tensor
		}
		return c.reduce()
	},
	"dot dist trace": func(*call) *meta.Shape { return contiguous() },
	"cosine_similarity": func(c *call) *meta.Shape {
		dim, known := c.integer(c.arg("dim"), 1)
		if common := c.broadcastOperands(); known {
			return c.reduced(common, []int64{dim}, false)
		}
		return nil
	},
}

func (c *call) reduce() *meta.Shape {
	input, given := c.shape(c.at(0)), c.given(c.arg("dim"))
	keeps, known := c.flag(c.arg("keepdim"))
	// std(False) is the overload whose first argument is `unbiased`.
	if _, isFlag := given.(bool); !known {
		return nil
	} else if given == nil || isFlag {
		if keeps {
			return nil
		}
		if input != nil && input.Outer != nil && !input.Outer.Asked && (c.stem == "mean" || c.stem == "sum") {
			c.noteAveraged(input.Outer)
		}
		return contiguous()
	}
	if dims, known := c.integers(given); known && len(dims) > 0 {
		return c.reduced(input, dims, keeps)
	}
	return nil
}

func (c *call) reduced(input *meta.Shape, dims []int64, keeps bool) *meta.Shape {
	if lowest := slices.Min(dims); slices.Max(dims) < 0 && -lowest <= int64(meta.MaxRank) && !input.HasRank(0) {
		input = atLeast(input, int(-lowest))
	}
	var axes []int
	for _, dim := range dims {
		axis, known := c.axis(c.at(0), input, dim)
		if !known {
			return nil
		}
		axes = append(axes, axis)
	}
	var sizes []meta.Size
	for axis, size := range input.Sizes {
		if !slices.Contains(axes, axis) {
			sizes = append(sizes, size)
		} else if keeps {
			sizes = append(sizes, c.inserted())
		}
	}
	return resized(input, sizes)
}
