package infer

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// dtypeOfData returns the dtype of a number, a tensor or an array, or of nested lists of those.
func (c *call) dtypeOfData(data py.Value, depth int) (dtype meta.DType) {
	if tensor.Of(data) == nil {
		data = c.value(data)
	}
	list := py.AsList(data)
	switch class := surelyOf(data); {
	case class == py.BoolClass:
		return meta.Bool
	case class == py.IntClass:
		return meta.Int64
	case class == py.FloatClass:
		// An unknown number that is called a float may be NumPy's, or what item() gave for an integer.
		if _, constant := data.(float64); constant {
			dtype, _ = pick(c, c.defaults.DType)
		}
		return dtype
	case list == nil:
		dtype, _ = c.dtype(c.standIn(data))
		return dtype
	case depth > c.Limits.Nesting || list.Sampled || len(list.Items) > c.Limits.StoredItems:
		return 0
	}
	for i, item := range list.Items {
		own := c.dtypeOfData(item.Value, depth+1)
		if own == 0 || item.Guard != guard.True {
			return 0
		} else if i == 0 {
			dtype = own
		}
		dtype = meta.Promote(dtype, own)
	}
	return dtype
}

// shapeOfData returns the shape of a number, a tensor or an array, or of nested lists of those.
func (c *call) shapeOfData(data py.Value, depth int) *meta.Shape {
	if c.isNumber(data) {
		return contiguous()
	}
	if tensor.Of(data) == nil {
		data = c.value(data)
	}
	list := py.AsList(data)
	if list == nil || depth > c.Limits.Nesting {
		return dense(c.shape(c.standIn(data)))
	}
	var inner *meta.Shape
	if len(list.Items) > 0 && list.Items[0].Guard == guard.True {
		// Tensors of one element in a list count as numbers, so only arrays would be safe to read.
		if first := list.Items[0].Value; c.tensors.KindOf(first) != tensor.SurelyTensor {
			inner = c.shapeOfData(first, depth+1)
		}
	}
	if inner == nil || inner.Open {
		return &meta.Shape{Sizes: make([]meta.Size, 1), Open: true}
	}
	var length meta.Size
	if !list.Sampled && py.AllCertain(list.Items) {
		length = meta.Constant(int64(len(list.Items)), c.In.Here())
	}
	return contiguous(append([]meta.Size{length}, inner.Sizes...)...)
}
