package settings

import (
	"math"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// eval never returns nil.
func (c *pythonConfig) eval(e syntax.Expr) *Value {
	if value := c.evalKnown(e); value != nil {
		return value
	}
	return &Value{At: c.span(e)}
}

func (c *pythonConfig) evalKnown(e syntax.Expr) *Value {
	at := c.span(e)
	switch e := e.(type) {
	case *syntax.Constant:
		return constant(e.Value, at)
	case *syntax.Name:
		return c.names.Get(e.ID)
	case *syntax.Attribute:
		return c.eval(e.Object).Get(e.Name)
	case *syntax.Subscript:
		if key, ok := c.eval(e.Index).text(); ok {
			return c.eval(e.Object).child(key)
		}
	case *syntax.Sequence:
		return c.sequence(e)
	case *syntax.Mapping:
		return c.mapping(e)
	case *syntax.Call:
		if callee, ok := e.Callee.(*syntax.Name); ok && callee.ID == "dict" {
			return c.dict(e)
		}
	case *syntax.Format:
		return c.format(e)
	case *syntax.Binary:
		return c.arithmetic(e.Op, c.eval(e.Left), c.eval(e.Right), at)
	case *syntax.Unary:
		operand := c.eval(e.Operand)
		if e.Op == "not" && operand.Kind == Bool {
			return constant(!operand.Bool, at)
		}
		return c.arithmetic(e.Op, constant(int64(0), at), operand, at)
	case *syntax.Conditional:
		if test := c.eval(e.Test); test.Kind == Bool && test.Bool {
			return c.eval(e.Then)
		} else if test.Kind == Bool {
			return c.eval(e.Else)
		}
	}
	return nil
}

func constant(value any, at source.Span) *Value {
	switch value := value.(type) {
	case nil:
		return &Value{Kind: Null, At: at}
	case bool:
		return &Value{Kind: Bool, Bool: value, At: at}
	case int64:
		return &Value{Kind: Int, Int: value, At: at}
	case float64:
		return &Value{Kind: Float, Float: value, At: at}
	case string:
		return &Value{Kind: String, String: value, At: at}
	}
	return &Value{At: at}
}

func (c *pythonConfig) sequence(e *syntax.Sequence) *Value {
	if e.Kind == syntax.Set { // {{_base_.name}} is the only use
		if inner, ok := e.Items[0].(*syntax.Sequence); ok && inner.Kind == syntax.Set {
			return c.eval(inner.Items[0])
		}
		return nil
	}
	list := &Value{Kind: List, At: c.span(e)}
	for _, item := range e.Items {
		starred, ok := item.(*syntax.Starred)
		if !ok {
			list.Items = append(list.Items, c.eval(item))
			continue
		}
		spread := c.eval(starred.Value)
		if c.copied += len(spread.Items); spread.Kind != List || c.overworked() {
			return nil
		}
		list.Items = append(list.Items, spread.Items...)
	}
	return list
}

// spread adds the entries of **value.
func (c *pythonConfig) spread(entries *mapBuilder, e syntax.Expr) bool {
	value := c.eval(e)
	if c.copied += len(value.Entries); value.Kind != Map || c.overworked() {
		return false
	}
	entries.setAll(value.Entries)
	return true
}

func (c *pythonConfig) mapping(e *syntax.Mapping) *Value {
	var entries mapBuilder
	for i, value := range e.Values {
		if e.Keys[i] == nil {
			if !c.spread(&entries, value) {
				return nil
			}
			continue
		}
		key, ok := c.eval(e.Keys[i]).text()
		if !ok {
			return nil
		}
		entries.set(key, c.eval(value).at(c.span(syntax.Range{Start: e.Keys[i].Extent().Start, End: value.Extent().End})))
	}
	return entries.build(c.span(e))
}

// dict gives what dict makes of a call's arguments.
func (c *pythonConfig) dict(call *syntax.Call) *Value {
	var entries mapBuilder
	for _, arg := range call.Args {
		if arg.Keyword != "" {
			entries.set(arg.Keyword, c.eval(arg.Value).at(c.span(arg)))
		} else if !c.spread(&entries, arg.Value) {
			return &Value{At: c.span(call)}
		}
	}
	return entries.build(c.span(call))
}

func (c *pythonConfig) format(e *syntax.Format) *Value {
	var joined strings.Builder
	for _, part := range e.Parts {
		text, ok := c.eval(part).text()
		if !ok || joined.Len()+len(text) > maxStringBytes {
			return nil
		}
		joined.WriteString(text)
	}
	c.copied += joined.Len()
	return constant(joined.String(), c.span(e))
}

func (c *pythonConfig) arithmetic(op syntax.Operator, left, right *Value, at source.Span) *Value {
	switch {
	case c.overworked():
	case op == "+" && left.Kind == String && right.Kind == String && len(left.String)+len(right.String) <= maxStringBytes:
		c.copied += len(left.String) + len(right.String)
		return constant(left.String+right.String, at)
	case op == "+" && left.Kind == List && right.Kind == List:
		c.copied += len(left.Items) + len(right.Items)
		return &Value{Kind: List, Items: slices.Concat(left.Items, right.Items), At: at}
	case op == "*" && left.Kind == List && right.Kind == Int && 0 <= right.Int && right.Int <= maxValues/int64(len(left.Items)+1):
		c.copied += len(left.Items) * int(right.Int)
		return &Value{Kind: List, Items: slices.Repeat(left.Items, int(right.Int)), At: at}
	case left.isNumber() && right.isNumber():
		// Up to 2^53 a float holds an integer exactly.
		result := calculate(op, left.number(), right.number())
		if math.IsNaN(result) || max(math.Abs(result), math.Abs(left.number()), math.Abs(right.number())) > 1<<53 {
			break
		}
		if left.Kind == Int && right.Kind == Int && op != "/" && (op != "**" || right.Int >= 0) {
			return constant(int64(result), at)
		}
		return constant(result, at)
	}
	return &Value{At: at}
}

func (v *Value) isNumber() bool { return v.Kind == Int || v.Kind == Float }

func (v *Value) number() float64 { return float64(v.Int) + v.Float }

// calculate returns NaN for an operator that it does not know.
func calculate(op syntax.Operator, a, b float64) float64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "//":
		return math.Floor(a / b)
	case "%":
		return a - b*math.Floor(a/b)
	case "**":
		return math.Pow(a, b)
	}
	return math.NaN()
}
