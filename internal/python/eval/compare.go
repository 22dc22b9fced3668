package eval

import (
	"cmp"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// Truth returns the condition under which a value is true.
func (in *Interp) Truth(value Value) guard.Guard {
	switch value := value.(type) {
	case bool:
		return guard.Of(value)
	case NoneType, nil:
		return guard.False
	case *Choice:
		return in.Where(value, in.Truth)
	case *Symbol:
		if value.Path != "" {
			return in.atom(guard.Opaque, "bool", value, nil)
		}
		return in.symbolTruth(value)
	case int64:
		return guard.Of(value != 0)
	case float64:
		return guard.Of(value != 0)
	case string:
		return guard.Of(value != "")
	case *Option:
		if value.Shipped == "" {
			return in.optionChanged(value)
		}
	case *Number:
		return in.Guards.Not(in.numberEquals(value, asNumber(int64(0))))
	case *List:
		return in.Guards.And(in.anyItem(in.Live(value)), in.isFilled(value))
	case *Dict:
		return in.Truth(in.keys(value))
	case *Instance:
		if value.Class.Overrides("__bool__") {
			return in.Truth(in.CallMethod(value, "__bool__", Args{}))
		}
		if value.storage != nil || value.Class.Overrides("__len__") {
			length := in.Length(value)
			if _, unknown := length.(*Symbol); !unknown {
				return in.Truth(length)
			}
		}
	}
	return guard.True
}

func isOrdering(op syntax.Operator) bool { return op == "<" || op == "<=" || op == ">" || op == ">=" }

// Compare returns the condition under which `left op right` holds.
func (in *Interp) Compare(op syntax.Operator, left, right Value) guard.Guard {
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
	return in.Where(left, func(left Value) guard.Guard {
		return in.Where(right, func(right Value) guard.Guard {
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

func (in *Interp) ordered(value Value) Value {
	if option, ok := value.(*Option); ok {
		return in.Concrete(option)
	}
	return value
}

// IsConstant reports whether a value is None, a bool, a number or a string.
func IsConstant(value Value) bool {
	switch value.(type) {
	case NoneType, bool, int64, float64, string, syntax.Ellipsis:
		return true
	}
	return false
}

func toFloat(value Value) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	case bool:
		if value {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func (in *Interp) identical(a, b Value) guard.Guard {
	_, aUnknown := a.(*Symbol)
	_, bUnknown := b.(*Symbol)
	switch {
	case a == b:
		return guard.True
	case aUnknown && IsConstant(b), bUnknown && IsConstant(a), ClassOf(a) == intClass, ClassOf(a) == strClass:
		return in.equal(a, b)
	case ClassOf(a) == nil || ClassOf(b) == nil:
		return in.equal(a, b)
	}
	return guard.False
}

// rank orders the kinds of value, so that equal needs only one order of each pair.
func rank(value Value) int {
	switch value.(type) {
	case *Option:
		return 4
	case *Number:
		return 3
	case *Symbol:
		return 2
	case *Instance:
		return 1
	}
	return 0
}

func (in *Interp) equal(a, b Value) guard.Guard {
	if a == b {
		return guard.True
	}
	if rank(a) < rank(b) {
		a, b = b, a
	}
	switch a := a.(type) {
	case *Option:
		if other, ok := in.Concrete(b).(string); ok {
			return in.optionEquals(a, other)
		}
		return in.equal(in.Concrete(a), b)
	case *Number:
		if other := asNumber(b); other != nil {
			return in.numberEquals(a, other)
		}
		return guard.False
	case *Symbol:
		return in.symbolIs(a, b)
	case *Instance:
		if b != None && a.Class.Overrides("__eq__") {
			return in.Truth(in.CallMethod(a, "__eq__", Positional(b)))
		}
	case *List:
		if other, ok := b.(*List); ok {
			return in.listsEqual(a, other)
		}
	case *Dict:
		if other, ok := b.(*Dict); ok {
			return in.listsEqual(in.keys(a), in.keys(other))
		}
	}
	x, aNumeric := toFloat(a)
	y, bNumeric := toFloat(b)
	return guard.Of(aNumeric && bNumeric && x == y)
}

func (in *Interp) symbolIs(a *Symbol, b Value) guard.Guard {
	other, unknown := b.(*Symbol)
	switch {
	case !unknown && a.Path != "" && !IsConstant(b):
		return guard.False
	case !unknown:
		return in.symbolEquals(a, b)
	case a.Path != "" && other.Path != "":
		return guard.False // two constants of a library, such as dtypes
	case other.Path != "":
		return in.symbolEquals(a, other)
	case a.Path != "":
		return in.symbolEquals(other, a)
	}
	if known, ok := in.tests[testKey{"is", other, a}]; ok {
		return known
	}
	return in.atom(guard.Opaque, "is", a, other)
}

func (in *Interp) listsEqual(a, b *List) guard.Guard {
	left, right := in.Live(a), in.Live(b)
	if len(left) == 0 || len(right) == 0 {
		return in.Guards.Not(in.Guards.Or(in.anyItem(left), in.anyItem(right)))
	}
	if a.Sampled || b.Sampled || !allCertain(left) || !allCertain(right) || len(left) > 8 {
		return in.atom(guard.Opaque, "is", a, b)
	}
	same := guard.Of(len(left) == len(right))
	for i := 0; same != guard.False && i < len(left); i++ {
		if AsList(left[i].Value) != nil && left[i].Value != right[i].Value {
			return in.atom(guard.Opaque, "is", a, b)
		}
		same = in.Guards.And(same, in.Compare("==", left[i].Value, right[i].Value))
	}
	return same
}

func (in *Interp) less(a, b Value) guard.Guard {
	x, aNumeric := toFloat(a)
	y, bNumeric := toFloat(b)
	if aNumeric && bNumeric {
		return guard.Of(x < y)
	}
	if left, ok := a.(string); ok {
		if right, ok := b.(string); ok {
			return guard.Of(cmp.Less(left, right))
		}
	}
	if a == None || b == None {
		return guard.False
	}
	if m, n := asNumber(a), asNumber(b); m != nil && n != nil {
		return in.symbolicLess(m, n)
	}
	return in.undecidedLess(guard.Opaque, a, b)
}

// symbolicLess reads `0 < x` as the truth of x: what programs test this way is never negative.
func (in *Interp) symbolicLess(a, b *Number) guard.Guard {
	if a.base == nil && a.offset == 0 && b.base != nil && b.offset == 0 && b.low == -unbounded && !b.advances {
		return in.symbolTruth(b.base)
	}
	return in.numberLess(a, b)
}

func (in *Interp) contains(container, item Value) guard.Guard {
	if instance := overriding(container, "__contains__"); instance != nil {
		return in.Truth(in.CallMethod(instance, "__contains__", Positional(item)))
	}
	return in.storedContains(container, item)
}

func (in *Interp) storedContains(container, item Value) guard.Guard {
	if d := AsDict(container); d != nil {
		return in.Where(in.expand(item), func(key Value) guard.Guard { return in.present(in.lookup(d, key)) })
	}
	if list := AsList(container); list != nil {
		return in.listContains(list, item)
	}
	if option, ok := container.(*Option); ok {
		return in.Compare("in", item, in.expand(option))
	}
	if text, ok := container.(string); ok {
		if part, ok := in.Concrete(item).(string); ok {
			return guard.Of(strings.Contains(text, part))
		}
	}
	return in.atom(guard.Opaque, "in", item, container)
}

func (in *Interp) listContains(list *List, item Value) guard.Guard {
	const maxUnknownTests = 4
	live := in.Live(list)
	in.Spend(len(live) / 4)
	if exactly := in.holdsExactly(list, item); exactly == guard.True || len(live) == 0 {
		return exactly
	}
	if ClassOf(item) == nil && len(live) > maxUnknownTests || list.Sampled && !isObject(item) {
		return in.Guards.And(in.anyItem(live), in.atom(guard.Opaque, "in", item, list.lengthSymbol(in)))
	}
	found := guard.False
	for _, candidate := range live {
		op := syntax.Operator("==")
		if isObject(item) {
			op = "is"
		}
		found = in.Guards.Or(found, in.Guards.And(candidate.Guard, in.Compare(op, item, candidate.Value)))
	}
	return found
}

// isObject reports whether a value is compared by identity.
func isObject(value Value) bool {
	class := ClassOf(value)
	return class != nil && class.Module != nil && !class.Overrides("__eq__")
}
