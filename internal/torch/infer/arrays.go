package infer

import (
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// The facts of NumPy's arrays are kept apart from those of tensors, so that no rule of PyTorch's applies to them.
// Nothing that NumPy refuses is reported.

// Array returns the dtype and the shape of a value, and reports whether it is one of NumPy's arrays or scalars.
func (st *State) Array(v py.Value) (meta.Meta, bool) {
	symbol, _ := v.(*py.Symbol)
	facts, isArray := st.arrays[symbol]
	return facts, isArray
}

// ForgetArray is told of an assignment to an attribute, such as an array's shape.
func (st *State) ForgetArray(symbol *py.Symbol) {
	if _, isArray := st.arrays[symbol]; isArray {
		st.arrays[symbol] = meta.Meta{}
	}
}

// arrayRule works out a result's dtype and shape.
type arrayRule struct {
	dtype func(*call) meta.DType
	shape shapeRule
}

// noteArray records that a result is an array, in place of what PyTorch's operation of that name would give.
func (st *State) noteArray(result py.Value, args py.Args, rule arrayRule) py.Value {
	symbol, ok := result.(*py.Symbol)
	if !ok {
		return result
	}
	c, facts := &call{State: st, args: args}, meta.Meta{}
	if rule.dtype != nil && !args.Open {
		facts.DType = solve(c, func(c *call) (meta.DType, *meta.Origin) {
			dtype := rule.dtype(c)
			if own, origin := pick(c, c.arrayOf(c.at(0)).DType); own == dtype && origin != nil {
				return dtype, origin
			}
			return dtype, c.origin(meta.Default)
		})
	}
	if rule.shape != nil && !args.Open {
		facts.Shape = c.solveShape(func(c *call) *meta.Shape {
			shape := rule.shape(c)
			c.refusal = nil
			return withOrder(withoutOuter(shape), "")
		})
	}
	st.arrays[symbol] = facts
	return Set(result, meta.Meta{})
}

// arrayOf takes one alternative of a value, and returns its facts as an array.
func (c *call) arrayOf(v py.Value) meta.Meta {
	if _, isChoice := v.(*py.Choice); isChoice {
		v = c.value(v)
	}
	facts, _ := c.Array(v)
	return facts
}

// standIn returns a tensor with the facts of an array, for the rules that NumPy shares. Any other value stays.
func (st *State) standIn(v py.Value) py.Value {
	facts, isArray := st.Array(v)
	if !isArray {
		return v
	}
	symbol, _ := st.tensors.NewTensor()
	return Set(symbol, facts)
}

// sizePositions says where the functions that draw random numbers take their size.
var sizePositions = map[string]int{
	"random.rand": 0, "random.randn": 0, "random.random": 0, "random.standard_normal": 0, "random.normal": 2, "random.uniform": 2, "random.randint": 2,
}

// NumpyResult is told of the result of a library's function.
func (st *State) NumpyResult(path string, args py.Args, result py.Value) {
	if name, isNumpy := strings.CutPrefix(path, "numpy."); isNumpy && args.Named("out") == nil {
		// A function of each element gives back the kind of thing that it gets.
		_, ofArray := st.Array(args.At(0))
		if rule, known := arrayFunctions()[name]; known {
			// Without a size, a random draw is a number of Python's.
			if at, draws := sizePositions[name]; draws && args.Get(at, "size") == nil {
				return
			}
			st.noteArray(result, args, rule)
		} else if elementwiseArrayFunctions[name] && ofArray {
			st.noteArray(result, args, arrayRule{dtypeAt(-1, floatingDType), sameArrayShape})
		}
	}
}

// ArrayMethod takes what a method gave as if its receiver were a tensor, which may be nil. It corrects that for an array.
func (st *State) ArrayMethod(receiver py.Value, name string, args py.Args, result py.Value) py.Value {
	if choice, ok := receiver.(*py.Choice); ok {
		for _, alternative := range choice.Alternatives {
			if _, isArray := st.Array(alternative.Value); isArray {
				return Set(result, meta.Meta{})
			}
		}
		return result
	}
	// No tensor has astype.
	if _, isArray := st.Array(receiver); !isArray && (name != "astype" || st.tensors.KindOf(receiver) != tensor.MayBeAnything) {
		return result
	}
	if name == "resize" {
		st.ForgetArray(receiver.(*py.Symbol))
	}
	rule, known := arrayMethods()[name]
	switch {
	case result == receiver:
		return result
	case !known || args.Named("out") != nil:
		return Set(result, meta.Meta{})
	case result == nil:
		result = st.newArray(receiver)
	}
	return st.noteArray(result, st.In.Prepend(receiver, args), rule)
}

func (st *State) newArray(sources ...py.Value) *py.Symbol {
	array := st.In.Derived(sources...)
	st.tensors.Attach(array)
	return array
}

// ArrayItem is ArrayMethod for indexing.
func (st *State) ArrayItem(object, index, result py.Value) py.Value {
	facts, isArray := st.Array(object)
	if !isArray || facts == (meta.Meta{}) || object.(*py.Symbol).Holds(index) {
		return result
	}
	if result == nil {
		result = st.In.Part(object.(*py.Symbol), index)
	}
	return st.noteArray(result, py.Positional(object), arrayRule{sameDType, func(c *call) *meta.Shape {
		parts := c.indexParts(index)
		for _, part := range parts {
			// Beside an array of indices, an integer moves dimensions in NumPy and not in PyTorch.
			if s, known := c.selector(part); !known || s.advanced && len(parts) > 1 {
				return nil
			}
		}
		return c.indexed(c.standIn(object), parts)
	}})
}

var arrayOperators = setOf("+ - * / ** // %")

// ArrayOperation is arithmetic on arrays and numbers. It returns nil for anything else, and for scalars, which may count.
func (st *State) ArrayOperation(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	isWhole := func(v py.Value) bool {
		facts, _ := st.Array(v)
		return facts != meta.Meta{} && !facts.Shape.Only().HasRank(0)
	}
	fits := func(v py.Value) bool {
		_, isArray := st.Array(v)
		return isArray || (&call{State: st}).isNumber(v)
	}
	if !isWhole(left) && !isWhole(right) || !arrayOperators[string(op)] {
		return nil
	}
	if right == nil || inPlace && isWhole(left) && st.tensors.KindOf(right) < tensor.MayCarryGraph {
		return st.noteArray(st.newArray(left, right), py.Positional(left), arrayRule{sameDType, sameArrayShape})
	}
	if !fits(left) || !fits(right) {
		return nil
	}
	return st.noteArray(st.newArray(left, right), py.Positional(left, right), arrayRule{
		func(c *call) meta.DType {
			dtype := c.arithmeticDType()
			if op == "/" && dtype.IsIntegral() {
				return meta.Float64
			}
			return dtype
		},
		func(c *call) *meta.Shape { return c.broadcast(left, right, c.arrayShape(left), c.arrayShape(right)) },
	})
}

// arithmeticDType knows the promotions on which NumPy 1 and 2 agree.
func (c *call) arithmeticDType() meta.DType {
	array, other := c.at(0), c.at(1)
	if _, isArray := c.Array(array); !isArray {
		array, other = other, array
	}
	own := c.arrayDType(array)
	hasDims := func(v py.Value) bool { return c.arrayShape(v).LeastRank() > 0 }
	if _, isArray := c.Array(other); !isArray {
		_, isFloat := c.value(other).(float64)
		_, isInteger := c.value(other).(int64)
		switch {
		case own == meta.Float64, own == meta.Int64 && isInteger:
			return own
		case own.IsIntegral() && isFloat:
			return meta.Float64
		case own == meta.Float32 && (isFloat || isInteger) && hasDims(array):
			return own
		}
		return 0
	}
	theirs := c.arrayDType(other)
	switch wider := max(own, theirs); {
	case own == 0 || theirs == 0:
	case own == theirs:
		return own
	case wider == meta.Float64 && (min(own, theirs).IsIntegral() || hasDims(array) && hasDims(other)):
		return wider
	}
	return 0
}

// arrayDType is the dtype of np.array(data).
func (c *call) arrayDType(data py.Value) meta.DType { return c.nestedDType(data, 0) }

func (c *call) nestedDType(data py.Value, depth int) (dtype meta.DType) {
	data = c.value(data)
	list := py.AsList(data)
	switch data.(type) {
	case bool:
		return meta.Bool
	case int64:
		return meta.Int64
	case float64:
		return meta.Float64
	}
	if list == nil {
		dtype, _ = c.dtype(c.standIn(data))
		return dtype
	}
	if depth > c.Limits.Nesting {
		return 0
	}
	items := list.Items[:min(len(list.Items), c.Limits.StoredItems)]
	for i, item := range items {
		own := c.nestedDType(item.Value, depth+1)
		switch {
		case own == 0 || i > 0 && own != dtype && max(own, dtype) != meta.Float64:
			return 0
		case !c.In.Certain(item.Guard) && own != meta.Float64:
			return 0 // an empty list gives float64
		}
		dtype = max(dtype, own)
	}
	// The items that a sample lacks may be wider.
	if (list.Sampled || len(items) < len(list.Items)) && dtype != meta.Float64 {
		return 0
	}
	return dtype
}

// arrayShape is the shape of np.array(data).
func (c *call) arrayShape(data py.Value) *meta.Shape {
	if _, isNumber := data.(*py.Number); isNumber {
		return nil // a sum with an unknown, which may be an array
	}
	return c.shapeOfData(data, 0)
}
