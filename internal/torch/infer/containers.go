package infer

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// WithFacts rebuilds the plain containers in a value, with an alias for each tensor whose facts change.
func (st *State) WithFacts(v py.Value, changed func(*tensor.Tensor) meta.Meta) py.Value {
	return st.withFacts(v, changed, 0)
}

func (st *State) withFacts(v py.Value, changed func(*tensor.Tensor) meta.Meta, depth int) py.Value {
	if depth > st.Limits.Nesting {
		return v
	}
	switch v := v.(type) {
	case *py.Symbol:
		if t := tensor.Of(v); t != nil && len(t.Bases) > 0 && (t.Meta != meta.Meta{} || t.IsCertain) {
			return st.aliasWith(v, changed(t), changed, depth)
		}
	case *py.Choice:
		if slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return !py.IsConstant(a.Value) }) {
			return st.In.Map(v, func(v py.Value) py.Value { return st.withFacts(v, changed, depth) })
		}
	case *py.List:
		items := slices.Clone(v.Items)
		for i := range items {
			items[i].Value = st.withFacts(items[i].Value, changed, depth+1)
		}
		if !slices.Equal(items, v.Items) {
			list := *v
			if list.Items = items; v.More != nil {
				list.More = func() py.Value { return st.withFacts(v.More(), changed, depth+1) }
			}
			return &list
		}
	case *py.Dict:
		return st.dictWithFacts(v, changed, depth)
	case *py.Instance:
		// A container of the project's own class is not rebuilt, so what it holds stands for the copies too.
		for _, item := range st.ItemsOf(v) {
			Forget(item.Value)
		}
	}
	return v
}

func (st *State) aliasWith(symbol *py.Symbol, facts meta.Meta, changed func(*tensor.Tensor) meta.Meta, depth int) py.Value {
	old := tensor.Of(symbol).Meta
	if symbol.Attrs == nil && facts.Device.Same(old.Device) && facts.DType.Same(old.DType) && facts.Shape.Same(old.Shape) {
		return symbol
	}
	alias := Alias(symbol, facts)
	if symbol.Attrs != nil {
		alias.Attrs = st.dictWithFacts(symbol.Attrs, changed, depth)
	}
	return alias
}

func (st *State) dictWithFacts(d *py.Dict, changed func(*tensor.Tensor) meta.Meta, depth int) *py.Dict {
	result := d
	for _, e := range d.Entries {
		if value := st.withFacts(e.Value, changed, depth+1); value != e.Value && value != nil {
			if result == d {
				result = py.AsDict(st.In.Copy(d))
			}
			if at := result.Find(e.Key); at >= 0 {
				result.Entries[at].Value = value
			}
		}
	}
	return result
}

// withShapes applies a function to the known shapes of the tensors in a value.
func (st *State) withShapes(v py.Value, reshape func(*meta.Shape) *meta.Shape) py.Value {
	return st.WithFacts(v, func(t *tensor.Tensor) meta.Meta {
		facts := t.Meta
		facts.Shape = mapFact(st, facts.Shape, func(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) {
			if shape == nil {
				return nil, nil
			}
			return reshape(shape), nil
		})
		return facts
	})
}

// splice(value, dim, count, *sizes) replaces, in each tensor of a value, so many dimensions from that one on.
// A shape without those dimensions becomes unknown.
func (st *State) splice(args py.Args) py.Value {
	dim, isConstant := st.In.Concrete(args.At(1)).(int64)
	count, _ := args.At(2).(int64)
	var sizes []meta.Size
	for _, size := range args.After(3).Positional {
		if _, varies := size.(*py.Choice); varies {
			size = st.In.Derived()
		}
		sizes = append(sizes, (&call{State: st, guard: guard.True}).size(st.In.Concrete(size)))
	}
	return st.withShapes(args.At(0), func(shape *meta.Shape) *meta.Shape {
		if !isConstant || dim < 0 || shape.Open || int(dim+count) > len(shape.Sizes) || len(shape.Sizes) >= meta.MaxRank {
			return nil
		}
		return st.withSymbols(&meta.Shape{Sizes: slices.Concat(shape.Sizes[:dim], sizes, shape.Sizes[dim+count:]), Pass: shape.Pass})
	})
}
