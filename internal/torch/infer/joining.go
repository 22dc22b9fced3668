package infer

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

var joiningRules = map[string]shapeRule{
	"cat concat concatenate": (*call).cat,
	"stack":                  (*call).stack,
	"unbind select":          (*call).dropDimension,
	"split chunk":            func(c *call) *meta.Shape { return c.along(0, func(meta.Size) meta.Size { return meta.Size{} }) },
	"narrow": func(c *call) *meta.Shape {
		return c.along(0, func(meta.Size) meta.Size { return c.size(c.arg("length")) })
	},
	"topk": func(c *call) *meta.Shape { return c.along(-1, func(meta.Size) meta.Size { return c.size(c.arg("k")) }) },
	"glu": func(c *call) *meta.Shape {
		return c.along(-1, func(size meta.Size) meta.Size { return size.Over(meta.Size{Factor: 2}) })
	},
	"multinomial": func(c *call) *meta.Shape { return c.along(-1, func(meta.Size) meta.Size { return c.size(c.at(1)) }) },
	"index_select": func(c *call) *meta.Shape {
		return c.along(0, func(meta.Size) meta.Size { return c.shape(c.arg("index")).Size(-1) })
	},
	"gather": (*call).gatherShape,
	"nonzero": func(c *call) *meta.Shape {
		if asTuple, known := c.flag(c.args.Named("as_tuple")); !known || asTuple || !c.isTensor(c.at(0)) {
			return nil
		}
		return &meta.Shape{Sizes: make([]meta.Size, 2)}
	},
	"masked_select": func(*call) *meta.Shape { return contiguous(meta.Size{}) },
	"one_hot": func(c *call) *meta.Shape {
		input := atLeast(c.shape(c.at(0)), 0)
		return resized(input, append(slices.Clip(input.Sizes), c.size(c.arg("num_classes"))))
	},
}

// along changes the size of the dimension that the argument `dim` names.
func (c *call) along(usual int64, changed func(meta.Size) meta.Size) *meta.Shape {
	input := c.shape(c.at(0))
	dim, known := c.integer(c.arg("dim"), usual)
	if dim == -1 && !input.HasRank(0) {
		input = atLeast(input, 1)
	}
	if !known {
		return nil
	}
	if axis, known := c.axis(c.at(0), input, dim); known {
		return withOrder(withSize(input, axis, changed(input.Sizes[axis])), "")
	}
	return nil
}

func (c *call) dropDimension() *meta.Shape {
	if dim, known := c.integer(c.arg("dim"), 0); known {
		return withOrder(c.reduced(c.shape(c.at(0)), []int64{dim}, false), "")
	}
	return nil
}

func (c *call) gatherShape() *meta.Shape {
	input, index := c.shape(c.at(0)), c.shape(c.arg("index"))
	inputRank, inputClosed := input.Rank()
	indexRank, indexClosed := index.Rank()
	if inputClosed && indexRank > max(inputRank, 1) || indexClosed && inputRank > max(indexRank, 1) {
		c.refuseShapes("RuntimeError: Index tensor must have the same number of dimensions as input tensor", c.at(0), c.arg("index"), meta.Size{}, meta.Size{})
		return nil
	}
	if inputClosed && inputRank > 1 {
		index = ranked(index, inputRank)
	}
	if index == nil {
		return nil
	}
	// The index had to have its dimensions of length 1, so they do not show that a broadcast is meant.
	sizes := slices.Clone(index.Sizes)
	for i := range sizes {
		sizes[i].Inserted = false
	}
	return &meta.Shape{Sizes: sizes, Open: index.Open}
}

// joined returns the tensors of a list and their shapes, with the one that says most of the rank first. Whole is false if there may be others.
func (c *call) joined() (items []py.Value, shapes []*meta.Shape, whole bool) {
	list := py.AsList(c.value(c.at(0)))
	if list == nil || len(list.Items) > 2*c.Limits.StoredItems {
		return nil, nil, false
	}
	for _, item := range list.Items {
		if c.holds(c.In.Simplify(item.Guard)) {
			items, shapes = append(items, item.Value), append(shapes, c.shape(item.Value))
		}
	}
	if best := slices.IndexFunc(shapes, func(shape *meta.Shape) bool { return shape != nil && !shape.Open }); best > 0 {
		items[0], items[best], shapes[0], shapes[best] = items[best], items[0], shapes[best], shapes[0]
	}
	return items, shapes, !list.Sampled
}

