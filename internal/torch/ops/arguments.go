package ops

import (
	"slices"

	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// numpyKeywords are the other names that PyTorch's argument parser accepts for a parameter.
var numpyKeywords = map[string]string{"axis": "dim", "keepdims": "keepdim", "x": "input", "a": "input", "x1": "input", "x2": "other"}

// commonKeywords are taken by many operations, and mean the same to each. The table need not list them.
var commonKeywords = []string{"dtype", "device", "layout", "memory_format", "pin_memory", "generator", "requires_grad", "out"}

func hasParam(forms []*optable.Op, name string) bool {
	return slices.ContainsFunc(forms, func(op *optable.Op) bool { return op.Position(name) >= 0 })
}

// respell gives a call the keywords and the order of arguments that the table has.
func (dp *Dispatcher) respell(forms []*optable.Op, call py.Args) py.Args {
	for i, keyword := range call.Keywords {
		if name := numpyKeywords[keyword.Name]; name != "" && !hasParam(forms, keyword.Name) {
			call.Keywords = slices.Clone(call.Keywords)
			call.Keywords[i].Name = name
		}
	}
	return dp.dropLeadingFactors(forms[len(forms)-1], call)
}

// dropLeadingFactors reads the deprecated overloads in which numbers stand before the tensors that they scale,
// as in x.add_(alpha, y) and torch.addmm(beta, x, alpha, y, z). The numbers have no bearing on the graph.
func (dp *Dispatcher) dropLeadingFactors(op *optable.Op, call py.Args) py.Args {
	tensors := 0
	for tensors < len(op.Params) && op.Params[tensors].Kind == optable.Tensor {
		tensors++
	}
	if tensors < 2 || tensors == len(op.Params) || len(call.Positional) <= tensors || !slices.Contains([]string{"alpha", "beta", "value"}, op.Params[tensors].Name) {
		return call
	}
	last := call.Positional[len(call.Positional)-tensors+1:]
	if dp.tensors.KindOf(last[len(last)-1]) == tensor.NotTensor {
		return call
	}
	input := call.At(0)
	if dp.tensors.KindOf(input) == tensor.NotTensor {
		input = call.At(1)
	}
	call.Positional = append([]py.Value{input}, last...)
	return call
}

// fitsTable reports whether each argument of a call is one that the operation was measured with.
func fitsTable(forms []*optable.Op, call py.Args) bool {
	takesAll := func(op *optable.Op) bool { return op.Variadic || len(call.Positional) <= len(op.Params) }
	return slices.ContainsFunc(forms, takesAll) && !slices.ContainsFunc(call.Keywords, func(keyword py.Keyword) bool {
		return !hasParam(forms, keyword.Name) && !slices.Contains(commonKeywords, keyword.Name)
	})
}

// hasStrayGraph reports whether a tensor with a graph stands where the operation was measured only with other values.
func (dp *Dispatcher) hasStrayGraph(op *optable.Op, call py.Args) bool {
	for i := range op.Params {
		if op.Params[i].Kind != optable.Other {
			continue
		}
		given := argument(op, call, i)
		if t := tensor.Of(given); t != nil && t.IsCertain && slices.ContainsFunc(dp.tensors.KnownContents(given), dp.tensors.IsAttached) {
			return true
		}
	}
	return false
}

// onlyComputes reports whether an operation gives new tensors and does nothing else, so that an unknown can stand for its work.
func onlyComputes(op *optable.Op) bool { return op.Mutates < 0 && op.Returns != optable.Plain }

// unknownResult is the result of a call that the table does not cover.
func (dp *Dispatcher) unknownResult(op *optable.Op, call py.Args) py.Value {
	result := dp.tensors.LostResult(shortName(op), dp.tensors.Contents(dp.In.Tuple(call.Values()...)), dp.tensors.UnknownRequiresGrad, call.Positional...)
	for _, link := range tensor.Of(result).Own().History {
		link.Loss = dp.In.Lost(precision.UnknownCallee, "").Loss
	}
	return result
}

// rank returns the number of dimensions of the results, or 0 if that is not known.
func (a *application) rank() int {
	last := len(a.op.Params) - 1
	if a.op.KeepsRank {
		return tensor.RankOf(a.inputs[0])
	}
	if name := a.op.Params[last].Name; !a.op.Variadic || a.call.Open || name != "size" && name != "shape" {
		return 0
	}
	// A lone argument may be a whole shape.
	if sizes := a.call.After(last).Positional; len(sizes) > 1 {
		return len(sizes)
	}
	if sizes := py.AsList(a.call.At(last)); sizes != nil && !sizes.Sampled {
		return len(sizes.Values())
	}
	return 0
}
