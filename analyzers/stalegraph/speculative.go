package stalegraph

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// isSpeculative reports whether code that the run did not see is likely to detach or reset what is carried over.
func isSpeculative(pass *analysis.Pass, reuse *event.Reuse, producer *event.Operation, store *site.Store) bool {
	// What a list gathers, and a backward then starts from, is a loss and no state.
	if store != nil && store.Appended && !pass.IsModule && (producer.Inferred || producer.MayBeMethod) && site.Same(reuse.First.Site, reuse.Second.Site) &&
		store.At.Function == reuse.First.Site.Function {
		return false
	}
	switch {
	case producer.MayBeMethod, pass.IsModule && reuse.Splitter() != nil:
		return true // a library's model often detaches the state that it returns beside its output
	case pass.Assumes == "":
		return false
	case pass.IsModule && isInArgument(store), trainsOnlyItsInput(reuse.First):
		return true
	}
	isInferred := func(op *event.Operation) bool { return op != nil && op.Inferred }
	// The methods that a made-up object has from an unknown base may set its attributes anew.
	return producer.Inferred || pass.OnMadeUpObject && isAttribute(store) && slices.ContainsFunc(reuse.Operations(), isInferred)
}

func isAttribute(store *site.Store) (is bool) {
	if store != nil {
		_, is = store.Holder.(*syntax.Attribute)
	}
	return is
}

// isInArgument reports whether a store goes into a container that the method was given, which is up to the caller to renew.
func isInArgument(store *site.Store) bool {
	if store == nil || store.At.Function == nil || len(store.At.Function.Params) == 0 {
		return false
	}
	holder, isName := store.Holder.(*syntax.Name)
	return isName && store.At.Caller == nil && slices.ContainsFunc(store.At.Function.Params[1:], func(p syntax.Param) bool { return p.Name == holder.ID })
}

// trainsOnlyItsInput reports whether a backward serves an optimizer of free tensors, and none of a module's parameters, as in
// guided sampling or an attack. Whether the network is frozen for that is up to the caller.
func trainsOnlyItsInput(backward *event.Backward) (trains bool) {
	for _, gradient := range backward.Gradients {
		if leaf := gradient.Leaf; leaf.Optimized && leaf.Listed {
			return false
		}
		trains = trains || gradient.Leaf.Optimized
	}
	return trains && slices.ContainsFunc(backward.Gradients, func(g event.Gradient) bool { return g.Leaf.IsParameter && !g.Leaf.Optimized })
}
