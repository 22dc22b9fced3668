package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/torch/optable"
)

// application is one call of an operation from the table.
type application struct {
	*World
	op     *optable.Op
	call   args
	inputs [][]operand
}

// apply runs the first form of an operation whose condition holds, on each path.
func (w *World) apply(forms []*optable.Op, call args) value {
	op := forms[0]
	holds := w.formHolds(op, call)
	if holds == guard.True || len(forms) == 1 {
		return w.applyForm(op, call)
	}
	var yes, no value
	w.in.Branch(holds, func() { yes = w.applyForm(op, call) }, func() { no = w.apply(forms[1:], call) })
	return w.in.Narrow(w.in.Either(holds, yes, no))
}

func argument(op *optable.Op, call args, index int) value {
	return call.Get(index, op.Params[index].Name)
}

func (w *World) formHolds(op *optable.Op, call args) guard.Guard {
	if op.When.Is == optable.Always {
		return guard.True
	}
	given := argument(op, call, op.When.Param)
	if given == nil {
		return guard.False
	}
	return w.in.Where(given, func(given value) guard.Guard {
		switch op.When.Is {
		case optable.IsGiven:
			return guard.Of(given != eval.None)
		case optable.IsNumber:
			symbol, unknown := given.(*eval.Symbol)
			return guard.Of(!unknown || symbol.Path != "" || symbol.Class != nil && tensorOf(symbol) == nil)
		case optable.IsTensor:
			return guard.Of(w.tensorness(given) >= mayCarryGraph)
		case optable.IsTrue:
			return w.certainTruth(given, guard.False)
		}
		return w.guards.Not(w.certainTruth(given, guard.True))
	})
}

// certainTruth takes an unknown flag for the usual value, rather than make an atom of it.
func (w *World) certainTruth(flag value, usual guard.Guard) guard.Guard {
	if _, unknown := flag.(*eval.Symbol); unknown {
		return usual
	}
	return w.in.Truth(flag)
}

func shortName(op *optable.Op) string {
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	if spelled, ok := operatorSpellings[name]; ok {
		return spelled
	}
	return name
}

func (w *World) applyForm(op *optable.Op, call args) value {
	a := application{World: w, op: op, call: call, inputs: w.slabs.inputs.Slice(len(op.Params))}
	// A number can stand beside an operator, or as a later argument.
	isOperator := strings.HasSuffix(op.Name, "__")
	for i, param := range op.Params {
		switch {
		case param.Kind == optable.Other:
		case op.Variadic && i == len(op.Params)-1:
			a.inputs[i] = w.contents(w.in.Tuple(call.After(i).Positional...))
		case param.Kind == optable.TensorList, param.Flows && isSequence(argument(op, call, i)):
			a.inputs[i] = w.contents(argument(op, call, i))
		default:
			a.inputs[i] = w.operands(argument(op, call, i), i == 0 && !isOperator && wantsTensor(op))
		}
	}
	if op.Returns == optable.Plain {
		return a.plain()
	}
	if len(op.Results) > 0 && op.Mutates < 0 && op.Results[0].Alias != optable.Fresh {
		if result := a.alias(); result != nil {
			return result
		}
	}
	return a.compute()
}

// isSequence reports whether a value can be a list or a tuple. In a tensor's place, it must not make the graph seem lost.
func isSequence(v value) bool {
	if choice, ok := v.(*eval.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a eval.Guarded) bool { return eval.AsList(a.Value) != nil })
	}
	return eval.AsList(v) != nil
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

