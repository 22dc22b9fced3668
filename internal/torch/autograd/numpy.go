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
	operands := slices.DeleteFunc(en.tensors.Contents(converted), func(o tensor.Operand) bool { return !en.tensors.IsAttached(o) })
	if len(operands) == 0 {
		return
	}
	requires := en.Guards.And(en.surelyRequires(operands), en.tensors.GradEnabled)
	conversion := event.NumpyConversion{Moment: en.Now(), Requires: requires, Function: function, Tensor: tensor.Describe(operands[0].Via, operands[0].Variable)}
	en.LogFailure(en.Guards.And(conversion.Guard, requires), &conversion)
	if en.Guards.Implies(conversion.Guard, en.Guards.Proven(requires)) || en.ExpectsError() {
		return
	}
	for _, operand := range operands {
		requires := en.Guards.And(en.Guards.Sometimes(operand.Variable.RequiresGrad, guard.Unproven), en.tensors.GradEnabled)
		en.eachSoleSource(operand.Variable, en.Guards.And(conversion.Guard, operand.Guard), 0, func(state variableState, g guard.Guard) {
			doubtful := conversion
			doubtful.Guard, doubtful.Requires = g, requires
			en.converted[state] = doubtful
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
// and the calls that were only guessed to be modules, which may detach.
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
		if v.LeafVariable != nil && (!v.LeafVariable.Leaf.Summary || v.LeafVariable.Leaf.Optimized) {
			known = en.Guards.Or(known, v.Executes)
		}
	}
	if unproven {
		return en.Guards.And(requires, known)
	}
	return requires
}
