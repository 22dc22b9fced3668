package unknown

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/tensor"
)

// NoteDraw is told of a call of a library's function. It notices one number that is drawn evenly from 0 to 1.
func (uc *Calls) NoteDraw(function string, call py.Args, result py.Value) {
	drawn := false
	switch given := call.Positional; function {
	case "random.random", "numpy.random.random", "numpy.random.rand":
		drawn = len(call.Values()) == 0
	case "random.uniform", "numpy.random.uniform":
		drawn = len(call.Keywords) == 0 && (len(given) == 0 || len(given) == 2 && equals(given[0], 0) && equals(given[1], 1))
	case "torch.rand":
		if size := py.AsList(call.At(0)); size != nil {
			given = size.Values()
		}
		drawn = call.At(0) != nil && !slices.ContainsFunc(given, func(length py.Value) bool { return !equals(length, 1) })
	}
	if symbol, ok := result.(*py.Symbol); ok && drawn {
		uc.draws[symbol] = true
	}
}

// NoteCopy is told of the number that item makes of a tensor.
func (uc *Calls) NoteCopy(original py.Value, number *py.Symbol) {
	if uc.isDraw(original) {
		uc.draws[number] = true
	}
}

func (uc *Calls) isDraw(v py.Value) bool {
	symbol, ok := v.(*py.Symbol)
	return ok && uc.draws[symbol]
}

func equals(v py.Value, number int64) bool { return v == number || v == float64(number) }

var mirrored = map[syntax.Operator]syntax.Operator{"<": ">", "<=": ">=", ">": "<", ">=": "<="}

// CompareDraw orders a draw and a probability. It returns nil for any other operation.
func (uc *Calls) CompareDraw(op syntax.Operator, left, right py.Value) py.Value {
	if len(uc.draws) == 0 {
		return nil
	}
	if uc.isDraw(right) {
		op, left, right = mirrored[op], right, left
	}
	if !uc.isDraw(left) || mirrored[op] == "" || uc.tensors.KindOf(right) != tensor.NotTensor {
		return nil
	}
	// Only a test makes a truth value of a tensor's comparison. Elsewhere it is a mask.
	if uc.tensors.HoldsTensor(left) && !uc.isTesting() {
		return nil
	}
	below := uc.In.Where(right, func(bound py.Value) guard.Guard { return uc.drawnBelow(left, bound) })
	if op == ">" || op == ">=" {
		below = uc.Guards.Not(below)
	}
	return uc.In.Bool(below)
}

func (uc *Calls) drawnBelow(draw, bound py.Value) guard.Guard {
	if whole, ok := bound.(int64); ok {
		return guard.Of(whole > 0)
	}
	probability, known := bound.(float64)
	if known && (probability <= 0 || probability >= 1) {
		return guard.Of(probability >= 1)
	}
	below := uc.In.Compare("<", draw, bound)
	for _, literal := range uc.Guards.Literals(below) {
		literal.ByChance = literal.ByChance || known
	}
	return below
}

// isTesting reports whether the running statement is an if.
func (uc *Calls) isTesting() bool {
	here := uc.In.Here()
	if here == nil || uc.In.InLibrary() {
		return false
	}
	_, isIf := here.Stmt.(*syntax.If)
	return isIf
}
