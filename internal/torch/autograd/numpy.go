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
	requires := en.surelyRequires(operands)
	if requires = en.Guards.And(requires, en.tensors.GradEnabled); requires != guard.False {
		conversion := &event.NumpyConversion{Moment: en.Now(), Requires: requires, Function: function, Tensor: tensor.Describe(operands[0].Via, operands[0].Variable)}
		en.LogFailure(en.Guards.And(conversion.Guard, requires), conversion)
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
