package backwardtwice

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// sharing says how two losses that share a tensor are trained.
type sharing struct {
	// apart says that each has an optimizer of its own, as in a GAN, so that they cannot be added.
	apart bool
	// needless is the use of the tensor by a loss whose optimizer has none of the parameters behind it.
	needless *event.Operation
}

func sharingOf(pass *analysis.Pass, freed *event.GraphFreed, shared event.Hop) sharing {
	first, second := stepAfter(pass, freed.First), stepAfter(pass, freed.Second)
	if first == nil || second == nil || first.Optimizer == second.Optimizer {
		return sharing{}
	}
	node, firstUse := usedBy(pass, freed.First, shared.Producer)
	if node == nil {
		return sharing{apart: true}
	}
	behind := map[*event.Leaf]bool{}
	collectLeaves(node, behind, map[event.Node]bool{})
	trains := func(step *event.Step) bool {
		return slices.ContainsFunc(step.Parameters, func(p event.Gradient) bool { return behind[p.Leaf] })
	}
	switch {
	case !trains(first) && trains(second):
		return sharing{true, firstUse}
	case trains(first) && !trains(second):
		return sharing{true, shared.User}
	}
	return sharing{apart: true}
}

// stepAfter returns the next step that applies a gradient of the backward, or nil.
func stepAfter(pass *analysis.Pass, backward *event.Backward) *event.Step {
	reached := map[*event.Leaf]bool{}
	for _, gradient := range backward.Gradients {
		reached[gradient.Leaf] = true
	}
	for step := range event.Of[event.Step](pass.Log) {
		if step.Clock > backward.Clock && slices.ContainsFunc(step.Parameters, func(p event.Gradient) bool { return reached[p.Leaf] }) {
			return step
		}
	}
	return nil
}

// usedBy returns an operation's node in the graph of a backward, and the earliest operation there that uses its result.
func usedBy(pass *analysis.Pass, backward *event.Backward, producer *event.Operation) (node event.Node, use *event.Operation) {
	for finished := range event.Of[event.BackwardFinished](pass.Log) {
		if finished.Backward != backward {
			continue
		}
		for user := range finished.Nodes() {
			for input := range user.Next() {
				if input.Op() == producer && (use == nil || user.Op().Clock < use.Clock) {
					node, use = input.Node, user.Op()
				}
			}
		}
	}
	return node, use
}

func collectLeaves(node event.Node, leaves map[*event.Leaf]bool, seen map[event.Node]bool) {
	if seen[node] {
		return
	}
	seen[node], leaves[node.Accumulates()] = true, true
	for input := range node.Next() {
		collectLeaves(input.Node, leaves, seen)
	}
}

// callNaming returns the innermost of the calls to an operation that names the tensor, or nil.
func callNaming(use *event.Operation, tensor event.Tensor) *site.Site {
	bound, kept := tensor.Bound, tensor.Kept
	for at := use.Site; at != nil; at = at.Caller {
		isHolder := func(node syntax.Node) bool {
			return kept != nil && summary.Same(node, kept.Holder) || bound != nil && bound.At.Function == at.Function && summary.Same(node, bound.Holder)
		}
		if syntax.Contains(at.Node, isHolder) {
			return at
		}
	}
	return nil
}
