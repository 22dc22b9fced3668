package autograd

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/tensor"
)

// inferGraphs takes a backward as evidence about a loss that came from code which could not be followed.
// PyTorch raises unless the loss has a graph, and the backward has freed that graph, whatever it is.
func (task *GraphTask) inferGraphs(roots []tensor.Operand) {
	if task.Complete && task.Guards.Proven(task.Requires) == task.Requires || task.Assumed || task.IsGrad {
		return
	}
	for _, root := range roots {
		g := task.Guards.Unless(task.Guards.And(task.Guard, root.Guard), task.Retains)
		chain := task.soleSources(root.Variable)
		if !slices.ContainsFunc(chain, isComputed) {
			continue
		}
		for _, v := range chain {
			task.inferGraph(v, task.Guards.And(g, task.Guards.Sometimes(v.RequiresGrad, guard.Unproven)))
		}
	}
}

// soleSources lists a tensor, and those below it for as long as each is the only one that its graph can come from.
func (task *GraphTask) soleSources(v *tensor.Variable) []*tensor.Variable {
	const longest = 4
	chain := []*tensor.Variable{v}
	for len(chain) < longest && len(v.History) == 1 {
		n := v.History[0].Node
		if n.Assumed || n.Lost && v.Symbol.Operand == nil || len(n.Edges) == 0 || n.Frees != guard.False && len(chain) > 1 {
			break
		}
		v = n.Edges[0].Variable
		if v.Leaf != nil || slices.ContainsFunc(n.Edges, func(e tensor.Edge) bool { return e.Variable != v }) {
			break
		}
		chain = append(chain, v)
	}
	return chain
}

// isComputed tells a result from an unknown attribute or argument, which unseen code may renew, and from an object with a backward of its own.
func isComputed(v *tensor.Variable) bool {
	s := v.Symbol
	for s.Parent != nil {
		s = s.Parent
	}
	return tensor.Of(v.Symbol) != nil && tensor.Of(v.Symbol).Made != nil || s.Called && !s.Foreign
}

func (task *GraphTask) inferGraph(v *tensor.Variable, g guard.Guard) {
	if v.Leaf != nil || g == guard.False || slices.ContainsFunc(v.History, func(l tensor.Link) bool { return l.Inferred }) {
		return
	}
	n := &tensor.Node{Operation: &event.Operation{Moment: task.Moment, Name: "forward", Inferred: true}, Live: g, Frees: guard.True, Lost: true}
	n.Runs = []tensor.NodeRun{{Backward: task.Backward, Ran: g, Freed: g}}
	// It lies where the tensor was made: after its producers, and before its users.
	for i, l := range v.History {
		if i == 0 || l.Clock > n.Clock {
			n.Clock, n.Loss = l.Clock, l.Loss
			if l.Site != nil {
				n.Site, n.Pass = l.Site, l.Pass
			}
		}
	}
	v.History = append(slices.Clip(v.History), tensor.Link{Guard: g, Node: n})
	v.RequiresGrad = task.Guards.Or(v.RequiresGrad, g)
}
