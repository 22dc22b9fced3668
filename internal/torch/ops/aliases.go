package ops

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// alias handles operations that compute nothing. It returns nil if this one does.
func (a *application) alias() py.Value {
	result, first, source := a.op.Results[0], a.inputs[0], argument(a.op, a.call, 0)
	// With grad mode off, only the tensor itself still has its graph.
	if result.Alias == optable.Same || slices.Contains(returnsSelf, a.name) && !a.In.Possible(a.tensors.GradEnabled) && a.staysInPlace() {
		return source
	}
	if a.op.Params[0].Frees || a.op.Variadic && len(a.op.Params) == 1 {
		return nil
	}
	shares := result.Alias == optable.View || a.staysInPlace()
	one := func() py.Value {
		var symbol *py.Symbol
		var t *tensor.Tensor
		switch {
		case shares && !result.Differentiable:
			return a.tensors.Detach(source)
		case shares:
			symbol, t = a.tensors.View(first, source)
			t.Permuted = t.Permuted || !slices.Contains(keepsLayout, a.name)
			t.IsTransposed = a.name == "T" || a.name == "t"
			if slices.Contains(multiOutputNodes, a.op.Node) {
				a.tensors.RestrictAsOneOfSeveral(symbol, a.name, a.op.Node)
			}
		case result.Differentiable:
			symbol, t = a.tensors.DifferentiableCopy(first, source)
			t.Permuted = t.Permuted && !slices.Contains(keepsLayout, a.name)
		default:
			symbol, t = a.tensors.NewTensor(source)
			a.tensors.MarkCut(symbol, a.name, first)
		}
		t.Rank = a.rank()
		a.noteConversion(symbol, t, a.name, first)
		if result.DType != optable.Inherited || a.name == "type_as" {
			t.DType, t.Autocast = result.DType, t.Autocast && result.DType == optable.Inherited
		}
		return symbol
	}
	if a.op.Returns == optable.Single {
		return one()
	}
	return a.sequence(one)
}

// multiOutputNodes make several views at once. Those of tensor_split and its kin each have a node of their own.
var multiOutputNodes = []string{"SplitBackward0", "SplitWithSizesBackward0", "UnbindBackward0"}

// returnsSelf lists the operations that give their input itself when they have nothing to do.
var returnsSelf = []string{"contiguous", "float", "long", "bool"}

// keepsLayout lists the views and copies whose result is contiguous if their input is.
var keepsLayout = []string{"view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "contiguous", "squeeze", "unsqueeze"}

// staysInPlace reports whether an operation that may copy is known not to.
func (a *application) staysInPlace() bool {
	exactType := map[string]optable.DType{"float": optable.Floating, "long": optable.Integer, "bool": optable.Boolean}[a.name]
	return len(a.inputs[0]) > 0 && !slices.ContainsFunc(a.inputs[0], func(o tensor.Operand) bool {
		if slices.Contains(keepsLayout, a.name) {
			return o.Permuted || a.tensors.MixesLayouts
		}
		return exactType == optable.Inherited || o.DType != exactType || o.Autocast || a.tensors.MixesTypes
	})
}

// sequence builds the result of split, chunk and their kin.
func (a *application) sequence(one func() py.Value) py.Value {
	count := int64(2)
	chunks, counted := a.In.Plain(a.call.Get(1, "chunks")).(int64)
	if counted = counted && a.name == "chunk" && chunks <= 16; counted {
		count = chunks
	}
	list := a.In.Tuple()
	for range count {
		list.Add(guard.True, one())
	}
	list.Sampled, list.More = !counted, one
	return list
}

// viewEach runs an operation that gives one view for each of its tensors, with the graph of that tensor alone.
func (dp *Dispatcher) viewEach(name string, call py.Args) py.Value {
	given := dp.In.Tuple(call.Positional...)
	if list := py.AsList(call.At(0)); list != nil {
		given = list
	}
	if call.Open || given.Sampled || len(given.Values()) < 2 {
		return dp.applyNamed(name, call)
	}
	views := dp.In.Tuple()
	for _, item := range dp.In.Live(given) {
		view, t := dp.tensors.View(dp.tensors.Operands(item.Value, true), item.Value)
		t.Permuted = true
		views.Add(item.Guard, view)
	}
	return views
}

// noteConversion notices the conversions that return their input as it is, on a CPU in single precision.
func (dp *Dispatcher) noteConversion(result *py.Symbol, t *tensor.Tensor, name string, of []tensor.Operand) {
	t.IsSelf = name == "cpu" || name == "float" || name == "contiguous" || name == "flatten" && tensor.RankOf(of) <= 1
	if name == "cpu" && !dp.tensors.UsesDevice {
		tensor.ShareStateDictEntry(result, of)
	}
}
