package infer

import (
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
)

// current returns what a shape still says. The passes that a sampled loop skips may change any size,
// so sizes count only within the pass that made them.
func (st *State) current(shape *meta.Shape) *meta.Shape {
	if shape == nil || shape.Pass == st.In.InPass {
		return shape
	}
	for made := shape.Pass; made != nil; made = made.Outer {
		if made.Sampled && !site.Within(st.In.InPass, made) {
			return st.withoutSizes(shape)
		}
	}
	return shape
}

func (st *State) withoutSizes(shape *meta.Shape) *meta.Shape {
	return st.shapeSlab.Copy(meta.Shape{Sizes: st.sizeSlab.Slice(len(shape.Sizes)), Open: shape.Open, OfParameter: shape.OfParameter})
}

// skipsLayers reports whether a network is being built or run in a later pass of a sampled loop, whose widths lack the steps that were skipped.
func (st *State) skipsLayers() bool {
	for pass := st.In.InPass; pass != nil && pass.Builds; pass = pass.Outer {
		if pass.Sampled && pass.Index > 0 {
			return true
		}
	}
	return false
}
