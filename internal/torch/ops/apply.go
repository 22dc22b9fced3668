package ops

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// application is one call of an operation from the table.
type application struct {
	*Dispatcher
	op *optable.Op
	// name is the one that the user would say.
	name   string
	call   py.Args
	inputs [][]tensor.Operand
}

// apply runs an operation of the table.
func (dp *Dispatcher) apply(forms []*optable.Op, call py.Args) py.Value {
	call = dp.respell(forms, call)
	if usual := forms[len(forms)-1]; onlyComputes(usual) && !fitsTable(forms, call) {
		return dp.unknownResult(usual, call)
	}
	return dp.applyFirst(forms, call)
}

// applyFirst runs the first form whose condition holds, on each path.
func (dp *Dispatcher) applyFirst(forms []*optable.Op, call py.Args) py.Value {
	op := forms[0]
	holds := dp.formHolds(op, call)
	if holds == guard.True || len(forms) == 1 {
		return dp.applyForm(op, call)
	}
	var yes, no py.Value
	dp.In.Branch(holds, func() { yes = dp.applyForm(op, call) }, func() { no = dp.applyFirst(forms[1:], call) })
	return dp.In.Narrow(dp.In.Either(holds, yes, no))
}

func argument(op *optable.Op, call py.Args, index int) py.Value {
	return call.Get(index, op.Params[index].Name)
}

func (dp *Dispatcher) formHolds(op *optable.Op, call py.Args) guard.Guard {
	if op.When.Is == optable.Always {
		return guard.True
	}
	given := argument(op, call, op.When.Param)
	if given == nil {
		return guard.False
	}
	return dp.In.Where(given, func(given py.Value) guard.Guard {
		switch op.When.Is {
		case optable.IsGiven:
			return guard.Of(given != py.None)
		case optable.IsNumber:
			symbol, unknown := given.(*py.Symbol)
			return guard.Of(!unknown || symbol.Path != "" || symbol.Class != nil && tensor.Of(symbol) == nil)
		case optable.IsTensor:
			return guard.Of(dp.tensors.KindOf(given) >= tensor.MayCarryGraph)
		case optable.IsOneOf:
			return dp.isOneOf(given, op.When.Words)
		case optable.HasRank4:
			return guard.Of(tensor.Of(given) != nil && tensor.Of(given).Rank == 4)
		case optable.IsTrue:
			return dp.certainTruth(given, guard.False)
		}
		return dp.Guards.Not(dp.certainTruth(given, guard.True))
	})
}

// isOneOf takes an unknown for none of the words, since the last form of an operation claims least.
func (dp *Dispatcher) isOneOf(given py.Value, words []string) guard.Guard {
	some := guard.False
	switch given.(type) {
	case string, *py.Option:
		for _, word := range words {
			some = dp.Guards.Or(some, dp.In.Compare("==", given, word))
		}
	}
	return some
}

// certainTruth takes an unknown flag for the usual value, rather than make an atom of it.
func (dp *Dispatcher) certainTruth(flag py.Value, usual guard.Guard) guard.Guard {
	if _, unknown := flag.(*py.Symbol); unknown {
		return usual
	}
	return dp.In.Truth(flag)
}

func shortName(op *optable.Op) string {
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	if strings.HasSuffix(name, "__") {
		return cmp.Or(operatorSpellings[name], name)
	}
	return name
}

func (dp *Dispatcher) applyForm(op *optable.Op, call py.Args) py.Value {
	if onlyComputes(op) && dp.hasStrayGraph(op, call) {
		return dp.unknownResult(op, call)
	}
	a := dp.applicationSlab.New()
	a.Dispatcher, a.op, a.name, a.call, a.inputs = dp, op, shortName(op), call, dp.inputSlab.Slice(len(op.Params))
	// A number can stand beside an operator, or as a later argument.
	isOperator := strings.HasSuffix(op.Name, "__")
	for i := range op.Params {
		switch param := &op.Params[i]; {
		case param.Kind == optable.Other:
		case op.Variadic && i == len(op.Params)-1:
			a.inputs[i] = dp.tensors.Contents(dp.In.Tuple(call.After(i).Positional...))
		case param.Kind == optable.TensorList, param.Flows && isSequence(argument(op, call, i)):
			a.inputs[i] = dp.tensors.Contents(argument(op, call, i))
		default:
			a.inputs[i] = dp.tensors.Operands(argument(op, call, i), i == 0 && !isOperator && (wantsTensor(op) || swapsTwoOfMore(op, call)))
		}
	}
	result := a.run()
	dp.facts.Apply(op, a.name, call, result)
	return result
}

