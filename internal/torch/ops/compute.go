package ops

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

func (a *application) compute() py.Value {
	n := a.tensors.NewNode(a.name, a.op.Node)
	requires := make([]guard.Guard, len(a.op.Params))
	some := guard.False
	if a.In.Possible(a.tensors.GradEnabled) && (!a.op.Untracked || a.op.WritesAside()) {
		for i := range a.op.Params {
			if a.op.Params[i].Flows {
				requires[i] = a.tensors.RequiresGrad(a.inputs[i])
				some = a.Guards.Or(some, requires[i])
				a.tensors.Connect(n, a.inputs[i], guard.True)
			}
		}
	}
	n.Live = a.In.Simplify(a.Guards.And(some, a.tensors.GradEnabled))
	if a.op.WritesAside() {
		a.mutate(a.inputs[a.op.Mutates], a.NewOperation(n.Name, ""), nil)
	}
	a.saveInputs(n, requires)
	if a.Log.WantsOperation(n.Name) && len(a.inputs) > 0 {
		a.Log.Add(&event.Applied{Operation: n.Operation, Input: a.tensors.Producers(a.inputs[0])})
	}

	results := make([]py.Value, 0, 4)
	if target := a.target(); target != nil {
		targets := a.tensors.Operands(target, false)
		if a.op.Mutates >= 0 && a.op.Params[a.op.Mutates].Kind == optable.TensorList {
			targets = a.inputs[a.op.Mutates]
		}
		a.tensors.TraceWrite(targets, slices.Concat(a.inputs[1:]...), n.Operation)
		if a.op.Untracked {
			a.mutate(targets, n.Operation, nil)
		} else {
			a.mutate(targets, n.Operation, n)
		}
		results = append(results, target)
	}
	for _, result := range a.op.Results[len(results):] {
		results = append(results, a.result(n, result))
	}
	for i := range a.op.Params {
		for _, index := range a.op.Params[i].SavesResults {
			if requires[i] != guard.False {
				a.tensors.Save(n, a.tensors.Operands(results[index], false), requires[i], true)
			}
		}
	}
	if a.OnOperation != nil && len(a.inputs) > 0 {
		a.OnOperation(n.Operation, a.inputs[0])
	}
	return a.pack(n, results)
}

// target returns the tensor that the call writes to, or nil.
func (a *application) target() py.Value {
	if a.op.Mutates >= 0 && len(a.op.Results) > 0 && !a.op.WritesAside() {
		return argument(a.op, a.call, a.op.Mutates)
	}
	if out := a.call.Named("out"); tensor.Of(out) != nil && a.op.Returns == optable.Single {
		return out
	}
	return nil
}

func (a *application) saveInputs(n *tensor.Node, requires []guard.Guard) {
	autocasting := a.In.Simplify(a.tensors.AutocastEnabled)
	for i := range a.op.Params {
		if requires[i] == guard.False {
			continue
		}
		param := &a.op.Params[i]
		if param.Frees {
			n.Frees = a.Guards.Or(n.Frees, requires[i])
		}
		for _, index := range param.Saves {
			for _, o := range a.inputs[index] {
				g := requires[i]
				if o.Permuted && !o.IsTransposed && slices.Contains(param.UnlessPermuted, index) {
					continue
				}
				if a.op.MayCopyUnderAutocast(o.Autocast) && o.DType != optable.Boolean && o.DType != optable.Integer {
					g = a.Guards.Unless(g, autocasting)
				}
				a.tensors.Save(n, []tensor.Operand{o}, g, false)
			}
		}
	}
}

