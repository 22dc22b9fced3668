package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/settings"
)

func init() {
	register(map[string]native{
		"_torch.step":      (*World).step,
		"_torch.zero_grad": (*World).zeroGrad,
		// optimize(parameters) is told of what an optimizer is given.
		"_torch.optimize": func(w *World, call args) value {
			for _, o := range w.leaves(call.At(0)) {
				o.leaf.Optimized = true
			}
			return eval.None
		},
	})
}

// leaves lists the tensors in a list of parameters, or of groups of them.
func (w *World) leaves(list value) []operand {
	var found []operand
	for _, o := range w.contents(list) {
		if o.leaf != nil {
			found = append(found, o)
		}
	}
	return found
}

// step(optimizer, parameters, fused) changes each parameter that has a gradient.
func (w *World) step(call args) value {
	w.steps++
	step := &event.Step{Moment: w.moment(), Optimizer: w.in.Plain(call.At(0))}
	write := &event.Write{Operation: w.operation("step", ""), Kind: event.ByOptimizer}
	// The fused kernels leave the version counter alone.
	bumps := w.guards.Not(w.flag(call.At(2), guard.False))
	for _, o := range w.leaves(call.At(1)) {
		step.Parameters = append(step.Parameters, event.Gradient{Leaf: o.leaf, Guard: o.guard})
		o.guard = w.guards.All(o.guard, o.hasGrad, bumps)
		w.bump([]operand{o}, write)
	}
	w.Log.Add(step)
	clear(w.gradients.latest[event.Cleared:event.Read])
	return eval.None
}

// zeroGrad(parameters, set_to_none, optimizer) clears gradients. Zeros, unlike None, still make a step change the parameter.
func (w *World) zeroGrad(call args) value {
	toNone := w.flag(call.At(1), guard.Of(!w.host.SurelyBelow("torch", settings.Version{Major: 2})))
	leaves := w.leaves(call.At(0))
	for _, o := range leaves {
		w.setGrad(o, w.guards.Unless(o.hasGrad, toNone))
	}
	w.useGradients(event.Cleared, leaves)
	if optimizer := call.At(2); optimizer != nil {
		w.Log.Add(&event.OptimizerCleared{Moment: w.moment(), Optimizer: w.in.Plain(optimizer)})
	}
	return eval.None
}
