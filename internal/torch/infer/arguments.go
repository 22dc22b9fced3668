package infer

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// arg returns the argument for a parameter, or nil.
func (c *call) arg(name string) py.Value {
	position := -1
	if c.op != nil {
		position = c.op.Position(name)
	}
	return c.args.Get(position, name)
}

// at returns the argument for the parameter at a position, however it was passed; or nil.
func (c *call) at(position int) py.Value {
	if c.op == nil || position >= len(c.op.Params) {
		return c.args.At(position)
	}
	return c.args.Get(position, c.op.Params[position].Name)
}

// given takes one alternative of an argument, and returns nil for None too.
func (c *call) given(v py.Value) py.Value {
	if v = c.value(v); v == py.None {
		return nil
	}
	return v
}

// integer reads an argument that has a default.
func (c *call) integer(v py.Value, fallback int64) (value int64, known bool) {
	if v = c.given(v); v == nil {
		return fallback, true
	}
	value, known = v.(int64)
	return value, known
}

// flag reads an argument that is false by default.
func (c *call) flag(v py.Value) (value, known bool) {
	switch v := c.given(v).(type) {
	case nil:
		return false, true
	case bool:
		return v, true
	case int64:
		return v != 0, true
	}
	return false, false
}

// items returns the items of a list or a tuple, if all are known to be there.
func (c *call) items(v py.Value) (items []py.Value, known bool) {
	list := py.AsList(c.value(v))
	if list == nil || list.Sampled {
		return nil, false
	}
	for _, item := range list.Items {
		if c.holds(c.In.Simplify(item.Guard)) {
			items = c.valueSlab.Append(items, item.Value)
		}
	}
	return items, true
}

// spread returns the arguments from a position on, or the items of the one list that stands there.
func (c *call) spread(position int) (items []py.Value, known bool) {
	if rest := c.args.After(position).Positional; len(rest) > 1 || c.args.Open {
		return rest, !c.args.Open
	}
	lone := c.value(c.at(position))
	if isInteger(lone) {
		return []py.Value{lone}, true
	}
	return c.items(lone)
}

// integers reads one integer, or a list of them.
func (c *call) integers(v py.Value) (values []int64, known bool) {
	v = c.value(v)
	items, known := []py.Value{v}, true
	if py.AsList(v) != nil {
		items, known = c.items(v)
	}
	for _, item := range items {
		value, ok := c.value(item).(int64)
		values, known = append(values, value), known && ok
	}
	return values, known
}

func isInteger(v py.Value) bool { return py.ClassOf(v) == py.IntClass }

// surelyOf is ClassOf without the interpreter's habit of counting with any unknown to which an integer was added.
func surelyOf(v py.Value) *py.Class {
	if number, ok := v.(*py.Number); ok && number.Low <= -py.Unbounded && (number.Base == nil || number.Base.Class != py.IntClass) {
		return nil
	}
	return py.ClassOf(v)
}

// isNumber reports whether a value is surely a number of Python's.
func (c *call) isNumber(v py.Value) bool {
	if choice, ok := v.(*py.Choice); ok {
		return !slices.ContainsFunc(choice.Alternatives, func(a py.Guarded) bool { return !c.isNumber(a.Value) && c.In.Possible(a.Guard) })
	}
	class := surelyOf(v)
	return class == py.IntClass || class == py.FloatClass || class == py.BoolClass
}

// operand is an argument, or an item of one, that may be a tensor.
type operand struct {
	// name is the parameter's.
	name  string
	value py.Value
}

// operands lists what stands in the places of tensors, without None and numbers. Whole is false if a list may have further items.
func (c *call) operands() (found []operand, whole bool) {
	if c.allOperands == nil {
		c.allOperands, c.operandsWhole = c.findOperands()
	}
	return c.allOperands, c.operandsWhole
}

func (c *call) findOperands() (found []operand, whole bool) {
	found, whole = c.operandSlab.Slice(3)[:0], !c.args.Open
	for i := range c.op.Params {
		param := &c.op.Params[i]
		if param.Kind == optable.Other {
			continue
		}
		switch v := c.at(i); {
		case v == nil || v == py.None || c.isNumber(v):
		case param.Kind == optable.Tensor && (!c.op.Variadic || i < len(c.op.Params)-1):
			found = append(found, operand{param.Name, v})
		default:
			lists := c.In.Alternatives(v)
			if c.op.Variadic && py.AsList(v) == nil {
				lists = []py.Guarded{{Value: c.In.Tuple(c.args.After(i).Positional...)}}
			}
			list := (*py.List)(nil)
			if len(lists) == 1 {
				list = py.AsList(lists[0].Value)
			}
			if list == nil {
				found, whole = append(found, operand{param.Name, v}), false
				continue
			}
			whole = whole && !list.Sampled
			for _, item := range list.Items {
				if c.In.Simplify(item.Guard) == guard.True && len(found) < c.Limits.StoredItems {
					found = append(found, operand{param.Name, item.Value})
				} else {
					whole = false
				}
			}
		}
	}
	return found, whole
}

func (c *call) device(v py.Value) (meta.Device, *meta.Origin) {
	return pick(c, gather(c.State, v, deviceAspect))
}

func (c *call) dtype(v py.Value) (meta.DType, *meta.Origin) {
	return pick(c, gather(c.State, v, dtypeAspect))
}

func (c *call) shape(v py.Value) *meta.Shape {
	shape, _ := pick(c, gather(c.State, v, shapeAspect))
	return c.current(shape)
}

// isTensor reports whether a value is surely a tensor, on every path.
func (c *call) isTensor(v py.Value) bool {
	if t := tensor.Of(v); t != nil {
		return t.IsCertain
	}
	return !slices.ContainsFunc(c.In.Alternatives(v), func(a py.Guarded) bool { return c.tensors.KindOf(a.Value) != tensor.SurelyTensor })
}

// sized returns the shape that the arguments from a position on give.
func (c *call) sized(position int) *meta.Shape {
	if rest := c.args.After(position).Positional; c.args.Open {
		return nil
	} else if len(rest) > 1 {
		return c.shapeOfSizes(rest)
	}
	return c.sizedBy(c.at(position))
}

// sizedBy returns the shape that one argument gives: an integer, a list of them, or another tensor's shape.
func (c *call) sizedBy(size py.Value) *meta.Shape {
	size = c.value(size)
	if symbol, ok := size.(*py.Symbol); ok {
		if shape, isShape := symbol.Facts.(someShape); isShape && shape.of != nil {
			return dense(c.shape(shape.of))
		}
	}
	if isInteger(size) {
		return contiguous(c.size(size))
	}
	if items, known := c.items(size); known {
		return c.shapeOfSizes(items)
	}
	return nil
}

func (c *call) shapeOfSizes(items []py.Value) *meta.Shape {
	sizes := c.sizeSlab.Slice(len(items))
	for i, item := range items {
		sizes[i] = c.size(item)
	}
	return contiguous(sizes...)
}
