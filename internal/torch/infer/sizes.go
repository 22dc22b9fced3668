package infer

import (
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// sizeSymbols links the sizes that are not constants with the unknown integers of the program.
type sizeSymbols struct {
	count   meta.Symbol
	byValue map[py.NumberKey]meta.Size
	values  map[meta.Size]*py.Symbol
}

func newSizeSymbols() sizeSymbols {
	return sizeSymbols{byValue: map[py.NumberKey]meta.Size{}, values: map[meta.Size]*py.Symbol{}}
}

// NewSize returns a size that equals no other.
func (st *State) NewSize(kind meta.Symbol) meta.Size {
	st.sizes.count++
	return (st.sizes.count | kind).Size()
}

// sizeValue returns the integer that a program reads for a size, or nil for an unknown one.
func (st *State) sizeValue(size meta.Size) py.Value {
	if length, constant := size.Length(); constant {
		return length
	}
	if !size.IsKnown() {
		return nil
	}
	size.At, size.Inserted = nil, false
	if st.sizes.values[size] == nil {
		symbol := st.In.Derived()
		symbol.Class, symbol.NotEmpty = py.IntClass, true
		st.sizes.values[size], st.sizes.byValue[py.NumberKey{Base: symbol}] = symbol, size
	}
	return st.sizes.values[size]
}

// size reads an integer as a size. One that is not known gets a symbol, which is the same wherever it is read.
func (c *call) size(v py.Value) meta.Size {
	v = c.value(v)
	if length, constant := v.(int64); constant {
		return meta.Constant(length, c.In.Here())
	}
	number := py.AsNumber(v)
	if number == nil || tensor.Of(v) != nil {
		return meta.Size{}
	}
	key := py.NumberKey{Base: number.Base, Offset: number.Offset}
	size, known := c.sizes.byValue[key]
	if !known {
		size = c.NewSize(0)
		c.sizes.byValue[key] = size
	}
	size.At = c.In.Here()
	return size
}

// Operate multiplies or divides sizes that a program has read from tensors. It returns nil for anything else.
func (st *State) Operate(op syntax.Operator, left, right py.Value) py.Value {
	if op != "*" && op != "//" {
		return nil
	}
	read := func(v py.Value) meta.Size {
		if symbol, ok := v.(*py.Symbol); ok && symbol.Class == py.IntClass && symbol.NotEmpty {
			return st.sizes.byValue[py.NumberKey{Base: symbol}]
		}
		length, _ := v.(int64)
		return meta.Constant(length, nil)
	}
	if py.IsConstant(left) && py.IsConstant(right) {
		return nil
	}
	if op == "*" {
		return st.sizeValue(read(left).Times(read(right)))
	}
	return st.sizeValue(read(left).Over(read(right)))
}

// someShape marks the symbol for a shape whose rank is not known. Its items are plain integers.
type someShape struct {
	// of is the tensor; it is nil for a slice of its shape.
	of *py.Symbol
}

// shapeValue is Tensor.shape: a tuple where the rank is known.
func (st *State) shapeValue(object *py.Symbol, fact *meta.Fact[*meta.Shape]) py.Value {
	symbolic := func() py.Value {
		member := st.In.Member(object, "shape")
		member.Facts, member.PerRank, member.NotNone = someShape{object}, false, true
		return member
	}
	return valueOf(st, fact, func(shape *meta.Shape, _ *meta.Origin) py.Value {
		if shape = st.current(shape); shape.Open {
			return nil
		}
		sizes := make([]py.Value, len(shape.Sizes))
		for i, size := range shape.Sizes {
			if sizes[i] = st.sizeValue(size); sizes[i] == nil {
				sizes[i] = st.someSize(symbolic().(*py.Symbol), int64(i))
			}
		}
		return st.In.Tuple(sizes...)
	}, symbolic)
}

func (st *State) someSize(shape *py.Symbol, index py.Value) *py.Symbol {
	size := st.In.Part(shape, index)
	size.PerRank, size.Class, size.NotEmpty = false, py.IntClass, true
	return size
}

// ShapeItem indexes a shape whose rank is not known. It returns nil for any other symbol.
func (st *State) ShapeItem(shape *py.Symbol, index py.Value) py.Value {
	marker, isShape := shape.Facts.(someShape)
	if !isShape {
		return nil
	}
	if _, isSlice := index.(*py.Slice); isSlice {
		part := st.In.Part(shape, index)
		part.PerRank, part.Facts = false, someShape{}
		return part
	}
	unknown := func() py.Value { return st.someSize(shape, index) }
	dim, known := index.(int64)
	if !known || marker.of == nil {
		return unknown()
	}
	return valueOf(st, gather(st, marker.of, shapeAspect), func(shape *meta.Shape, _ *meta.Origin) py.Value {
		return st.sizeValue(st.current(shape).Size(dim))
	}, unknown)
}

// Length is len() of a tensor, or nil if nothing is known of that.
func (st *State) Length(object *py.Symbol) py.Value {
	if shape := gather(st, object, shapeAspect); shape != nil {
		return st.In.Item(st.shapeValue(object, shape), int64(0))
	}
	return nil
}
