package autograd

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// dependOn(result, held) makes a result's backward check the inputs that a non-reentrant checkpoint holds.
func (en *Engine) dependOn(call py.Args) py.Value {
	held, ok := call.At(1).(*tensor.Node)
	if !ok {
		return nil
	}
	for _, o := range en.tensors.Operands(call.At(0), false) {
		for _, l := range o.History {
			if l.Clock > held.Clock && l.Frees != guard.False {
				en.In.Spend(len(held.Saved) / 8)
				l.Saved = append(l.Saved, held.Saved...)
			}
		}
	}
	return nil
}

// detachInput gives a checkpoint's recomputation a leaf in place of an input.
func (en *Engine) detachInput(call py.Args) py.Value {
	return en.In.Map(call.At(0), func(input py.Value) py.Value {
		if en.tensors.KindOf(input) < tensor.MayCarryGraph {
			return input
		}
		of := en.tensors.Operands(input, false)
		leaf := en.tensors.Detach(input)
		v := tensor.Of(leaf).Own()
		v.IsCheckpointInput = true
		en.tensors.SetRequiresGrad(v, guard.True, en.tensors.RequiresGrad(of))
		return leaf
	})
}

// noteNoInputRequiresGrad notices a reentrant checkpoint whose forward used a trainable leaf, and which gets no node.
func (en *Engine) noteNoInputRequiresGrad(class *py.Class, context py.Value, n *tensor.Node, requires guard.Guard) {
	leaf := en.tensors.NoGradLeaf
	if requires == guard.True || en.tensors.NoGradClock <= py.Born(context) || !en.readsAttribute(class.Method("backward"), en.Limits.HelperCalls, "backward") {
		return
	}
	g := en.Guards.Unless(en.Guards.All(n.Guard, en.tensors.GradEnabled, leaf.Guard), requires)
	checkpoint := &event.Checkpoint{Operation: n.Operation, Enabled: en.SiteOf(en.In.Attr(context, "enabled_at")), Custom: !class.Module.IsModel}
	en.LogFailure(g, &event.CheckpointWithoutGrad{Guard: g, Checkpoint: checkpoint, Leaf: leaf.Leaf})
}