// alias handles operations that compute nothing. It returns nil if this one does.
func (a *application) alias() value {
	result, first, source := a.op.Results[0], a.inputs[0], argument(a.op, a.call, 0)
	// Without recording, only the tensor itself still has its graph.
	if result.Alias == optable.Same || slices.Contains(returnsSelf, shortName(a.op)) && !a.in.Possible(a.recording) && a.staysInPlace() {
		return source
	}
	if a.op.Params[0].Frees || a.op.Variadic && len(a.op.Params) == 1 {
		return nil
	}
	shares := result.Alias == optable.View || a.staysInPlace()
	one := func() value {
		var symbol *eval.Symbol
		var t *tensor
		switch {
		case shares && !result.Differentiable:
			return a.detached(source)
		case shares:
			symbol, t = a.view(first, source)
			t.permuted = t.permuted || !slices.Contains(keepsLayout, shortName(a.op))
			t.isMatrix = shortName(a.op) == "T" || shortName(a.op) == "t"
		case result.Differentiable:
			symbol, t = a.passOn(first, source)
			t.permuted = t.permuted && !slices.Contains(keepsLayout, shortName(a.op))
		default:
			symbol, t = a.newTensor(source)
			a.markCut(symbol, shortName(a.op), first)
		}
		a.noteConversion(symbol, t, shortName(a.op), first)
		if result.DType != optable.Inherited {
			t.dtype, t.reduced = result.DType, false
		}
		return symbol
	}
	if a.op.Returns == optable.Single {
		return one()
	}
	return a.sequence(one)
}

// returnsSelf lists the operations that give their input itself when they have nothing to do.
var returnsSelf = []string{"contiguous", "float", "long", "bool"}

// keepsLayout lists the views and copies whose result is contiguous if their input is.
var keepsLayout = []string{"view", "view_as", "reshape", "reshape_as", "flatten", "unflatten", "contiguous", "squeeze", "unsqueeze"}

// staysInPlace reports whether an operation that may copy is known not to.
func (a *application) staysInPlace() bool {
	name := shortName(a.op)
	exactType := map[string]optable.DType{"float": optable.Floating, "long": optable.Integer, "bool": optable.Boolean}[name]
	return len(a.inputs[0]) > 0 && !slices.ContainsFunc(a.inputs[0], func(o operand) bool {
		if slices.Contains(keepsLayout, name) {
			return o.permuted || a.cluster.mixesLayouts
		}
		return exactType == optable.Inherited || o.dtype != exactType || o.reduced || a.cluster.mixesTypes
	})
}

// sequence builds the result of split, chunk and their kin.
func (a *application) sequence(one func() value) value {
	count := int64(2)
	chunks, counted := a.in.Plain(a.call.Get(1, "chunks")).(int64)
	if counted = counted && shortName(a.op) == "chunk" && chunks <= 16; counted {
		count = chunks
	}
	list := a.in.Tuple()
	for range count {
		list.Add(guard.True, one())
	}
	list.Sampled, list.More = !counted, one
	return list
}

func (a *application) compute() value {
	n := &node{Operation: a.operation(shortName(a.op), a.op.Node)}
	requires := make([]guard.Guard, len(a.op.Params))
	some := guard.False
	if a.in.Possible(a.recording) && !a.op.Untracked {
		for i, param := range a.op.Params {
			if param.Flows {
				requires[i] = a.requires(a.inputs[i])
				some = a.guards.Or(some, requires[i])
				a.connect(n, a.inputs[i], guard.True)
			}
		}
	}
	n.live = a.in.Simplify(a.guards.And(some, a.recording))
	a.saveInputs(n, requires)
	if a.Log.WantsOperation(n.Name) && len(a.inputs) > 0 {
		a.Log.Add(&event.Applied{Operation: n.Operation, Input: a.producers(a.inputs[0])})
	}

	var results []value
	if target := a.target(); target != nil {
		targets := a.operands(target, false)
		if a.op.Mutates >= 0 && a.op.Params[a.op.Mutates].Kind == optable.TensorList {
			targets = a.inputs[a.op.Mutates]
		}
		a.traceWrite(targets, slices.Concat(a.inputs[1:]...), n.Operation)
		if a.op.Untracked {
			a.mutate(targets, n.Operation, nil)
		} else {
			a.mutate(targets, n.Operation, n)
		}
		results = []value{target}
	}
	for _, result := range a.op.Results[len(results):] {
		results = append(results, a.result(n, result))
	}
	for i, param := range a.op.Params {
		for _, index := range param.SavesResults {
			if requires[i] != guard.False {
				a.save(n, a.operands(results[index], false), requires[i], true)
			}
		}
	}
	if a.onOperation != nil && len(a.inputs) > 0 {
		a.onOperation(n.Operation, a.inputs[0])
	}
	return a.shape(n, results)
}

