package infer

import (
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// Index gives the result of object[index] its facts, and returns it. A nil index stands for the next element of a loop.
func (st *State) Index(object, index, result py.Value) py.Value {
	facts := st.Of(object)
	c := &call{State: st, name: "indexing"}
	if st.tensors.HoldsTensor(index) {
		check(c, func(c *call) { c.checkIndexDTypes(object, c.indexParts(index)) })
	}
	if facts == (meta.Meta{}) {
		return result
	}
	if facts.Device != nil {
		check(c, func(c *call) { c.checkIndexDevices(object, c.indexParts(index)) })
	}
	if facts.Shape != nil {
		facts.Shape = c.solveShape(func(c *call) *meta.Shape { return c.indexed(object, c.indexParts(index)) })
	}
	return Set(result, facts)
}

// AssignItem checks object[index] = assigned. A copy into a slice may cross devices; an index that is a tensor rules that out.
func (st *State) AssignItem(object, index, assigned py.Value) {
	if st.Of(object) == (meta.Meta{}) {
		return
	}
	check(&call{State: st, name: "item assignment"}, func(c *call) {
		parts := c.indexParts(index)
		c.checkIndexDevices(object, parts)
		c.checkIndexDTypes(object, parts)
		if slices.ContainsFunc(parts, func(part py.Value) bool { return c.shape(part).LeastRank() > 0 }) && c.shape(object).LeastRank() > 0 &&
			slices.ContainsFunc(atLeast(c.shape(assigned), 0).Sizes, meta.Size.IsSeveral) {
			c.commonDevice([]operand{{value: object}, {value: assigned}}, "scalars")
			c.checkPutDTypes(object, assigned)
		}
	})
}

func (c *call) indexParts(index py.Value) []py.Value {
	if index == nil {
		return []py.Value{&py.Number{High: py.Unbounded}}
	}
	if tensor.Of(index) == nil && !c.isTensor(index) {
		index = c.value(index)
	}
	if tuple, ok := index.(*py.List); ok && tuple.Kind == py.TupleKind {
		if parts, known := c.items(tuple); known {
			return parts
		}
		return []py.Value{c.In.Unknown()}
	}
	return []py.Value{index}
}

// selector is what one part of an index does: it takes some dimensions, and gives others.
type selector struct {
	takes int
	// slice is set if it gives a part of the dimension that it takes.
	slice *py.Slice
	gives []meta.Size
	// advanced says that it selects by the values of a tensor or a list.
	advanced, ellipsis bool
}

func (c *call) selector(part py.Value) (s selector, known bool) {
	if !c.isTensor(part) {
		part = c.value(part)
	}
	if slice, ok := part.(*py.Slice); ok {
		return selector{takes: 1, slice: slice}, true
	}
	switch {
	case part == py.None:
		return selector{gives: []meta.Size{c.inserted()}}, true
	case part == (syntax.Ellipsis{}):
		return selector{ellipsis: true}, true
	case surelyOf(part) == py.IntClass:
		return selector{takes: 1}, true
	}
	dtype, shape := c.dtypeOfData(part, 0), c.shapeOfData(part, 0)
	switch rank, closed := shape.Rank(); {
	case !closed || py.AsList(part) != nil && rank != 1:
	case dtype == meta.Int64 || dtype == meta.Int32:
		return selector{takes: 1, gives: shape.Sizes, advanced: rank > 0}, true
	case dtype == meta.Bool && rank > 0:
		return selector{takes: rank, gives: make([]meta.Size, 1), advanced: true}, true
	}
	return s, false
}

func (c *call) indexed(object py.Value, parts []py.Value) *meta.Shape {
	input := c.shape(object)
	selectors, taken := make([]selector, len(parts)), 0
	for i, part := range parts {
		var known bool
		if selectors[i], known = c.selector(part); !known {
			return nil
		}
		taken += selectors[i].takes
	}
	if input == nil || input.Open && (len(selectors) == 0 || !selectors[0].ellipsis) || !mergeAdvanced(selectors) {
		return nil
	}
	if input = atLeast(input, taken); taken > len(input.Sizes) {
		problem := fmt.Sprintf("needs %d or more dimensions, but gets the shape %s", taken, input)
		if refusal := c.refuse(event.Shapes, "IndexError: too many indices for tensor", problem, c.shapeSide(object, input, meta.Size{})); len(input.Sizes) == 0 {
			c.since(refusal, 1, 0) // before that, a number was a vector of length 1
		}
		return nil
	}
	result, rest := &meta.Shape{Open: input.Open, OfParameter: input.OfParameter}, input.Sizes
	for _, s := range selectors {
		switch {
		case s.ellipsis:
			s.takes = max(0, min(len(rest), len(input.Sizes)-taken))
			s.gives = rest[:s.takes]
		case s.slice != nil && len(rest) > 0:
			s.gives = []meta.Size{c.sliced(rest[0], s.slice)}
		}
		result.Sizes, rest = append(result.Sizes, s.gives...), rest[min(len(rest), s.takes):]
	}
	result.Sizes = append(result.Sizes, rest...)
	if len(selectors) == 1 && selectors[0].slice == nil && !selectors[0].advanced && input.IsContiguous() {
		result.Order = meta.Contiguous(len(result.Sizes))
	}
	return result
}

// mergeAdvanced makes the advanced parts give one set of dimensions together. It fails unless they are vectors that stand side by side.
func mergeAdvanced(selectors []selector) bool {
	first := slices.IndexFunc(selectors, func(s selector) bool { return s.advanced })
	for i := first + 1; first >= 0 && i < len(selectors); i++ {
		if s := &selectors[i]; s.advanced {
			if !selectors[i-1].advanced || len(s.gives) != 1 || len(selectors[first].gives) != 1 {
				return false
			}
			if !selectors[first].gives[0].IsSeveral() {
				selectors[first].gives = make([]meta.Size, 1)
			}
			s.gives = nil
		}
	}
	return true
}

func (c *call) sliced(size meta.Size, slice *py.Slice) meta.Size {
	bounds := &py.Slice{Start: c.value(slice.Start), Stop: c.value(slice.Stop), Step: c.value(slice.Step)}
	if (bounds.Start == py.None || bounds.Start == int64(0)) && bounds.Stop == py.None && bounds.Step == py.None {
		return size
	}
	length, constant := size.Length()
	step, stepKnown := c.integer(bounds.Step, 1)
	start, startKnown := c.integer(bounds.Start, 0)
	stop, stopKnown := c.integer(bounds.Stop, length)
	if !stepKnown || !startKnown || !stopKnown || step <= 0 {
		return meta.Size{}
	}
	if !constant {
		// Every dimension has a first and a last element.
		if start == 0 && stop == 1 || start == -1 && bounds.Stop == py.None {
			return c.inserted()
		}
		return meta.Size{}
	}
	clamp := func(at int64) int64 {
		if at < 0 {
			at += length
		}
		return max(0, min(at, length))
	}
	result := meta.Constant((clamp(stop)-clamp(start)+step-1)/step, c.In.Here())
	result.Inserted = result.IsOne()
	return result
}
