package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// UnknownTouched says that a loop set an attribute of something unknown, or called a method of it. It may be any object of the project.
type UnknownTouched struct {
	Guard guard.Guard
	Clock int
	Name  string
}

// Callback is a function of the project that was handed to code which may call it at any later time, unseen.
type Callback struct {
	Guard      guard.Guard
	Definition *site.Site
}

// GradientWatched is a hook, or a call of retain_grad, by which the program sees gradients that no leaf keeps.
type GradientWatched struct{ Clock int }

// OptimizerCleared is a call of an optimizer's own zero_grad.
type OptimizerCleared struct {
	Moment
	Optimizer any
}

// GradientAction is what is done to the gradients of leaves.
type GradientAction uint8

// The actions.
const (
	Cleared GradientAction = iota
	// Replaced gradients were given other values by hand.
	Replaced
	Read
	Clipped
	Unscaled
)

// GradientUse is an action on gradients between backwards and steps. The leaves' guards include the path.
type GradientUse struct {
	Moment
	Action GradientAction
	// Singly says that the leaves are taken one by one, not by a call for a module or an optimizer.
	Singly bool
	Leaves []Gradient
}

// ScalerCall is a call of a method of an enabled GradScaler.
type ScalerCall struct {
	Moment
	Method string
	// Scaler and Optimizer identify the objects; the latter is nil for a method that takes none.
	Scaler, Optimizer any
}

// Cut is an operation that took a tensor which requires grad, and gave a value without a graph.
type Cut struct {
	*Operation
	// NoGradAt is where grad mode was turned off, if that is the reason.
	NoGradAt *site.Site
	// Dropped holds the nodes of that graph, unless grad mode is the reason.
	Dropped []Edge
}

// CheckpointWithoutGrad is a reentrant checkpoint that uses a trainable leaf, although none of its inputs requires grad.
type CheckpointWithoutGrad struct {
	Guard      guard.Guard
	Checkpoint *Checkpoint
	Leaf       *Leaf
}

// NumpyConversion is a tensor being turned into an array while it requires grad and grad mode is on.
type NumpyConversion struct {
	Moment
	Requires guard.Guard
	Tensor   Tensor
	// Function is NumPy's function that converts its argument; it is empty for Tensor.numpy.
	Function string
}

// Shuffle is one pass over a shuffling DistributedSampler.
type Shuffle struct {
	Moment
	// Made is where the sampler is built, and identifies it in a Reach. EpochSet is where set_epoch was last called, if it was.
	Made, EpochSet *site.Site
	// Inputs decide the order: the data set, the seed and the epoch.
	Inputs [3][]Alternative
}

// BatchLoaded is a batch that a data loader gives.
type BatchLoaded struct {
	Clock int
	// Shuffles are the passes over a sampler that it may belong to.
	Shuffles []*Shuffle
}

// GroupAdded is a group of parameters that an optimizer takes.
type GroupAdded struct {
	Moment
	Optimizer any
	Leaves    []Gradient
	// HasOthers says that the group also has what is not known to be a leaf.
	HasOthers bool
	// Trains says that one of the leaves is known to exist, and may require grad.
	Trains bool
}

// ModuleGrown is a step of an optimizer that took parameters from a module, which has gained others since.
type ModuleGrown struct {
	Step   *Step
	Gained []Gradient
	Kept   []*Leaf
	// Lost is the condition under which it no longer has one that the optimizer took.
	Lost guard.Guard
}

// ParametersReplaced is a library's swap of a module's parameters, some of which an optimizer has, for new objects.
// The same leaves stand for those.
type ParametersReplaced struct {
	Moment
	Leaves []Gradient
}
