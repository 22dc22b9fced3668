package eval

import (
	"math"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// OperatorNames gives the stem of each binary operator's special method.
var OperatorNames = map[syntax.Operator]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
	"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
	"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne",
}

func (in *Interp) operate(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	if result := in.Library.Operate(op, left, right, inPlace); result != nil {
		return result
	}
	return in.Defined(in.Map(left, func(left py.Value) py.Value {
		return in.Map(right, func(right py.Value) py.Value { return in.binary(op, left, right, inPlace) })
	}))
}

func (in *Interp) binary(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	if left == py.None || right == py.None && op != "%" && op != "|" {
		return nil
	}
	if py.IsConstant(left) && py.IsConstant(right) {
		return in.constantArithmetic(op, left, right)
	}
	if result := in.overloaded(op, left, right, inPlace); result != nil {
		return result
	}
	if list := py.AsList(left); list != nil {
		return in.listArithmetic(op, list, right, inPlace)
	}
	if list := py.AsList(right); list != nil && op == "*" {
		return in.listArithmetic(op, list, left, false)
	}
	if py.ClassOf(left) == py.StrClass || py.ClassOf(right) == py.StrClass {
		return in.stringArithmetic(op, left, right)
	}
	if d := py.AsDict(left); d != nil && op == "|" {
		if !inPlace {
			d = in.copyDict(d)
		}
		in.update(d, right)
		return d
	}
	if _, isClass := left.(*py.Class); isClass && op == "|" {
		return in.Tuple(left, right)
	}
	if symbol, ok := left.(*py.Symbol); ok && (op == "+" || op == "-") && py.ClassOf(right) == py.IntClass && !symbol.PerRank {
		left = py.AsNumber(symbol)
	}
	_, leftCounts := left.(*py.Number)
	_, rightCounts := right.(*py.Number)
	if leftCounts || rightCounts {
		return in.numberArithmetic(op, left, right)
	}
	result := in.Remember(string(op), left, right)
	if py.IsNumber(left) {
		result.Operand, _ = right.(*py.Symbol)
	} else if py.IsNumber(right) || op == "/" {
		result.Operand, _ = left.(*py.Symbol)
	}
	return result
}

func (in *Interp) overloaded(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	try := func(object py.Value, prefix string, other py.Value) py.Value {
		if instance, ok := object.(*py.Instance); ok {
			if name := "__" + prefix + OperatorNames[op] + "__"; instance.Class.Overrides(name) {
				return in.callSpecial(instance, name, py.Positional(other), nil)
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

func (in *Interp) listArithmetic(op syntax.Operator, list *py.List, other py.Value, inPlace bool) py.Value {
	result := list
	if !inPlace || list.Kind == py.TupleKind || op == "*" {
		result = in.ListOf(list.Kind, in.Live(list), list.Sampled)
	}
	switch op {
	case "+", "|":
		in.extend(result, other)
	case "*":
		times, known := in.Concrete(other).(int64)
		if !known || times > int64(in.Policy.Exact) {
			times, result.Sampled = 2, true
		}
		once := result.Items
		result.Items = nil
		for range times {
			for _, item := range once {
				result.Add(item.Guard, item.Value)
			}
		}
	default:
		return in.SampleOfUnknowns(list.Kind)
	}
	return result
}

func (in *Interp) constantArithmetic(op syntax.Operator, left, right py.Value) py.Value {
	if a, ok := left.(bool); ok {
		if b, ok := right.(bool); ok && (op == "&" || op == "|") {
			return a && b || op == "|" && (a || b)
		}
	}
	x, leftNumeric := py.ToFloat(left)
	y, rightNumeric := py.ToFloat(right)
	if !leftNumeric || !rightNumeric {
		return in.stringArithmetic(op, left, right)
	}
	result, ok := floatArithmetic(op, x, y)
	if !ok || math.IsNaN(result) {
		return in.Derived()
	}
	if py.ClassOf(left) == py.FloatClass || py.ClassOf(right) == py.FloatClass || op == "/" || result != math.Trunc(result) {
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

func (in *Interp) unary(op syntax.Operator, operand py.Value) py.Value {
	if result := in.Library.Operate(op, operand, nil, false); result != nil {
		return result
	}
	return in.Map(operand, func(operand py.Value) py.Value {
		if _, numeric := py.ToFloat(operand); numeric && op != "~" {
			return in.constantArithmetic(op, int64(0), operand)
		}
		if instance, ok := operand.(*py.Instance); ok && op == "-" {
			return in.CallMethod(instance, "__neg__", py.Args{})
		}
		result := in.Remember("unary "+string(op), operand, nil)
		result.Operand, _ = operand.(*py.Symbol)
		if op != "~" && py.ClassOf(operand) == py.FloatClass {
			result.Class = py.FloatClass
		}
		return result
	})
}

func (in *Interp) minOrMax(op syntax.Operator, args py.Args) py.Value {
	candidates := in.NewList(py.TupleKind, args.Positional...)
	if len(args.Positional) == 1 {
		candidates = in.ToList(args.Positional[0])
	}
	live := in.Live(candidates)
	if len(live) == 0 || len(live) > in.Policy.Short || candidates.Sampled || args.Named("key") != nil {
		return in.Derived(args.Positional...)
	}
	best := live[0].Value
	for _, item := range live[1:] {
		if _, numeric := py.ToFloat(in.Plain(item.Value)); !numeric || !py.IsConstant(in.Plain(best)) {
			for _, item := range live {
				if floor, ok := item.Value.(int64); ok && op == ">" {
					return py.AtLeast(in.Derived(args.Positional...), floor)
				}
			}
			return in.Derived(args.Positional...)
		}
		best = in.Either(in.Guards.And(item.Guard, in.Compare(op, item.Value, best)), item.Value, best)
	}
	return best
}

func (in *Interp) sum(args py.Args) py.Value {
	total := args.Get(1, "start")
	if total == nil {
		total = int64(0)
	}
	list := in.ToList(args.At(0))
	for _, item := range in.Live(list) {
		var more py.Value
		in.Under(item.Guard, func() { more = in.operate("+", total, in.Defined(item.Value), false) })
		total = in.Either(item.Guard, more, total)
	}
	if list.Sampled && py.IsConstant(total) {
		return in.Derived()
	}
	return total
}

// quantify is any, or all.
func (in *Interp) quantify(iterable py.Value, wanted bool) guard.Guard {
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

func (in *Interp) numberArithmetic(op syntax.Operator, left, right py.Value) py.Value {
	a, _ := left.(*py.Number)
	b, _ := right.(*py.Number)
	delta, byConstant := right.(int64)
	switch {
	case op == "+" && byConstant:
		return a.Plus(delta)
	case op == "-" && byConstant:
		return a.Plus(-delta)
	case op == "+" && b != nil && a == nil:
		if delta, ok := left.(int64); ok {
			return b.Plus(delta)
		}
	case op == "&" && delta == 1 && a != nil:
		return in.numberArithmetic("%", left, int64(2))
	case op == "%" && a != nil && a.Advances && (in.Building == 0 || a.Low != a.High):
		return in.Modulo(a, right)
	}
	if x, y := in.Concrete(left), in.Concrete(right); py.IsConstant(x) && py.IsConstant(y) && (in.Building > 0 || !heap.Advancing(a, b)) {
		return in.constantArithmetic(op, x, y)
	}
	result := in.Remember(string(op), left, right)
	if heap.Advancing(a, b) {
		return &py.Number{Base: result, Low: -py.Unbounded, High: py.Unbounded, Advances: true}
	}
	return result
}
