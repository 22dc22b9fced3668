package eval

import (
	"cmp"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// Truth returns the condition under which a value is true.
func (in *Interp) Truth(value py.Value) guard.Guard {
	switch value := value.(type) {
	case bool:
		return guard.Of(value)
	case py.NoneType, nil:
		return guard.False
	case *py.Choice:
		return in.Where(value, in.Truth)
	case *py.Symbol:
		if value.Path != "" {
			return in.Atom(guard.Opaque, "bool", value, nil)
		}
		return in.SymbolTruth(value)
	case int64:
		return guard.Of(value != 0)
	case float64:
		return guard.Of(value != 0)
	case string:
		return guard.Of(value != "")
	case *py.Option:
		if value.Shipped == "" {
			return in.OptionChanged(value)
		}
	case *py.Number:
		return in.Guards.Not(in.NumberEquals(value, py.AsNumber(int64(0))))
	case *py.List:
		return in.Guards.And(in.AnyItem(in.Live(value)), in.IsFilled(value))
	case *py.Dict:
		return in.Truth(in.Keys(value))
	case *py.Instance:
		if value.Class.Overrides("__bool__") {
			return in.Truth(in.CallMethod(value, "__bool__", py.Args{}))
		}
		if value.Storage != nil || value.Class.Overrides("__len__") {
			length := in.Length(value)
			if _, unknown := length.(*py.Symbol); !unknown {
				return in.Truth(length)
			}
		}
	}
	return guard.True
}

func isOrdering(op syntax.Operator) bool { return op == "<" || op == "<=" || op == ">" || op == ">=" }

// Compare returns the condition under which `left op right` holds.
func (in *Interp) Compare(op syntax.Operator, left, right py.Value) guard.Guard {
	switch op {
	case "!=":
		return in.Guards.Not(in.Compare("==", left, right))
	case "is not":
		return in.Guards.Not(in.Compare("is", left, right))
	case "not in":
		return in.Guards.Not(in.Compare("in", left, right))
	case ">":
		return in.Compare("<", right, left)
	case ">=":
		return in.Guards.Not(in.Compare("<", left, right))
	case "<=":
		return in.Guards.Not(in.Compare("<", right, left))
	}
	return in.Where(left, func(left py.Value) guard.Guard {
		return in.Where(right, func(right py.Value) guard.Guard {
			switch op {
			case "<":
				return in.less(in.ordered(left), in.ordered(right))
			case "in":
				return in.contains(right, left)
			case "is":
				return in.identical(left, right)
			}
			return in.equal(left, right)
		})
	})
}

func (in *Interp) ordered(value py.Value) py.Value {
	if option, ok := value.(*py.Option); ok {
		return in.Concrete(option)
	}
	return value
}

func (in *Interp) identical(a, b py.Value) guard.Guard {
	left, aUnknown := a.(*py.Symbol)
	right, bUnknown := b.(*py.Symbol)
	switch {
	case a == b:
		return guard.True
	case aUnknown && bUnknown && left.Path == "" && right.Path == "" && (left.Class == nil || right.Class == nil):
		return in.Atom(guard.Opaque, heap.SameObject, a, b)
	case aUnknown && py.IsConstant(b), bUnknown && py.IsConstant(a), py.ClassOf(a) == py.IntClass, py.ClassOf(a) == py.StrClass:
		return in.equal(a, b)
	case py.ClassOf(a) == nil || py.ClassOf(b) == nil:
		return in.equal(a, b)
	}
	return guard.False
}

// equalityOrder orders the kinds of value, so that equal needs only one order of each pair.
func equalityOrder(value py.Value) int {
	switch value.(type) {
	case *py.Option:
		return 4
	case *py.Number:
		return 3
	case *py.Symbol:
		return 2
	case *py.Instance:
		return 1
	}
	return 0
}

func (in *Interp) equal(a, b py.Value) guard.Guard {
	if a == b {
		return guard.True
	}
	if equalityOrder(a) < equalityOrder(b) {
		a, b = b, a
	}
	switch a := a.(type) {
	case *py.Option:
		if other, ok := in.Concrete(b).(string); ok {
			return in.OptionEquals(a, other)
		}
		return in.equal(in.Concrete(a), b)
	case *py.Number:
		if other := py.AsNumber(b); other != nil {
			return in.NumberEquals(a, other)
		}
		return guard.False
	case *py.Symbol:
		return in.symbolIs(a, b)
	case *py.Instance:
		if b != py.None && a.Class.Overrides("__eq__") {
			return in.Truth(in.CallMethod(a, "__eq__", py.Positional(b)))
		}
	case *py.List:
		if other, ok := b.(*py.List); ok {
			return in.listsEqual(a, other)
		}
	case *py.Dict:
		if other, ok := b.(*py.Dict); ok {
			return in.listsEqual(in.Keys(a), in.Keys(other))
		}
	}
	x, aNumeric := py.ToFloat(a)
	y, bNumeric := py.ToFloat(b)
	return guard.Of(aNumeric && bNumeric && x == y)
}

func (in *Interp) symbolIs(a *py.Symbol, b py.Value) guard.Guard {
	other, unknown := b.(*py.Symbol)
	switch {
	case unknown && a.IsAddress && other.IsAddress:
		return in.Atom(guard.Opaque, heap.SameObject, a, b)
	case !unknown && a.Path != "" && !py.IsConstant(b):
		return guard.False
	case !unknown:
		return in.SymbolEquals(a, b)
	case a.Path != "" && other.Path != "":
		return guard.False // two constants of a library, such as dtypes
	case other.Path != "":
		return in.SymbolEquals(a, other)
	case a.Path != "":
		return in.SymbolEquals(other, a)
	}
	if known, ok := in.Tests[heap.TestKey{Question: "is", Subject: other, Other: a}]; ok {
		return known
	}
	return in.Atom(guard.Opaque, "is", a, other)
}

func (in *Interp) listsEqual(a, b *py.List) guard.Guard {
	left, right := in.Live(a), in.Live(b)
	if len(left) == 0 || len(right) == 0 {
		return in.Guards.Not(in.Guards.Or(in.AnyItem(left), in.AnyItem(right)))
	}
	if a.Sampled || b.Sampled || !py.AllCertain(left) || !py.AllCertain(right) || len(left) > 8 {
		return in.Atom(guard.Opaque, "is", a, b)
	}
	same := guard.Of(len(left) == len(right))
	for i := 0; same != guard.False && i < len(left); i++ {
		if py.AsList(left[i].Value) != nil && left[i].Value != right[i].Value {
			return in.Atom(guard.Opaque, "is", a, b)
		}
		same = in.Guards.And(same, in.Compare("==", left[i].Value, right[i].Value))
	}
	return same
}

func (in *Interp) less(a, b py.Value) guard.Guard {
	x, aNumeric := py.ToFloat(a)
	y, bNumeric := py.ToFloat(b)
	if aNumeric && bNumeric {
		return guard.Of(x < y)
	}
	if left, ok := a.(string); ok {
		if right, ok := b.(string); ok {
			return guard.Of(cmp.Less(left, right))
		}
	}
	if a == py.None || b == py.None {
		return guard.False
	}
	if m, n := py.AsNumber(a), py.AsNumber(b); m != nil && n != nil {
		return in.symbolicLess(m, n)
	}
	return in.UndecidedLess(guard.Opaque, a, b)
}

// symbolicLess reads `0 < x` as the truth of x: what programs test this way is never negative.
func (in *Interp) symbolicLess(a, b *py.Number) guard.Guard {
	if a.Base == nil && a.Offset == 0 && b.Base != nil && b.Offset == 0 && b.Low == -py.Unbounded && !b.Advances {
		return in.SymbolTruth(b.Base)
	}
	return in.NumberLess(a, b)
}

func (in *Interp) contains(container, item py.Value) guard.Guard {
	if instance := overriding(container, "__contains__"); instance != nil {
		return in.Truth(in.CallMethod(instance, "__contains__", py.Positional(item)))
	}
	return in.storedContains(container, item)
}

func (in *Interp) storedContains(container, item py.Value) guard.Guard {
	if d := py.AsDict(container); d != nil {
		return in.Where(in.Expand(item), func(key py.Value) guard.Guard { return in.Present(in.lookup(d, key)) })
	}
	if list := py.AsList(container); list != nil {
		return in.listContains(list, item)
	}
	if option, ok := container.(*py.Option); ok {
		return in.Compare("in", item, in.Expand(option))
	}
	if text, ok := container.(string); ok {
		if part, ok := in.Concrete(item).(string); ok {
			return guard.Of(strings.Contains(text, part))
		}
	}
	if symbol, ok := container.(*py.Symbol); ok && symbol.Prefix != "" {
		if part, ok := in.Concrete(item).(string); ok && strings.Contains(symbol.Prefix, part) {
			return guard.True
		}
	}
	return in.Atom(guard.Opaque, "in", item, container)
}

func (in *Interp) listContains(list *py.List, item py.Value) guard.Guard {
	const maxUnknownTests = 4
	live := in.Live(list)
	in.Spend(len(live) / 4)
	if exactly := in.HoldsExactly(list, item); exactly == guard.True || len(live) == 0 {
		return exactly
	}
	if py.ClassOf(item) == nil && len(live) > maxUnknownTests || list.Sampled && !py.IsObject(item) {
		return in.Guards.And(in.AnyItem(live), in.Atom(guard.Opaque, "in", item, in.LengthSymbol(list)))
	}
	found := guard.False
	for _, candidate := range live {
		op := syntax.Operator("==")
		if py.IsObject(item) {
			op = "is"
		}
		found = in.Guards.Or(found, in.Guards.And(candidate.Guard, in.Compare(op, item, candidate.Value)))
	}
	return found
}
