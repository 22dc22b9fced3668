package infer

import (
	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

func (c *call) toNumpy(result py.Value) {
	if array, ok := result.(*py.Symbol); ok {
		facts := c.Of(c.at(0))
		c.arrays[array] = meta.Meta{DType: facts.DType, Shape: facts.Shape}
	}
	check(c, func(c *call) {
		if forced, known := c.flag(c.args.Named("force")); known && !forced {
			c.checkArray(c.at(0))
		}
	})
}

// CheckArray logs PyTorch's refusal to give one of NumPy's functions an array for a tensor, or for those in a list.
func (st *State) CheckArray(function string, converted py.Value) {
	c := &call{State: st, name: "numpy." + function}
	for _, o := range st.tensors.KnownContents(converted) {
		if o.IsCertain && (o.Meta.Device != nil || o.Meta.DType != nil) {
			st.In.Under(o.Guard, func() { check(c, func(c *call) { c.checkArray(o.Via) }) })
		}
	}
}

func (c *call) checkArray(v py.Value) {
	if c.wantsCPU(v, "TypeError: can't convert cuda device type tensor to numpy", "gets a tensor on cuda, but an array must be on the CPU") != nil {
		return
	}
	if dtype, origin := c.dtype(v); dtype == meta.BFloat16 {
		c.refuse(event.DTypes, "TypeError: Got unsupported ScalarType BFloat16", "gets a tensor of bfloat16, which NumPy lacks", c.side(v, "bfloat16", origin))
	}
}