func (c *call) cat() *meta.Shape {
	const raises = "RuntimeError: Sizes of tensors must match except in dimension"
	items, shapes, whole := c.joined()
	dim, known := c.integer(c.arg("dim"), 0)
	// An empty vector goes with any shape.
	mayBeEmpty := func(shape *meta.Shape) bool {
		_, constant := shape.Size(-1).Length()
		return shape.HasRank(1) && !constant
	}
	if len(shapes) == 0 || !known || shapes[0] == nil || mayBeEmpty(shapes[0]) && slices.ContainsFunc(shapes, func(s *meta.Shape) bool { return !s.HasRank(1) }) {
		return nil
	}
	axis, known := c.axis(items[0], shapes[0], dim)
	if !known {
		return nil
	}
	result := &meta.Shape{Sizes: slices.Clone(shapes[0].Sizes), Open: shapes[0].Open}
	joinedDim, allContiguous := int64(axis-len(result.Sizes)), shapes[0].IsContiguous()
	for i, shape := range shapes[1:] {
		if rank, closed := shape.Rank(); !result.Open && !mayBeEmpty(shape) && (closed && rank != len(result.Sizes) || rank > len(result.Sizes)) {
			c.refuseShapes("RuntimeError: Tensors must have same number of dimensions", items[0], items[i+1], meta.Size{}, meta.Size{})
			return nil
		}
		allContiguous = allContiguous && shape.IsContiguous()
		for at := range result.Sizes {
			dim := int64(at - len(result.Sizes))
			if size := shape.Size(dim); dim == joinedDim {
				result.Sizes[at] = result.Sizes[at].Plus(size)
			} else if size.Differs(shapes[0].Size(dim)) {
				c.refuseShapes(raises, items[0], items[i+1], shapes[0].Size(dim), size)
				return nil
			}
		}
	}
	if len(shapes) > 1 {
		result.Sizes[axis].At = c.In.Here()
	}
	if !whole {
		result.Sizes[axis] = meta.Size{}
	} else if allContiguous {
		result.Order = meta.Contiguous(len(result.Sizes))
	}
	return result
}

func (c *call) stack() *meta.Shape {
	items, shapes, whole := c.joined()
	dim, known := c.integer(c.arg("dim"), 0)
	if len(shapes) == 0 || !known || shapes[0] == nil {
		return nil
	}
	first := shapes[0]
	for i, shape := range shapes[1:] {
		if a, b, differs := mismatch(first, shape); differs {
			c.refuseShapes("RuntimeError: stack expects each tensor to be equal size", items[0], items[i+1], a, b)
			return nil
		}
	}
	var count meta.Size
	if whole {
		count = meta.Constant(int64(len(shapes)), c.In.Here())
	}
	if dim < 0 {
		dim += int64(len(first.Sizes)) + 1
	} else if first.Open {
		return nil
	}
	if dim < 0 || dim > int64(len(first.Sizes)) {
		return nil
	}
	return &meta.Shape{Sizes: slices.Insert(slices.Clone(first.Sizes), int(dim), count), Open: first.Open}
}

// mismatch reports whether two shapes surely differ, and the sizes in which they do, if it is not just their rank.
func mismatch(a, b *meta.Shape) (_, _ meta.Size, differs bool) {
	for dim := int64(-1); -dim <= int64(min(a.LeastRank(), b.LeastRank())); dim-- {
		if a.Size(dim).Differs(b.Size(dim)) {
			return a.Size(dim), b.Size(dim), true
		}
	}
	rankA, closedA := a.Rank()
	rankB, closedB := b.Rank()
	return meta.Size{}, meta.Size{}, closedA && rankB > rankA || closedB && rankA > rankB
}

// sizePieces gives the results of chunk and split their lengths, where those are known.
func (c *call) sizePieces(pieces *py.List, facts meta.Meta) {
	if c.stem != "chunk" && c.stem != "split" || facts.Shape == nil {
		return
	}
	for i, piece := range pieces.Items {
		facts.Shape = c.solveShape(func(c *call) *meta.Shape {
			return c.along(0, func(size meta.Size) meta.Size { return c.pieceSize(size, i, pieces.Sampled) })
		})
		if piece.Guard == guard.True {
			Set(piece.Value, facts)
		}
	}
}

// pieceSize is known where all pieces are alike, or the list has each of them.
func (c *call) pieceSize(whole meta.Size, index int, sampled bool) meta.Size {
	if lengths, known := c.items(c.at(1)); known && index < len(lengths) && (!sampled || len(lengths) == 2) {
		return c.size(lengths[index])
	}
	given := c.size(c.at(1))
	switch _, constant := given.Length(); {
	case !constant:
	case c.stem == "chunk":
		return whole.Over(given)
	case whole.Over(given).IsKnown():
		return given
	}
	return meta.Size{}
}
