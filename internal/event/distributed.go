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
	// FindsUnused is the condition for find_unused_parameters, and Static for static_graph.
	FindsUnused, Static guard.Guard
	// IsManual says that the framework prepares the reducer for each of the project's own backwards, not for each forward.
	IsManual bool
	// Configured is where a framework's options for the wrapper are given, if it is known.
	Configured *site.Site
	// Parameters are those whose gradients it averages.
	Parameters []Gradient
}

// Forward is a call of a wrapper.
type Forward struct {
	Moment
	Wrapper *Wrapper
	// GradEnabled is the condition under which grad mode was on.
	GradEnabled guard.Guard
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

// ForwardBegins is the start of a call of a wrapper in grad mode, at which its reducer must have finished.
// The guard includes the grad mode.
type ForwardBegins struct {
	Moment
	Wrapper *Wrapper
	// Expected says that the program expects an exception here, as a test may.
	Expected bool
}

// Reduction is what a wrapper's reducer has seen of a finished backward.
type Reduction struct {
	*BackwardFinished
	Wrapper *Wrapper
	// Fired is the condition under which one of the wrapper's parameters got a gradient.
	Fired guard.Guard
	// Static is the condition for static_graph at this moment.
	Static guard.Guard
	// Prepared lists the forwards that the reducer waits for; at most one on each path.
	Prepared []Prepared
	// Ready holds, for each leaf, the condition for each gradient that it got, recomputations included.
	Ready map[*Leaf][]guard.Guard
	// ReadAt holds, for each of the wrapper's leaves, the clock's reading when an operation last used it in grad mode.
	ReadAt map[*Leaf]int
	// Exposed holds the leaves that a look-up by an unknown name, key or index may have given.
	// It is filled only for a graph that is not complete.
	Exposed map[*Leaf]bool
	// Spelt holds, for each leaf, how many of the last parts of its name no loop can pick:
	// attributes that the project reaches only by spelling them.
	Spelt map[*Leaf]int
	// Expected says that the program expects an exception here, as a test may.
	Expected bool
}

// Prepared is a forward that has prepared the reducer for a backward, where the guard holds.
type Prepared struct {
	Guard   guard.Guard
	Forward *Forward
	// Began is the clock's reading at its start.
	Began  int
	Output []Edge
}
