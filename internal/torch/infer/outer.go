package infer

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/torch/meta"
)

// outerProduct recognises a column that meets a vector of the same length, perhaps with further dimensions in front.
func (c *call) outerProduct(a, b *meta.Shape) *meta.Outer {
	column, vector := a, b
	if len(a.Sizes) < len(b.Sizes) {
		column, vector = b, a
	}
	if a.Open || b.Open || len(vector.Sizes) == 0 || len(column.Sizes) != len(vector.Sizes)+1 || !column.Size(-1).IsOne() {
		return nil
	}
	if column.Size(-2).IsOne() || vector.Size(-1).IsOne() || slices.ContainsFunc(zip(column, vector), differ) {
		return nil
	}
	return &meta.Outer{At: c.In.Here(), Name: c.name, Left: a, Right: b, Asked: column.Size(-1).Inserted}
}

// zip pairs the sizes of two shapes from the start.
func zip(a, b *meta.Shape) (pairs [][2]meta.Size) {
	for i := range min(len(a.Sizes), len(b.Sizes)) {
		pairs = append(pairs, [2]meta.Size{a.Sizes[i], b.Sizes[i]})
	}
	return pairs
}

func differ(pair [2]meta.Size) bool { return pair[0].Differs(pair[1]) }

// inheritedOuter drops the mark where the other operand is a whole matrix, which shows that one was meant.
func inheritedOuter(a, b *meta.Shape) *meta.Outer {
	if a.Outer == nil {
		a, b = b, a
	}
	if b.Outer == nil && (b.Open || len(b.Sizes) >= 2 && !b.Size(-1).IsOne() && !b.Size(-2).IsOne()) {
		return nil
	}
	return a.Outer
}

// noteAveraged logs that a matrix which a broadcast has made is reduced to one number.
func (c *call) noteAveraged(outer *meta.Outer) {
	if outer != nil && !c.skipsLayers() {
		c.Log.Add(&event.OuterAveraged{Operation: c.NewOperation(c.name, ""), When: c.guard, Outer: outer})
	}
}
