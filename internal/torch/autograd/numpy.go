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
		doubtful := conversion
		doubtful.Guard = en.Guards.And(conversion.Guard, operand.Guard)
		doubtful.Requires = en.Guards.And(en.Guards.Sometimes(operand.Variable.RequiresGrad, guard.Unproven), en.tensors.GradEnabled)
		for _, v := range soleSources(operand.Variable) {
			if len(v.History) > 0 {
				en.converted[stateOf(v)] = doubtful
			}
		}
	}
}

// variableState is a tensor between two in-place changes of its history.
type variableState struct {
	variable *tensor.Variable
	latest   *tensor.Node
}

func stateOf(v *tensor.Variable) variableState {
	if len(v.History) == 0 {
		return variableState{variable: v}
	}
	return variableState{v, v.History[len(v.History)-1].Node}
}

// confirmConversions takes a backward as evidence that its loss required grad when it was converted.
func (task *GraphTask) confirmConversions(roots []tensor.Operand) {
	if len(task.converted) == 0 || len(roots) == 0 || task.Assumed || task.Guards.Mentions(task.Guard, guard.Unproven) {
		return
	}
	for _, root := range roots {
		for _, v := range soleSources(root.Variable) {
			if conversion, found := task.converted[stateOf(v)]; found {
				conversion.Guard = task.Guards.All(conversion.Guard, task.Guard, root.Guard)
				task.LogFailure(task.Guards.And(conversion.Guard, conversion.Requires), &conversion)
			}
		}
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
