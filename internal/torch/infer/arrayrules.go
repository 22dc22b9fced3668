package infer

import (
	"slices"
	"strings"
	"sync"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// arrayFunctions holds NumPy's functions by their dotted names.
var arrayFunctions = sync.OnceValue(func() map[string]arrayRule {
	return byName(map[string]arrayRule{
		"zeros ones empty": {dtypeAt(1, always(meta.Float64)), sizedAt(0, "shape")},
		"full":             {dtypeAt(2, func(c *call) meta.DType { return c.arrayDType(c.args.Get(1, "fill_value")) }), sizedAt(0, "shape")},
		"eye":              {dtypeAt(3, always(meta.Float64)), func(*call) *meta.Shape { return contiguous(make([]meta.Size, 2)...) }},
		"loadtxt":          {dtypeAt(1, always(meta.Float64)), nil},
		"arange":           {dtypeAt(3, (*call).rangeDType), func(c *call) *meta.Shape { return contiguous(c.arrayRangeLength()) }},
		"linspace":         {dtypeAt(5, (*call).linspaceDType), (*call).linspaceShape},

		"zeros_like ones_like empty_like":         {dtypeAt(1, sameDType), unless("shape", sameArrayShape)},
		"array asarray":                           {dtypeAt(1, sameDType), unless("ndmin", sameArrayShape)},
		"fromfile frombuffer genfromtxt tile pad": {},
		"stack":                     {dtypeAt(-1, sameDType), (*call).stackedArrays},
		"concatenate vstack hstack": {dtypeAt(-1, sameDType), nil},
		"expand_dims":               {sameDType, (*call).expandedArray},
		"float32":                   {always(meta.Float32), sameArrayShape},
		"float64":                   {always(meta.Float64), sameArrayShape},

		"random.rand random.randn":             {always(meta.Float64), func(c *call) *meta.Shape { return c.shapeOfSizes(c.args.Positional) }},
		"random.random random.standard_normal": {always(meta.Float64), sizedAt(0, "size")},
		"random.normal random.uniform":         {always(meta.Float64), sizedAt(2, "size")},
		"random.randint":                       {dtypeAt(3, always(meta.Int64)), sizedAt(2, "size")},
	})
})

var elementwiseArrayFunctions = setOf("sin cos tan tanh exp log log1p log2 log10 sqrt")

var arrayMethods = sync.OnceValue(func() map[string]arrayRule {
	return byName(map[string]arrayRule{
		"astype":    {dtypeAt(1, always(0)), sameArrayShape},
		"copy":      {sameDType, sameArrayShape},
		"reshape":   {sameDType, (*call).reshapedArray},
		"transpose": {sameDType, (*call).transposedArray},
		"flatten ravel": {sameDType, func(c *call) *meta.Shape {
			if shape := sameArrayShape(c); shape != nil && !shape.Open {
				return contiguous(meta.Product(shape.Sizes))
			}
			return contiguous(meta.Size{})
		}},
		"squeeze repeat swapaxes": {sameDType, nil},
	})
})

func always(dtype meta.DType) func(*call) meta.DType { return func(*call) meta.DType { return dtype } }

func sameDType(c *call) meta.DType { return c.arrayDType(c.at(0)) }

func sameArrayShape(c *call) *meta.Shape { return c.arrayShape(c.at(0)) }

func floatingDType(c *call) meta.DType {
	switch dtype := sameDType(c); {
	case dtype == meta.Int64 || dtype == meta.Int32:
		return meta.Float64
	case !dtype.IsIntegral():
		return dtype
	}
	return 0
}

// dtypeAt reads the argument dtype, and has a rule for where it is not given.
func dtypeAt(position int, usual func(*call) meta.DType) func(*call) meta.DType {
	return func(c *call) meta.DType {
		var name string
		switch given := c.given(c.args.Get(position, "dtype")).(type) {
		case nil:
			return usual(c)
		case string:
			name = given
		case *py.Symbol:
			name, _ = strings.CutPrefix(given.Path, "numpy.")
		case *py.Class:
			if given.Module == nil {
				name = given.Name
			}
		}
		if dtype := map[string]meta.DType{"float": meta.Float64, "double": meta.Float64, "int": meta.Int64, "bool_": meta.Bool}[name]; dtype != 0 {
			return dtype
		}
		return meta.ParseDType(name)
	}
}

func sizedAt(position int, name string) shapeRule {
	return func(c *call) *meta.Shape { return c.sizedBy(c.args.Get(position, name)) }
}

func unless(keyword string, rule shapeRule) shapeRule {
	return func(c *call) *meta.Shape {
		if c.args.Named(keyword) != nil {
			return nil
		}
		return rule(c)
	}
}

func (c *call) rangeDType() meta.DType {
	bounds := c.args.Values()
	switch {
	case slices.ContainsFunc(bounds, func(v py.Value) bool { return c.arrayDType(v) == meta.Float64 }):
		return meta.Float64
	case slices.ContainsFunc(bounds, func(v py.Value) bool { return !isInteger(c.value(v)) }):
		return 0
	}
	return meta.Int64
}

func (c *call) arrayRangeLength() meta.Size {
	if len(c.args.Positional) != 1 || len(c.args.Keywords) > 0 || !isInteger(c.value(c.at(0))) {
		return meta.Size{}
	}
	return c.size(c.at(0))
}

// linspaceDType and linspaceShape know the form that takes two numbers and gives one array.
func (c *call) linspaceDType() meta.DType {
	if c.linspaceShape() == nil {
		return 0
	}
	return meta.Float64
}

func (c *call) linspaceShape() *meta.Shape {
	if !c.isNumber(c.at(0)) || !c.isNumber(c.at(1)) || c.args.Get(4, "retstep") != nil {
		return nil
	}
	return contiguous(c.size(c.args.Get(2, "num")))
}

// withAxis inserts a dimension at the place that an argument names.
func (c *call) withAxis(shape *meta.Shape, axis py.Value, size meta.Size) *meta.Shape {
	at, known := c.integer(axis, 0)
	rank, closed := shape.Rank()
	if at < 0 {
		at += int64(rank) + 1
	}
	if !known || !closed || at < 0 || at > int64(rank) {
		return nil
	}
	return contiguous(slices.Insert(slices.Clone(shape.Sizes), int(at), size)...)
}

func (c *call) expandedArray() *meta.Shape {
	return c.withAxis(sameArrayShape(c), c.args.Get(1, "axis"), c.inserted())
}

func (c *call) stackedArrays() *meta.Shape {
	shape := sameArrayShape(c)
	if rank, closed := shape.Rank(); !closed || rank == 0 {
		return nil
	}
	return c.withAxis(contiguous(shape.Sizes[1:]...), c.args.Get(1, "axis"), shape.Sizes[0])
}

func (c *call) reshapedArray() *meta.Shape {
	sizes, known := c.spread(1)
	if !known {
		return nil
	}
	return c.shapeOfSizes(sizes)
}

func (c *call) transposedArray() *meta.Shape {
	shape := sameArrayShape(c)
	axes, known := c.spread(1)
	if !known || !shape.HasRank(len(axes)) {
		return nil
	}
	sizes := make([]meta.Size, len(axes))
	for i, axis := range axes {
		if dim, known := c.value(axis).(int64); known {
			sizes[i] = shape.Size(dim)
		}
	}
	return contiguous(sizes...)
}
