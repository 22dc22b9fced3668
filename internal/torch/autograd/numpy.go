package autograd

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// CheckConversion logs PyTorch's refusal to make an array of a tensor that requires grad. Function is empty for Tensor.numpy.
func (en *Engine) CheckConversion(function string, converted py.Value) {
	if function != "" {
		en.facts.CheckArray(function, converted)
	}
	if !en.In.Possible(en.tensors.GradEnabled) || en.In.Catches("RuntimeError") {
		return
	}
	operands := en.tensors.Contents(converted)
	attached := slices.DeleteFunc(slices.Clone(operands), func(o tensor.Operand) bool { return !en.tensors.IsAttached(o) })
	sure := en.Guards.And(en.surelyRequires(attached), en.tensors.GradEnabled)
	if sure != guard.False {
		conversion := &event.NumpyConversion{Moment: en.Now(), Requires: sure, Function: function, Tensor: tensor.Describe(attached[0].Via, attached[0].Variable)}
		en.LogFailure(en.Guards.And(conversion.Guard, sure), conversion)
	}
	if en.Guards.Implies(en.In.Paths, en.Guards.Proven(sure)) || en.ExpectsError() {
		return
	}
	for _, operand := range operands {
		if operand.RequiresGrad == guard.False {
			continue
		}
		conversion := event.NumpyConversion{Moment: en.Now(), Function: function, Tensor: tensor.Describe(operand.Via, operand.Variable)}
		conversion.Requires = en.Guards.And(en.Guards.Sometimes(operand.RequiresGrad, guard.Unproven), en.tensors.GradEnabled)
		en.eachSoleSource(operand.Variable, en.Guards.And(conversion.Guard, operand.Guard), 0, func(state variableState, g guard.Guard) {
			conversion.Guard = g
			en.converted[state] = conversion
		})
	}
}

// eachSoleSource visits a tensor, and those below it on the paths where each is the only one that its graph can come from.
func (en *Engine) eachSoleSource(v *tensor.Variable, g guard.Guard, depth int, visit func(variableState, guard.Guard)) {
	const deepest = 4
	if g == guard.False || len(v.History) == 0 {
		return
	}
	visit(variableState{v, v.History[len(v.History)-1].Node}, g)
	for _, link := range v.History {
		if depth == deepest || link.Assumed || link.Lost && v.Symbol.Operand == nil {
			continue
		}
		sources := map[*tensor.Variable]bool{}
		for _, edge := range link.Edges {
			if sources[edge.Variable] {
				continue
			}
			sources[edge.Variable] = true
			alone := en.Guards.And(g, en.Guards.Sometimes(link.Guard, guard.Unproven))
			for _, other := range link.Edges {
				if other.Variable != edge.Variable {
					alone = en.Guards.Unless(alone, en.Guards.Sometimes(other.Guard, guard.Unproven))
				}
			}
			en.eachSoleSource(edge.Variable, alone, depth+1, visit)
		}
	}
}

// variableState is a tensor between two in-place changes of its history.
type variableState struct {
	variable *tensor.Variable
	latest   *tensor.Node
}

// confirmConversions takes a backward as evidence that its loss required grad when it was converted.
func (task *GraphTask) confirmConversions(roots []tensor.Operand) {
	if len(task.converted) == 0 || len(roots) == 0 || task.Assumed || task.Guards.Mentions(task.Guard, guard.Unproven) {
		return
	}
	for _, root := range roots {
		task.eachSoleSource(root.Variable, task.Guards.And(task.Guard, root.Guard), 0, func(state variableState, g guard.Guard) {
			if conversion, found := task.converted[state]; found {
				conversion.Guard = task.Guards.And(conversion.Guard, g)
				task.LogFailure(task.Guards.And(conversion.Guard, conversion.Requires), &conversion)
			}
		})
	}
}

// surelyRequires discounts the modules that could not be followed, which may be frozen unless an optimizer has them,
// the calls that were only guessed to be modules, which may detach, and any one of several results, which may be a metric.
func (en *Engine) surelyRequires(operands []tensor.Operand) guard.Guard {
	start := &tensor.Node{}
	en.tensors.Connect(start, operands, guard.True)
	reached := en.ReachedFrom(start.Edges)
	requires, known := en.tensors.RequiresGrad(operands), guard.False
	unproven := en.Guards.Mentions(requires, guard.Unproven)
	for _, v := range reached {
		if v.Guessed {
			requires = en.Guards.Unless(requires, v.Executes)
		}
		for _, arrival := range v.Arrivals {
			if v.Assumed && arrival.edge.Variable.IsPart {
				requires = en.Guards.Unless(requires, arrival.Guard)
			}
		}
		if v.LeafVariable != nil && (!v.LeafVariable.Leaf.Summary || v.LeafVariable.Leaf.Optimized) {
			known = en.Guards.Or(known, v.Executes)
		}
	}
	if unproven {
		return en.Guards.And(requires, known)
	}
	return requires
}
