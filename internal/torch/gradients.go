package torch

import (
	"math"

	"gradvet/internal/event"
	"gradvet/internal/python/eval"
)

// gradients tracks what the program does to .grad.
type gradients struct {
	// owners maps the memory of a gradient to its leaf.
	owners map[*storage]*variable
	// latest holds the last use of each kind, which a loop over parameters goes on filling.
	latest [event.Unscaled + 1]*event.GradientUse
	// scales holds the nodes by which a GradScaler has multiplied a loss.
	scales []event.Edge
}

func init() {
	register(map[string]native{
		// clip(parameters, limit)
		"_torch.clip": func(w *World, call args) value {
			// Without a limit, the call only measures the norm.
			if limit, _ := w.in.Plain(call.At(1)).(float64); !math.IsInf(limit, 1) {
				w.useGradients(event.Clipped, w.leaves(call.At(0)))
			}
			return eval.None
		},
		"_torch.unscale": func(w *World, call args) value {
			w.useGradients(event.Unscaled, w.leaves(call.At(0)))
			return eval.None
		},
		"_torch.scaled": func(w *World, call args) value {
			w.gradients.scales = append(w.gradients.scales, w.producers(w.contents(call.At(0)))...)
			return call.At(0)
		},
		"_torch.scaler_call": (*World).scalerCall,
	})
}

// scalerCall(scaler, method, optimizer).
func (w *World) scalerCall(call args) value {
	logged := func(optimizer value) {
		w.Log.Add(&event.ScalerCall{Moment: w.moment(), Scaler: call.At(0), Method: w.text(call.At(1)), Optimizer: optimizer})
	}
	if optimizer := call.At(2); optimizer != nil {
		w.in.Each(optimizer, logged)
	} else {
		logged(nil)
	}
	return eval.None
}

func (w *World) useGradients(action event.GradientAction, leaves []operand) {
	use, here := w.gradients.latest[action], w.in.Here()
	if use == nil || use.Clock < w.backwardAt || len(leaves) != 1 || here == nil || use.Site == nil || use.Site.Node != here.Node {
		use = &event.GradientUse{Moment: w.moment(), Action: action, Singly: !w.in.InLibrary()}
		w.gradients.latest[action] = use
		w.Log.Add(use)
	}
	for _, o := range leaves {
		use.Leaves = append(use.Leaves, event.Gradient{Leaf: o.leaf, Guard: w.guards.And(w.in.Path(), o.guard)})
	}
}

// readGradient is a read of the attribute grad.
func (w *World) readGradient(leaf operand) {
	w.useGradients(event.Read, []operand{leaf})
	if w.gradients.owners == nil {
		w.gradients.owners = map[*storage]*variable{}
	}
	w.gradients.owners[tensorOf(leaf.grad).own().storages[0].storage] = leaf.variable
}

// assignGradient is a write of the attribute grad.
func (w *World) assignGradient(object *eval.Symbol, assigned value) {
	action := event.Replaced
	if assigned == eval.None {
		action = event.Cleared
	}
	if leaves := w.leaves(object); len(leaves) > 0 {
		w.useGradients(action, leaves)
	} else {
		w.noteUnknownMethod("zero_grad")
	}
}

// writeGradients notices an in-place operation that overwrites a gradient.
func (w *World) writeGradients(targets []operand, op *event.Operation) {
	action := event.Replaced
	switch op.Name {
	case "zero_", "zeros_", "_foreach_zero_":
		action = event.Cleared
	case "fill_", "copy_", "mul_", "*=", "item assignment":
	default:
		return
	}
	for _, o := range targets {
		if o.via.Name == "grad" {
			w.noteUnknownMethod("zero_grad") // the gradient of something unknown
		}
		for _, s := range o.storages {
			if leaf := w.gradients.owners[s.storage]; leaf != nil {
				w.useGradients(action, []operand{{base: base{o.guard, leaf}}})
			}
		}
	}
}

// noteScaling is told of each finished backward.
func (w *World) noteScaling(task *walk) {
	if task.Within == nil {
		task.Scaled, w.gradients.scales = task.Ran(w.gradients.scales), nil
	}
}
