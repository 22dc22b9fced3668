package autograd

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// checkInputs logs the inputs of autograd.grad that get no gradient. Those that are merely unused pass where allowed holds.
func (task *GraphTask) checkInputs(inputs py.Value, allowed guard.Guard) {
	runs := task.Guards.And(task.Guard, task.Requires)
	var used map[*tensor.Tensor]guard.Guard
	for _, o := range task.tensors.Contents(inputs) {
		if !o.IsCertain || o.IsSelf || o.MayRequireGrad || task.logged >= task.Limits.Failures {
			continue
		}
		reached := guard.False
		switch {
		case o.MayBeSource():
			reached = guard.True
		case o.IsView:
			if used == nil {
				used = task.usedViews()
			}
			reached = used[o.Tensor]
		default:
			for _, l := range o.History {
				if v := task.visits[l.Node]; v != nil {
					reached = task.Guards.Or(reached, task.Guards.And(l.Guard, v.reached))
				}
			}
		}
		given := task.Guards.And(runs, o.Guard)
		task.logUnreached(o, task.Guards.Unless(given, o.RequiresGrad), true)
		task.logUnreached(o, task.Guards.Unless(task.Guards.And(given, o.RequiresGrad), task.Guards.Or(reached, allowed)), false)
	}
}

func (task *GraphTask) logUnreached(o tensor.Operand, g guard.Guard, needsNoGrad bool) {
	if !task.Guards.Possible(task.Guards.Proven(g)) {
		return
	}
	task.logged++
	task.LogFailure(g, &event.InputUnreached{
		Guard: g, BackwardFinished: task.Finished, Input: tensor.Describe(o.Via, o.Variable), Leaf: o.Leaf, IsView: o.IsView, NeedsNoGrad: needsNoGrad,
	})
}

// usedViews gives the condition under which the graph uses each tensor, itself or through a view. Views have no nodes to tell by.
func (task *GraphTask) usedViews() map[*tensor.Tensor]guard.Guard {
	used := map[*tensor.Tensor]guard.Guard{}
	for _, v := range task.order {
		for _, arrival := range v.Arrivals {
			for pending := []*tensor.Tensor{tensor.Of(arrival.edge.Via)}; len(pending) > 0; {
				t := pending[len(pending)-1]
				if pending = pending[:len(pending)-1]; t == nil || task.Guards.Implies(arrival.Guard, used[t]) {
					continue
				}
				used[t] = task.Guards.Or(used[t], arrival.Guard)
				for _, o := range t.Sources {
					if !slices.Contains(pending, o.Tensor) {
						pending = append(pending, o.Tensor)
					}
				}
			}
		}
	}
	return used
}

// checkReentry logs PyTorch's own reentrant checkpoint, which refuses a backward that computes only some gradients.
func (task *GraphTask) checkReentry(v *visit) {
	if f := v.Reentrant; task.restricted && f.Class.Module.IsModel {
		checkpoint := &event.Checkpoint{Operation: v.Operation, Outer: task.Backward, Enabled: f.Enabled}
		task.LogFailure(v.Executes, &event.CheckpointRefused{Guard: v.Executes, Checkpoint: checkpoint})
	}
}
