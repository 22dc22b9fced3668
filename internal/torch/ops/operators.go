package ops

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

var unaryMethods = map[syntax.Operator]string{"-": "Tensor.__neg__", "~": "Tensor.__invert__", "+": "Tensor.__pos__"}

// operatorSpellings turns special methods back into what the user wrote.
var operatorSpellings = func() map[string]string {
	spellings := map[string]string{"__getitem__": "indexing", "__setitem__": "item assignment", "__neg__": "-", "__invert__": "~"}
	for op, stem := range eval.OperatorNames {
		spellings["__"+stem+"__"], spellings["__r"+stem+"__"], spellings["__i"+stem+"__"] = string(op), string(op), string(op)+"="
	}
	return spellings
}()

func isCollection(v py.Value) bool {
	switch v.(type) {
	case *py.List, *py.Dict, *py.Instance, string, *py.Option, py.NoneType:
		return true
	}
	return false
}

// Operate applies an operator, or returns nil if no operand is a tensor. Right is nil for a unary one.
func (dp *Dispatcher) Operate(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	leftKind, rightKind := dp.tensors.KindOf(left), dp.tensors.KindOf(right)
	kind := max(leftKind, rightKind)
	if size := dp.facts.Operate(op, left, right); size != nil {
		return size
	}
	if outcome := dp.calls.CompareDraw(op, left, right); outcome != nil {
		return outcome
	}
	if mask := dp.compareBatch(op, left, right); mask != nil {
		return mask
	}
	if kind == tensor.MayBeAnything && dp.isGraphlessResult(left) && (dp.tensors.KindOf(right) == tensor.NotTensor || dp.isGraphlessResult(right)) {
		kind = tensor.MayCarryGraph
	}
	if kind < tensor.MayCarryGraph || isCollection(left) || isCollection(right) {
		return nil
	}
	if right == nil {
		return dp.applyNamed(unaryMethods[op], py.Positional(left))
	}
	stem := eval.OperatorNames[op]
	_, byInteger := right.(int64)
	// What may as well be a count stays one that the interpreter can reason about.
	if kind == tensor.MayCarryGraph && (len(stem) == 2 || op == "%" || op == "//" || byInteger && (op == "+" || op == "-") && !dp.tensors.Matters(left)) {
		return nil
	}
	// What was sliced like a tensor, and is then updated, is one.
	if t := tensor.Of(left); inPlace && t != nil && t.IsView && t.Permuted {
		dp.tensors.Confirm(left.(*py.Symbol), t)
		leftKind = tensor.SurelyTensor
	}
	if inPlace && leftKind == tensor.SurelyTensor {
		return dp.operateInPlace(op, left, right)
	}
	if leftKind == tensor.NotTensor {
		if forms := optable.Lookup("Tensor.__r" + stem + "__"); forms != nil {
			return dp.tensors.UncertainIf(kind, dp.apply(forms, py.Positional(right, left)))
		}
	}
	return dp.tensors.UncertainIf(kind, dp.applyNamed("Tensor.__"+stem+"__", py.Positional(left, right)))
}

// isGraphlessResult reports whether a value came from a network that built no graph. Arithmetic on it builds none either.
func (dp *Dispatcher) isGraphlessResult(v py.Value) bool {
	return !slices.ContainsFunc(dp.In.Alternatives(v), func(a py.Guarded) bool {
		t := tensor.Of(a.Value)
		return t == nil || !t.Permuted || len(t.Bases) == 0 || t.Own().RequiresGrad != guard.False
	})
}

// operateInPlace changes the tensors among the left operand's alternatives, and replaces the numbers.
func (dp *Dispatcher) operateInPlace(op syntax.Operator, left, right py.Value) py.Value {
	stem := eval.OperatorNames[op]
	isTensor := dp.In.Where(left, func(v py.Value) guard.Guard { return guard.Of(dp.tensors.KindOf(v) == tensor.SurelyTensor) })
	var changed, computed py.Value
	dp.In.Branch(isTensor, func() {
		if changed = dp.applyNamed("Tensor.__i"+stem+"__", py.Positional(dp.In.Narrow(left), right)); changed == nil {
			changed = dp.applyNamed("Tensor.__"+stem+"__", py.Positional(left, right))
		}
	}, func() { computed = dp.In.Operate(op, dp.In.Narrow(left), right) })
	if symbol, ok := changed.(*py.Symbol); ok {
		symbol.PerRank = symbol.PerRank || dp.In.Derived(right).PerRank
	}
	return dp.In.Narrow(dp.In.Either(isTensor, changed, computed))
}

// Join makes one tensor that is a view of each alternative, or returns nil if they are not tensors.
func (dp *Dispatcher) Join(choice *py.Choice) py.Value {
	if dp.tensors.KindOf(choice) < tensor.MayCarryGraph || slices.ContainsFunc(choice.Alternatives, func(a py.Guarded) bool { return isCollection(a.Value) }) {
		return nil
	}
	gradEnabled := dp.tensors.GradEnabled
	dp.tensors.GradEnabled = guard.True
	joined, t := dp.tensors.View(dp.tensors.Operands(choice, false), choice)
	dp.tensors.GradEnabled, t.IsSelf, t.Meta = gradEnabled, true, dp.facts.Of(choice)
	return dp.tensors.UncertainIf(dp.tensors.KindOf(choice), joined)
}

// compareBatch is a comparison of a rank's own data with a number. It may be a mask, and stays that rank's own.
func (dp *Dispatcher) compareBatch(op syntax.Operator, left, right py.Value) py.Value {
	batch, ok := left.(*py.Symbol)
	if !ok || !batch.PerRank || tensor.Of(batch) == nil || dp.tensors.KindOf(batch) != tensor.MayBeAnything || !slices.Contains(comparisons, op) {
		return nil
	}
	switch right.(type) {
	case int64, float64:
		return dp.tensors.PartOf(batch, dp.In.Part(batch, dp.In.Tuple(string(op), right)))
	}
	return nil
}

var comparisons = []syntax.Operator{"==", "!=", "<", "<=", ">", ">="}
