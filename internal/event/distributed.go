package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Wrapper is a DistributedDataParallel around a module.
type Wrapper struct {
	Moment
	// Framework names the library that wraps the module; it is empty if the project does.
	Framework string
	// Searches is the condition for find_unused_parameters, and Static for static_graph.
	Searches, Static guard.Guard
	// Configured is where a framework's options for the wrapper are given, if it is known.
	Configured *site.Site
	// Parameters are those whose gradients it averages.
	Parameters []Gradient
}

// Forward is a call of a wrapper.
type Forward struct {
	Moment
	Wrapper *Wrapper
	// Recording is the condition under which gradients were on.
	Recording guard.Guard
}

// Use is one way for a parameter to get a gradient within one backward.
type Use struct {
	// Operation reads the parameter.
	Operation *Operation
	// Checkpoint is set if the gradient comes from a reentrant recomputation.
	Checkpoint *Checkpoint
}

// ReadyTwice is a parameter that DDP marks ready twice in one backward.
type ReadyTwice struct {
	Guard    guard.Guard
	Leaf     *Leaf
	Backward *Backward
	// Forward is the wrapper's last call.
	Forward *Forward
	Use     Use
	// Other is the second use. It is nil if the first mark came from the search for unused parameters.
	Other *Use
}

// Checkpoint returns a reentrant checkpoint that takes part, or nil.
func (e *ReadyTwice) Checkpoint() *Checkpoint {
	if e.Use.Checkpoint == nil && e.Other != nil {
		return e.Other.Checkpoint
	}
	return e.Use.Checkpoint
}