func (a *application) run() py.Value {
	if a.op.Returns == optable.Plain {
		return a.plain()
	}
	if op := a.op; len(op.Results) > 0 && op.Mutates < 0 && op.Results[0].Alias != optable.Fresh {
		if result := a.alias(); result != nil {
			return result
		}
	}
	return a.compute()
}

// isSequence reports whether a value can be a list or a tuple. In a tensor's place, it must not make the graph seem lost.
func isSequence(v py.Value) bool {
	if choice, ok := v.(*py.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a py.Guarded) bool { return py.AsList(a.Value) != nil })
	}
	return py.AsList(v) != nil
}

// wantsTensor reports whether an operation shows its first argument to be a tensor.
// NumPy's arrays and Python's containers share many method names with tensors.
func wantsTensor(op *optable.Op) bool {
	method, isMethod := strings.CutPrefix(op.Name, "Tensor.")
	if !isMethod {
		return !slices.Contains([]string{"torch.tensor", "torch.as_tensor", "torch.from_numpy", "torch.asarray"}, op.Name)
	}
	return strings.HasSuffix(method, "_") || slices.Contains([]string{
		"clone", "unsqueeze", "permute", "contiguous", "expand", "expand_as", "masked_fill", "softmax", "sigmoid", "gather",
		"pow", "chunk", "view", "view_as", "norm", "clamp", "type_as", "new_zeros", "new_ones", "long", "bool", "t",
	}, method)
}

// swapsTwoOfMore tells a tensor's transpose from an array's, which must name every dimension.
func swapsTwoOfMore(op *optable.Op, call py.Args) bool {
	return op.Name == "Tensor.transpose" && len(call.Positional) == 3 && slices.ContainsFunc(call.Positional[1:], func(given py.Value) bool {
		dimension, known := given.(int64)
		return known && (dimension >= 2 || dimension < -2)
	})
}

// Resolve returns the function of a dotted name below torch, or nil.
func (dp *Dispatcher) Resolve(path string) py.Value {
	if strings.HasPrefix(path, "torch.channels_last") {
		dp.tensors.MixesLayouts = true
	}
	if method, unbound := strings.CutPrefix(path, "torch.Tensor."); unbound {
		return &eval.Native{Name: path, Run: func(in *eval.Interp, call py.Args) py.Value {
			return in.CallMethod(call.At(0), method, call.After(1))
		}}
	}
	if special := specialFunctions[path]; special != nil {
		return &eval.Native{Name: path, Run: func(_ *eval.Interp, call py.Args) py.Value { return special(dp, path, call) }}
	}
	if forms := optable.Lookup(path); forms != nil {
		return &eval.Native{Name: path, Run: func(_ *eval.Interp, call py.Args) py.Value { return dp.applyFunction(forms, call) }}
	}
	return nil
}

// specialFunctions have results that depend on their arguments in a way that the table cannot say.
var specialFunctions = map[string]func(dp *Dispatcher, name string, call py.Args) py.Value{
	"torch.einsum":            func(dp *Dispatcher, _ string, call py.Args) py.Value { return dp.einsum(call) },
	"torch.as_tensor":         (*Dispatcher).asTensor,
	"torch.meshgrid":          (*Dispatcher).viewEach,
	"torch.broadcast_tensors": (*Dispatcher).viewEach,
	"torch.atleast_1d":        (*Dispatcher).viewEach,
	"torch.atleast_2d":        (*Dispatcher).viewEach,
	"torch.atleast_3d":        (*Dispatcher).viewEach,
}

// applyFunction runs a function of the torch package.
func (dp *Dispatcher) applyFunction(forms []*optable.Op, call py.Args) py.Value {
	output := dp.apply(forms, call)
	dp.calls.NoteDraw(forms[0].Name, call, output)
	dp.modules.NoteFunction(forms[0].Name, call, output)
	return output
}

func (dp *Dispatcher) applyNamed(name string, call py.Args) py.Value {
	if forms := optable.Lookup(name); forms != nil {
		return dp.apply(forms, call)
	}
	return nil
}
