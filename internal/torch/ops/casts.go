package ops

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

const castToIntegers = "a cast to integers"

// convert is to() or type(). Whether it copies is seldom known, so its result is taken for a copy.
func (dp *Dispatcher) convert(receiver py.Value, method string, call py.Args) py.Value {
	of := dp.tensors.Operands(receiver, false)
	symbol, t := dp.tensors.DifferentiableCopy(of, receiver)
	t.Rank = tensor.RankOf(of)
	if to, converts := dp.facts.ReadConversion(method, call); converts {
		t.Meta, t.IsSelf = dp.facts.Converted(dp.facts.Of(receiver), to), dp.facts.MayKeep(receiver, to)
	}
	for _, argument := range call.Values() {
		switch {
		case dp.tensors.IsIntegral(argument):
			t.Own().RequiresGrad, t.Own().History = guard.False, nil
			dp.tensors.MarkCut(symbol, castToIntegers, dp.tensors.KnownContents(receiver))
			fallthrough
		case tensor.NamedDType(dp.In.Plain(argument)) != 0:
			t.DType, t.Autocast = dp.tensors.DTypeOf(argument), false
		case dp.tensors.KindOf(argument) != tensor.NotTensor && !isDevice(dp.In.Plain(argument)):
			t.DType = optable.Inherited
		}
	}
	return symbol
}

// keepsLeaf gives the condition under which a method converts a leaf to what it is, and so returns the leaf itself.
// For a parameter that holds always or never: a module must register it on every machine.
func (dp *Dispatcher) keepsLeaf(receiver py.Value, method string, call py.Args) guard.Guard {
	t := tensor.Of(receiver)
	if t == nil || t.IsView || len(t.Bases) == 0 || t.Own().Leaf == nil {
		return guard.False
	}
	to, converts := dp.facts.ReadConversion(method, call)
	// Without arguments, type() gives a name.
	if !converts || dp.Guards.Or(to.Moves, to.Casts) == guard.False || call.Named("copy") != nil {
		return guard.False
	}
	keeps := dp.facts.Keeps(receiver, to)
	if t.Own().Leaf.IsParameter {
		return guard.Of(dp.In.Certain(keeps))
	}
	return keeps
}

// asTensor keeps the graph of a tensor that stays one of floats. Anything else it copies, as torch.tensor does.
func (dp *Dispatcher) asTensor(name string, call py.Args) py.Value {
	data, dtype := call.Get(0, "data"), call.Get(1, "dtype")
	options := slices.DeleteFunc([]py.Keyword{{Name: "dtype", Value: dtype}, {Name: "device", Value: call.Get(2, "device")}}, func(option py.Keyword) bool {
		return option.Value == nil
	})
	if py.AsList(data) != nil {
		return dp.applyNamed("torch.tensor", py.Args{Positional: []py.Value{data}, Keywords: options})
	}
	if dtype != nil && dp.tensors.IsIntegral(dtype) {
		return dp.convert(data, "to", py.Args{Keywords: options})
	}
	result := dp.applyNamed(name, call)
	if t := tensor.Of(result); t != nil && dtype != nil && result != data {
		t.DType = dp.tensors.DTypeOf(dtype)
	}
	return result
}

// castsToIndices reports whether the arguments of to() or type() name int64, which no module can be cast to.
func (dp *Dispatcher) castsToIndices(call py.Args) bool {
	return slices.ContainsFunc(call.Values(), func(argument py.Value) bool { return dp.tensors.DTypeOf(argument) == optable.Integer })
}

func isDevice(v py.Value) bool {
	symbol, ok := v.(*py.Symbol)
	return ok && symbol.Name == "device"
}
