package infer

import (
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

var elementwiseRules = map[string]shapeRule{
	`abs absolute acos acosh arccos arcsin arctan asin asinh atan atanh ceil cos cosh deg2rad digamma erf erfc erfinv exp exp2 expm1 floor frac
	 invert bitwise_not logical_not isfinite isinf isnan lgamma log log10 log1p log2 logit nan_to_num neg negative pos rad2deg reciprocal round
	 rsqrt sgn sigmoid sign sin sinc sinh sqrt square tan tanh trunc clone
	 relu relu6 celu elu gelu hardshrink hardsigmoid hardswish hardtanh leaky_relu mish selu silu softplus softshrink softsign tanhshrink threshold`: (*call).sameShape,
	`softmax log_softmax softmin gumbel_softmax normalize logsigmoid rrelu prelu dropout dropout1d dropout2d dropout3d alpha_dropout bernoulli
	 cumsum cumprod cummax cummin logcumsumexp sort argsort flip fliplr flipud roll tril triu local_response_norm
	 scatter scatter_add scatter_reduce index_add index_copy index_fill index_put`: (*call).sameSizes,
	`add sub subtract rsub mul multiply div divide truediv true_divide floordiv floor_divide mod remainder fmod pow
	 eq ne lt le gt ge less less_equal greater greater_equal not_equal isclose and or xor logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
	 maximum minimum fmax fmin atan2 hypot logaddexp xlogy lerp addcmul addcdiv clamp clip clamp_min clamp_max copy`: (*call).broadcastOperands,
	"masked_fill": func(c *call) *meta.Shape { return withOrder(c.broadcastOperands(), "") },
	"where": func(c *call) *meta.Shape {
		if c.at(1) == nil {
			return nil
		}
		return c.broadcastOperands()
	},
}

// sameShape keeps the order in memory too.
func (c *call) sameShape() *meta.Shape {
	if c.args.Named("memory_format") != nil {
		return c.sameSizes()
	}
	return c.shape(c.at(0))
}

func (c *call) sameSizes() *meta.Shape {
	shape := c.shape(c.at(0))
	if shape.IsContiguous() {
		return shape
	}
	return withOrder(shape, "")
}

func (c *call) broadcastOperands() *meta.Shape {
	operands, _ := c.operands()
	var result *meta.Shape
	first := true
	for _, o := range operands {
		if _, isChoice := o.value.(*py.Choice); isChoice && !c.isTensor(o.value) {
			if o.value = c.value(o.value); o.value == py.None || c.isNumber(o.value) {
				continue
			}
		}
		shape := c.shape(o.value)
		if first {
			result, first = shape, false
			continue
		}
		result = c.broadcast(operands[0].value, o.value, result, shape)
		if target := c.shape(c.at(0)); c.op.Mutates == 0 && c.stem != "copy" {
			c.checkFitsTarget(c.at(0), o.value, target, shape)
		}
	}
	return result
}

const cannotBroadcast = "RuntimeError: The size of tensor a must match the size of tensor b at non-singleton dimension"

// broadcast returns the common shape of two operands.
func (c *call) broadcast(left, right py.Value, a, b *meta.Shape) *meta.Shape {
	switch {
	case b.HasRank(0) || a.Equal(b):
		return a
	case a.HasRank(0):
		return b
	}
	a, b = atLeast(a, 0), atLeast(b, 0)
	result := &meta.Shape{Sizes: make([]meta.Size, max(len(a.Sizes), len(b.Sizes))), Open: a.Open || b.Open, OfParameter: a.OfParameter && len(b.Sizes) == 0 || b.OfParameter && len(a.Sizes) == 0}
	for i := range result.Sizes {
		dim := int64(i - len(result.Sizes))
		x, y := broadcastSize(a, dim), broadcastSize(b, dim)
		switch {
		case x.IsSeveral() && y.IsSeveral() && x.Differs(y):
			c.refuseShapes(cannotBroadcast, left, right, x, y)
			return nil
		case y.IsOne() && x.IsOne():
			x.Inserted = x.Inserted && i >= len(result.Sizes)-len(a.Sizes) || y.Inserted
			result.Sizes[i] = x
		case y.IsOne() || x.Is(y) || x.IsSeveral() && !isConstantAboveOne(y):
			result.Sizes[i] = x
		case x.IsOne() || y.IsSeveral():
			result.Sizes[i] = y
		}
	}
	if a.IsContiguous() && b.IsContiguous() && len(a.Sizes) > 0 && len(b.Sizes) > 0 {
		result.Order = meta.Contiguous(len(result.Sizes))
	}
	if result.Outer = c.outerProduct(a, b); result.Outer != nil {
		if len(a.Sizes) < len(b.Sizes) {
			left = right
		}
		result.Outer.Column = c.side(left, "", nil).Tensor.Made
	} else if len(result.Sizes) == max(a.LeastRank(), b.LeastRank()) {
		result.Outer = inheritedOuter(a, b)
	}
	return result
}

func isConstantAboveOne(size meta.Size) bool {
	length, constant := size.Length()
	return constant && length > 1
}

// broadcastSize returns a size from the end. One before the first dimension is 1.
func broadcastSize(shape *meta.Shape, dim int64) meta.Size {
	if !shape.Open && -dim > int64(len(shape.Sizes)) {
		return meta.Size{Factor: 1}
	}
	return shape.Size(dim)
}

// checkFitsTarget refuses an operand that would make the target of an in-place operation larger.
func (c *call) checkFitsTarget(target, other py.Value, own, shape *meta.Shape) {
	const raises = "RuntimeError: output with shape doesn't match the broadcast shape"
	rank, closed := own.Rank()
	if closed && shape.LeastRank() > rank {
		c.since(c.refuseShapes(raises, target, other, meta.Size{}, meta.Size{}), 1, 5)
	}
	for dim := int64(-1); -dim <= int64(min(rank, shape.LeastRank())); dim-- {
		if own.Size(dim).IsOne() && shape.Size(dim).IsSeveral() {
			c.refuseShapes(raises, target, other, own.Size(dim), shape.Size(dim))
		}
	}
}
