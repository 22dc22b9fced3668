package eval

import (
	"math"

	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// OperatorNames gives the stem of each binary operator's special method.
var OperatorNames = map[syntax.Operator]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
	"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
	"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne",
}

func (in *Interp) operate(op syntax.Operator, left, right Value, inPlace bool) Value {
	if result := in.Library.Operate(op, left, right, inPlace); result != nil {
		return result
	}
	return in.defined(in.Map(left, func(left Value) Value {
		return in.Map(right, func(right Value) Value { return in.binary(op, left, right, inPlace) })
	}))
}

func (in *Interp) binary(op syntax.Operator, left, right Value, inPlace bool) Value {
	if left == None || right == None && op != "%" && op != "|" {
		return nil
	}
	if IsConstant(left) && IsConstant(right) {
		return in.constantArithmetic(op, left, right)
	}
	if result := in.overloaded(op, left, right, inPlace); result != nil {
		return result
	}
	if list := AsList(left); list != nil {
		return in.listArithmetic(op, list, right, inPlace)
	}
	if list := AsList(right); list != nil && op == "*" {
		return in.listArithmetic(op, list, left, false)
	}
	if ClassOf(left) == strClass || ClassOf(right) == strClass {
		return in.stringArithmetic(op, left, right)
	}
	if d := AsDict(left); d != nil && op == "|" {
		if !inPlace {
			d = in.copyDict(d)
		}
		in.update(d, right)
		return d
	}
	if _, isClass := left.(*Class); isClass && op == "|" {
		return in.Tuple(left, right)
	}
	if symbol, ok := left.(*Symbol); ok && (op == "+" || op == "-") && ClassOf(right) == intClass && !symbol.PerRank {
		left = asNumber(symbol)
	}
	_, leftCounts := left.(*Number)
	_, rightCounts := right.(*Number)
	if leftCounts || rightCounts {
		return in.numberArithmetic(op, left, right)
	}
	result := in.remember(string(op), left, right)
	if isNumber(left) {
		result.Operand, _ = right.(*Symbol)
	} else if isNumber(right) || op == "/" {
		result.Operand, _ = left.(*Symbol)
	}
	return result
}

func isNumber(value Value) bool { return ClassOf(value) == intClass || ClassOf(value) == floatClass }

func (in *Interp) overloaded(op syntax.Operator, left, right Value, inPlace bool) Value {
	try := func(object Value, prefix string, other Value) Value {
		if instance, ok := object.(*Instance); ok {
			if name := "__" + prefix + OperatorNames[op] + "__"; instance.Class.Overrides(name) {
				return in.callSpecial(instance, name, Positional(other), nil)
			}
		}
		return nil
	}
	if inPlace {
		if result := try(left, "i", right); result != nil {
			return result
		}
	}
	if result := try(left, "", right); result != nil {
		return result
	}
	return try(right, "r", left)
}

func (in *Interp) listArithmetic(op syntax.Operator, list *List, other Value, inPlace bool) Value {
	result := list
	if !inPlace || list.Kind == TupleKind || op == "*" {
		result = in.listOf(list.Kind, in.Live(list), list.Sampled)
	}
	switch op {
	case "+", "|":
		in.extend(result, other)
	case "*":
		times, known := in.Concrete(other).(int64)
		if !known || times > int64(in.Policy.Exact) {
			times, result.Sampled = 2, true
		}
		once := result.items
		result.items = nil
		for range times {
			for _, item := range once {
				result.Add(item.Guard, item.Value)
			}
		}
	default:
		return in.sampleOfUnknowns(list.Kind)
	}
	return result
}

func (in *Interp) constantArithmetic(op syntax.Operator, left, right Value) Value {
	if a, ok := left.(bool); ok {
		if b, ok := right.(bool); ok && (op == "&" || op == "|") {
			return a && b || op == "|" && (a || b)
		}
	}
	x, leftNumeric := toFloat(left)
	y, rightNumeric := toFloat(right)
	if !leftNumeric || !rightNumeric {
		return in.stringArithmetic(op, left, right)
	}
	result, ok := floatArithmetic(op, x, y)
	if !ok || math.IsNaN(result) {
		return in.Derived()
	}
	if ClassOf(left) == floatClass || ClassOf(right) == floatClass || op == "/" || result != math.Trunc(result) {
		return result
	}
	if math.Abs(result) > 1<<53 {
		return in.Derived()
	}
	return int64(result)
}

func floatArithmetic(op syntax.Operator, x, y float64) (float64, bool) {
	switch op {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "/":
		return x / y, y != 0
	case "//":
		return math.Floor(x / y), y != 0
	case "%":
		return x - y*math.Floor(x/y), y != 0
	case "**":
		return math.Pow(x, y), true
	case "<<":
		return x * math.Pow(2, y), true
	case ">>":
		return math.Floor(x / math.Pow(2, y)), true
	case "&":
		return float64(int64(x) & int64(y)), true
	case "|":
		return float64(int64(x) | int64(y)), true
	}
	return 0, false
}

func (in *Interp) unary(op syntax.Operator, operand Value) Value {
	if result := in.Library.Operate(op, operand, nil, false); result != nil {
		return result
	}
	return in.Map(operand, func(operand Value) Value {
		if _, numeric := toFloat(operand); numeric && op != "~" {
			return in.constantArithmetic(op, int64(0), operand)
		}
		if instance, ok := operand.(*Instance); ok && op == "-" {
			return in.CallMethod(instance, "__neg__", Args{})
		}
		result := in.remember("unary "+string(op), operand, nil)
		result.Operand, _ = operand.(*Symbol)
		return result
	})
}

// extreme is min or max.
func (in *Interp) extreme(op syntax.Operator, args Args) Value {
	candidates := in.NewList(TupleKind, args.Positional...)
	if len(args.Positional) == 1 {
		candidates = in.ToList(args.Positional[0])
	}
	live := in.Live(candidates)
	if len(live) == 0 || len(live) > in.Policy.Short || candidates.Sampled || args.Named("key") != nil {
		return in.Derived(args.Positional...)
	}
	best := live[0].Value
	for _, item := range live[1:] {
		if _, numeric := toFloat(in.Plain(item.Value)); !numeric || !IsConstant(in.Plain(best)) {
			for _, item := range live {
				if floor, ok := item.Value.(int64); ok && op == ">" {
					return atLeast(in.Derived(args.Positional...), floor)
				}
			}
			return in.Derived(args.Positional...)
		}
		best = in.Either(in.Guards.And(item.Guard, in.Compare(op, item.Value, best)), item.Value, best)
	}
	return best
}

func (in *Interp) sum(args Args) Value {
	total := args.Get(1, "start")
	if total == nil {
		total = int64(0)
	}
	list := in.ToList(args.At(0))
	for _, item := range in.Live(list) {
		var more Value
		in.Under(item.Guard, func() { more = in.operate("+", total, in.defined(item.Value), false) })
		total = in.Either(item.Guard, more, total)
	}
	if list.Sampled && IsConstant(total) {
		return in.Derived()
	}
	return total
}

// quantify is any, or all.
func (in *Interp) quantify(iterable Value, wanted bool) guard.Guard {
	found := guard.False
	for _, item := range in.Live(in.ToList(iterable)) {
		truth := in.Truth(item.Value)
		if !wanted {
			truth = in.Guards.Not(truth)
		}
		found = in.Guards.Or(found, in.Guards.And(item.Guard, truth))
	}
	return found
}