func (a *application) result(n *tensor.Node, result optable.Result) py.Value {
	symbol, t := a.tensors.NewTensor(a.call.Positional...)
	all := make([]tensor.Operand, 0, 8)
	for _, operands := range a.inputs {
		all = append(all, operands...)
	}
	t.Inherit(all)
	t.Rank = a.rank()
	if t.IsSelf = result.Alias != optable.Fresh; !t.IsSelf {
		a.tensors.NoteAllocation(t, n.Operation)
	}
	t.Own().MayBeEmpty = n.Name == "nonzero" || n.Name == "masked_select"
	a.trace(symbol, n, result, all)
	switch {
	case result.DType != optable.Inherited:
		t.DType = result.DType
	case t.DType.IsIntegral() && slices.ContainsFunc(a.call.Values(), mayBeFraction):
		t.DType = optable.Inherited
	case a.op.Params != nil && a.op.Params[0].Frees && t.DType == optable.Inherited && n.Live != guard.False:
		t.DType = optable.Floating
	}
	// Only elementwise operations keep their input's strides.
	t.Permuted = t.Permuted && !a.op.Autocasts
	t.Autocast = t.Autocast || a.op.Autocasts && a.In.Possible(a.tensors.AutocastEnabled)
	if dtype := a.call.Named("dtype"); dtype != nil {
		t.DType = a.tensors.DTypeOf(dtype)
	}
	if dtype := a.call.Named("dtype"); dtype != nil && a.tensors.IsIntegral(dtype) {
		a.tensors.MarkCut(symbol, castToIntegers, all)
	} else if result.Differentiable && n.Live != guard.False {
		a.tensors.SetOrigin(t.Own(), n)
	}
	if wanted := a.call.Named("requires_grad"); wanted != nil {
		a.tensors.SetRequiresGrad(t.Own(), guard.True, a.In.Truth(wanted))
	}
	return symbol
}

// mayBeFraction reports whether an argument can be a number that turns a tensor of integers into one of floats.
func mayBeFraction(v py.Value) bool {
	switch v := v.(type) {
	case float64:
		return true
	case *py.Symbol:
		return v.Class == eval.Builtin("float")
	case *py.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return mayBeFraction(a.Value) })
	}
	return false
}

// pack returns the results as the operation does: alone, as a named tuple, or as a sequence.
func (a *application) pack(n *tensor.Node, results []py.Value) py.Value {
	switch a.op.Returns {
	case optable.Tuple:
		tuple := a.In.Tuple(results...)
		for _, result := range a.op.Results {
			tuple.Fields = append(tuple.Fields, result.Name)
		}
		return tuple
	case optable.Sequence:
		return a.sequence(func() py.Value { return a.result(n, a.op.Results[0]) })
	}
	return results[0]
}

// plain is an operation whose result is no tensor.
func (a *application) plain() py.Value {
	result := a.In.Derived(a.call.Positional...)
	switch a.name {
	case "numpy":
		if a.Flag(a.call.Named("force"), guard.False) == guard.False {
			a.engine.CheckConversion("", a.call.At(0))
		}
		fallthrough
	case "tolist":
		a.tensors.MarkCut(result, a.name, a.inputs[0])
	case "equal", "allclose":
	default:
		result.PerRank, result.Origin = false, nil // a size or a property
	}
	return result
}

// mutate is an in-place operation on the targets. The node is nil if none is recorded.
func (dp *Dispatcher) mutate(targets []tensor.Operand, op *event.Operation, n *tensor.Node) {
	write := &event.Write{Operation: op}
	dp.tensors.BumpVersion(targets, write)
	dp.In.CountUpdate()
	dp.optimizers.WriteGradients(targets, op)
	if n == nil {
		return
	}
	dp.tensors.CheckInPlace(targets, write, dp.tensors.GradEnabled)
	dp.tensors.CheckViewWrite(targets, write, n.Live)
	for _, o := range targets {
		// A refused write leaves the leaf as it was, so that one fault does not set off others.
		refused := guard.False
		if o.Leaf != nil {
			refused = dp.Guards.And(o.RequiresGrad, dp.tensors.IsLeaf(o.Variable))
		}
		g := dp.tensors.Scope(o.Variable, dp.Guards.Unless(o.Guard, refused))
		if n.Live == guard.False {
			continue
		}
		if !dp.In.Certain(dp.tensors.GradEnabled) {
			g = dp.Guards.And(g, dp.tensors.GradEnabled)
		}
		dp.tensors.RebaseHistory(o.Variable, g, n)
		o.RequiresGrad = dp.Guards.Or(o.RequiresGrad, dp.Guards.And(g, n.Live))
	}
}
