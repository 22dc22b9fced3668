package infer

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// gaps lists each dimension that surely does not follow the one before it in memory.
func gaps(shape *meta.Shape) (found []int) {
	if shape == nil || len(shape.Order) != len(shape.Sizes) {
		return nil
	}
	for axis, before := 0, -1; axis < len(shape.Sizes); axis++ {
		switch size := shape.Sizes[axis]; {
		case size.IsOne():
			continue
		case !size.IsSeveral():
			before = -1
			continue
		case before >= 0:
			from, to := strings.IndexByte(string(shape.Order), byte(before)), strings.IndexByte(string(shape.Order), byte(axis))
			if from > to || slices.ContainsFunc([]byte(shape.Order[from+1:to]), func(between byte) bool { return shape.Sizes[between].IsSeveral() }) {
				found = append(found, axis)
			}
		}
		before = axis
	}
	return found
}

// spansGap reports whether a view surely has a dimension that lies across one of the input's gaps.
func spansGap(input, view *meta.Shape) bool {
	return slices.ContainsFunc(gaps(input), func(gap int) bool {
		before, after := meta.Product(input.Sizes[:gap]), meta.Product(input.Sizes[gap:])
		for cut := 1; cut < len(view.Sizes); cut++ {
			if !before.Differs(meta.Product(view.Sizes[:cut])) && !after.Differs(meta.Product(view.Sizes[cut:])) {
				return false
			}
		}
		return true
	})
}

// isContiguous answers Tensor.is_contiguous, or returns nil.
func isContiguous(shape *meta.Shape) py.Value {
	if shape.IsContiguous() {
		return true
	}
	if len(gaps(shape)) > 0 {
		return false
	}
	return nil
}
