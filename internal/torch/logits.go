package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
)

// builtInActivations maps the losses that take raw scores to the activation that they apply themselves.
var builtInActivations = map[string]string{"cross_entropy": "softmax", "binary_cross_entropy_with_logits": "sigmoid"}

// checkLogits follows the input of such a loss back through copies and selections.
func (a *application) checkLogits(loss *node) {
	if loss.Node != "NllLossBackward0" && loss.Node != "BinaryCrossEntropyWithLogitsBackward0" {
		return
	}
	activation := builtInActivations[loss.Name]
	budget := 32
	var follow func(g guard.Guard, n *node)
	follow = func(g guard.Guard, n *node) {
		budget--
		switch {
		case budget < 0 || n.Layer != nil && n.Layer.Class == "Unmodelled":
		case n.Name == activation:
			a.fail(g, &event.SquashedTwice{Guard: g, Activation: n.Operation, Loss: loss.Operation})
		case n.Name == "copy" || n.Name == "indexing" || n.Name == "stack":
			for _, e := range n.edges {
				follow(a.guards.And(g, e.guard), e.node)
			}
		}
	}
	for _, l := range a.producers(a.inputs[0]) {
		if activation != "" {
			follow(a.guards.And(loss.Guard, l.guard), l.node)
		}
	}
}
