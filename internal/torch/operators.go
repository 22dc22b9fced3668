package torch

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/optable"
)

var unaryMethods = map[syntax.Operator]string{"-": "Tensor.__neg__", "~": "Tensor.__invert__", "+": "Tensor.clone"}

// operatorSpellings turns special methods back into what the user wrote.
var operatorSpellings = func() map[string]string {
	spellings := map[string]string{"__getitem__": "indexing", "__setitem__": "item assignment", "__neg__": "-", "__invert__": "~"}
	for op, stem := range eval.OperatorNames {
		spellings["__"+stem+"__"], spellings["__r"+stem+"__"], spellings["__i"+stem+"__"] = string(op), string(op), string(op)+"="
	}
	return spellings
}()

// tensorness says how likely a value is to be a tensor.
type tensorness uint8

const (
	notTensor tensorness = iota
	anything             // an unknown without facts
	mayCarryGraph
	surelyTensor
)

func (w *World) tensorness(v value) tensorness {
	switch v := v.(type) {
	case *eval.Symbol:
		switch t := tensorOf(v); {
		case t != nil && t.sure:
			return surelyTensor
		case t != nil && t.own().requires != guard.False && t.own().requires != w.unknownRequires:
			return mayCarryGraph
		case t != nil || v.Facts == nil && v.Class == nil && v.Path == "":
			return anything
		}
	case *eval.Choice:
		most := notTensor
		for _, alternative := range v.Alternatives {
			most = max(most, w.tensorness(alternative.Value))
		}
		return most
	}
	return notTensor
}

func isCollection(v value) bool {
	switch v.(type) {
	case *eval.List, *eval.Dict, *eval.Instance, string, *eval.Option, eval.NoneType:
		return true
	}
	return false
}

// Operate implements eval.Library.
func (w *World) Operate(op syntax.Operator, left, right value, inPlace bool) value {
	leftKind, rightKind := w.tensorness(left), w.tensorness(right)
	kind := max(leftKind, rightKind)
	if mask := w.compareBatch(op, left, right); mask != nil {
		return mask
	}
	if kind < mayCarryGraph || isCollection(left) || isCollection(right) {
		return nil
	}
	if right == nil {
		return w.applyNamed(unaryMethods[op], eval.Positional(left))
	}
	stem := eval.OperatorNames[op]
	_, byInteger := right.(int64)
	// What may as well be a count stays one that the interpreter can reason about.
	if kind == mayCarryGraph && (len(stem) == 2 || op == "%" || op == "//" || byInteger && (op == "+" || op == "-")) {
		return nil
	}
	// What was sliced like a tensor, and is then updated, is one.
	if t := tensorOf(left); inPlace && t != nil && t.isView && t.permuted {
		w.confirm(left.(*eval.Symbol), t)
		leftKind = surelyTensor
	}
	if inPlace && leftKind == surelyTensor {
		return w.operateInPlace(op, left, right)
	}
	if leftKind == notTensor {
		if forms := optable.Lookup("Tensor.__r" + stem + "__"); forms != nil {
			return w.unsureIf(kind, w.apply(forms, eval.Positional(right, left)))
		}
	}
	return w.unsureIf(kind, w.applyNamed("Tensor.__"+stem+"__", eval.Positional(left, right)))
}

// operateInPlace changes the tensors among the left operand's alternatives, and replaces the numbers.
func (w *World) operateInPlace(op syntax.Operator, left, right value) value {
	stem := eval.OperatorNames[op]
	isTensor := w.in.Where(left, func(v value) guard.Guard { return guard.Of(w.tensorness(v) == surelyTensor) })
	var changed, computed value
	w.in.Branch(isTensor, func() {
		if changed = w.applyNamed("Tensor.__i"+stem+"__", eval.Positional(w.in.Narrow(left), right)); changed == nil {
			changed = w.applyNamed("Tensor.__"+stem+"__", eval.Positional(left, right))
		}
	}, func() { computed = w.in.Operate(op, w.in.Narrow(left), right) })
	if symbol, ok := changed.(*eval.Symbol); ok {
		symbol.PerRank = symbol.PerRank || w.in.Derived(right).PerRank
	}
	return w.in.Narrow(w.in.Either(isTensor, changed, computed))
}

func (w *World) unsureIf(kind tensorness, result value) value {
	if t := tensorOf(result); t != nil && kind != surelyTensor {
		t.sure, result.(*eval.Symbol).Class = false, nil
	}
	return result
}

func (w *World) applyNamed(name string, call args) value {
	if forms := optable.Lookup(name); forms != nil {
		return w.apply(forms, call)
	}
	return nil
}

// Join implements eval.Library.
func (w *World) Join(choice *eval.Choice) value {
	if w.tensorness(choice) < mayCarryGraph || slices.ContainsFunc(choice.Alternatives, func(a eval.Guarded) bool { return isCollection(a.Value) }) {
		return nil
	}
	recording := w.recording
	w.recording = guard.True
	joined, _ := w.view(w.operands(choice, false), choice)
	w.recording = recording
	return w.unsureIf(w.tensorness(choice), joined)
}
