package unknown

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// Call returns the result of an unknown callee, or nil if that has nothing to do with tensors.
func (uc *Calls) Call(callee *py.Symbol, call py.Args) py.Value {
	if optimizer := uc.foreignOptimizer(callee, call); optimizer != nil {
		return optimizer
	}
	result := uc.result(callee, call)
	uc.NoteDraw(installedPath(callee), call, result)
	if t := tensor.Of(result); t != nil {
		for _, l := range t.Own().History {
			l.Loss = uc.In.LossOfCall(callee)
		}
	}
	return result
}

func (uc *Calls) result(callee *py.Symbol, call py.Args) py.Value {
	values := call.Values()
	given := uc.In.Tuple(values...)
	uc.noteUnknownCall(callee, values)
	if origin := installedPath(callee); origin != "" {
		return uc.callInstalled(origin, callee, given)
	}
	if !uc.mentionsTensors(values) {
		return nil
	}
	if callee.Skipped && (callee.Name != "forward" || uc.modules.IsFrozen(call.At(0))) {
		return uc.tensors.LostResult(callee.Name, uc.tensors.Contents(given), uc.tensors.UnknownRequiresGrad, values...)
	}
	if parent := callee.Parent; parent != nil {
		if module, ok := parent.Facts.(*nn.OpaqueModule); ok {
			uc.modules.Submodule(module, callee)
		}
	}
	module := uc.modules.Opaque(callee)
	if module == nil {
		return nil
	}
	inputs := uc.tensors.Contents(given)
	weights := uc.tensors.Operands(module.Weights, false)
	// A loss function gets its graph from its inputs: only the deepest call needs parameters to explain a backward.
	fed := uc.Guards.Given(uc.tensors.RequiresGrad(inputs), uc.tensors.UnknownRequiresGrad, false) != guard.False
	if fed && uc.Guards.Proven(module.Trains) == guard.False {
		weights = nil
	}
	var others []tensor.Operand
	for _, part := range module.Parameters()[1:] {
		others = append(others, uc.tensors.Operands(part, false)...)
	}
	isAttribute := callee.Parent != nil || callee.Loss != nil && callee.Loss.Reason == precision.NeverSet
	result := uc.modules.Summarize(weights, inputs, others, given)
	for _, l := range tensor.Of(result).Own().History {
		l.Assumed, l.Guessed = true, !module.IsModule && uc.Guards.Proven(module.Trains) == guard.False
		l.MayBeMethod = callee.Skipped || isAttribute && !module.IsShown
		l.HasOptions = slices.ContainsFunc(values, isOption)
	}
	return result
}

// isOption reports whether an argument is of a kind that tells a function which way to go.
func isOption(argument py.Value) bool {
	switch argument.(type) {
	case bool, int64, string:
		return true
	}
	return false
}

// mentionsTensors reports whether a call may have been given a tensor.
func (uc *Calls) mentionsTensors(values []py.Value) bool {
	return slices.ContainsFunc(values, func(v py.Value) bool {
		_, isArray := uc.facts.Array(v)
		return !isArray && uc.tensors.KindOf(v) != tensor.NotTensor || py.AsList(v) != nil || py.AsDict(v) != nil
	})
}

func installedPath(symbol *py.Symbol) string {
	for ; symbol != nil; symbol = symbol.Parent {
		if symbol.Path != "" {
			return symbol.Path
		}
	}
	return ""
}

// callInstalled covers a library function that has no model.
func (uc *Calls) callInstalled(path string, callee *py.Symbol, given *py.List) py.Value {
	library, _, _ := strings.Cut(path, ".")
	switch library {
	case "math", "time", "random":
		number := uc.In.Derived(given)
		number.PerRank = number.PerRank || library == "time"
		if callee.Name != "choice" && callee.Name != "sample" && callee.Name != "choices" {
			number.Class = eval.Builtin("float")
		}
		return number
	case "numpy":
		return uc.callNumpy(path, given)
	}
	if !slices.ContainsFunc(given.Values(), uc.tensors.HoldsTensor) {
		return nil
	}
	return uc.tensors.LostResult(callee.Name, uc.tensors.Contents(given), uc.tensors.UnknownRequiresGrad, given.Values()...)
}