// target returns the tensor that the call writes to, or nil.
func (a *application) target() value {
	if a.op.Mutates >= 0 && len(a.op.Results) > 0 {
		return argument(a.op, a.call, a.op.Mutates)
	}
	if out := a.call.Named("out"); tensorOf(out) != nil && a.op.Returns == optable.Single {
		return out
	}
	return nil
}

func (a *application) saveInputs(n *node, requires []guard.Guard) {
	autocasting := a.in.Simplify(a.autocasting)
	for i, param := range a.op.Params {
		if requires[i] == guard.False {
			continue
		}
		if param.Frees {
			n.frees = a.guards.Or(n.frees, requires[i])
		}
		for _, index := range param.Saves {
			for _, o := range a.inputs[index] {
				g := requires[i]
				if o.permuted && !o.isMatrix && slices.Contains(param.UnlessPermuted, index) {
					continue
				}
				// Autocast saves a converted copy of whatever has the wrong precision.
				if o.reduced != a.op.Autocasts && o.dtype != optable.Boolean && o.dtype != optable.Integer {
					g = a.guards.Unless(g, autocasting)
				}
				a.save(n, []operand{o}, g, false)
			}
		}
	}
}

func (a *application) result(n *node, result optable.Result) value {
	symbol, t := a.newTensor(a.call.Positional...)
	all := make([]operand, 0, 8)
	for _, operands := range a.inputs {
		all = append(all, operands...)
	}
	t.inherit(all)
	a.trace(symbol, n, result, all)
	if result.DType != optable.Inherited {
		t.dtype = result.DType
	} else if a.op.Params != nil && a.op.Params[0].Frees && t.dtype == optable.Inherited && n.live != guard.False {
		t.dtype = optable.Floating
	}
	// Only elementwise operations keep their input's strides.
	t.permuted = t.permuted && !a.op.Autocasts
	t.reduced = t.reduced || a.op.Autocasts && a.in.Possible(a.autocasting)
	if dtype := a.call.Named("dtype"); dtype != nil {
		t.dtype = a.dtypeOf(dtype)
	}
	if result.Differentiable && n.live != guard.False {
		t.own().requires, t.own().history = n.live, []link{{guard.True, n}}
	}
	if wanted := a.call.Named("requires_grad"); wanted != nil {
		a.setRequires(t.own(), guard.True, a.in.Truth(wanted))
	}
	return symbol
}

func (a *application) shape(n *node, results []value) value {
	switch a.op.Returns {
	case optable.Tuple:
		tuple := a.in.Tuple(results...)
		for _, result := range a.op.Results {
			tuple.Fields = append(tuple.Fields, result.Name)
		}
		return tuple
	case optable.Sequence:
		return a.sequence(func() value { return a.result(n, a.op.Results[0]) })
	}
	return results[0]
}

// dtypeOf tells the family of a dtype argument. Floating means float32, and Integer int64.
func (w *World) dtypeOf(dtype value) optable.DType {
	switch dtypeName(w.in.Plain(dtype)) {
	case "float", "float32", "FloatTensor":
		return optable.Floating
	case "long", "int64", "LongTensor":
		return optable.Integer
	case "bool", "BoolTensor":
		return optable.Boolean
	}
	return optable.Inherited
}

func dtypeName(dtype value) string {
	switch dtype := dtype.(type) {
	case *eval.Symbol:
		if strings.HasPrefix(dtype.Path, "torch.") {
			return dtype.Name
		}
	case *eval.Class:
		return dtype.Name
	}
	return ""
}
