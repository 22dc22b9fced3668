package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Unfollowed is a call into code that could not be followed, which may do what a rule finds missing.
type Unfollowed struct {
	Moment
	// Method is the name that was called. It is empty if the code was handed a model, an optimizer or their like, and may do anything.
	Method string
	// Lasting says that the code was installed as a hook, and may run at any later time.
	Lasting bool
}

// UnknownTouched says that a loop set an attribute of something unknown, or called a method of it. It may be any object of the project.
type UnknownTouched struct {
	Clock int
	Name  string
}

// Callback is a function of the project that was handed to code which may call it at any later time, unseen.
type Callback struct{ Definition *site.Site }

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

// Shuffle is one pass over a shuffling DistributedSampler.
type Shuffle struct {
	Moment
	// Made is where the sampler is built, and EpochSet where set_epoch was last called, if it was.
	Made, EpochSet *site.Site
	// Trains is a backward that runs between two of the pass's batches, or on a loss made from one; or nil.
	Trains *Backward
}

// SameOrder is a pass over a sampler with the seed and the epoch of the previous one.
type SameOrder struct {
	Guard         guard.Guard
	First, Second *Shuffle
}

// SnapshotUsed is the loading or saving of a state_dict that still shares memory with its module.
type SnapshotUsed struct {
	Moment
	Taken Moment
	// Leaves are the parameters whose memory it shares.
	Leaves []Gradient
	// Saves says that it goes to a file; Restores that it is loaded into the module that it shows.
	Saves, Restores bool
}

// TrainedInEval is a layer that a forward once ran in training mode, and runs in the mode that an evaluation has left.
type TrainedInEval struct {
	Moment
	Layer string
	// Switched is the call of eval; Evaluated is the layer's run for the evaluation.
	Switched, Evaluated Moment
	// Backward is the one that runs through the layer.
	Backward *Backward
}

// Unregistered is an attribute of a module that holds parameters which the module does not list.
type Unregistered struct {
	Guard  guard.Guard
	Store  *site.Store
	Leaves []*Leaf
	// Container is "list", "tuple" or "dict"; it is empty if the attribute is a tensor computed from a parameter.
	Container string
	// OnlyModules says that the container has nothing else.
	OnlyModules bool
	// Keys are those of a dict. One that is not a known string is empty.
	Keys []string
	// Registered are the parameters that the module does list.
	Registered []*Leaf
}

// SquashedTwice is a loss that applies an activation to what is already the output of that activation.
type SquashedTwice struct {
	Guard            guard.Guard
	Activation, Loss *Operation
}

// Cut is an operation that took a tensor which requires grad, and gave a value without a graph.
type Cut struct {
	*Operation
	// Unrecorded is where recording was turned off, if that is the reason.
	Unrecorded *site.Site
}

// StarvedCheckpoint is a reentrant checkpoint that uses a trainable leaf, although none of its inputs requires grad.
type StarvedCheckpoint struct {
	Guard      guard.Guard
	Checkpoint *Checkpoint
	Leaf       *Leaf
}

// GraphKept is a holder that has taken a tensor with a graph in two passes of a loop, and still has the first.
type GraphKept struct {
	Guard         guard.Guard
	Store         *site.Store
	First, Second Moment
	// Summed says that the tensors are added up, rather than collected.
	Summed bool
	// IsTensor says that what is stored is a tensor, not a structure of them.
	IsTensor bool
	// Trains says that a backward ran between the two; Evaluates that a model in eval mode did;
	// Loads that some model did, on a new batch of a data loader.
	Trains, Evaluates, Loads bool
	// Differentiated says that a later backward reaches what was kept.
	Differentiated bool
}

// NumpyConversion is a tensor being turned into an array while it requires grad and PyTorch is recording.
type NumpyConversion struct {
	Moment
	Requires guard.Guard
	Tensor   Tensor
	// Function is NumPy's function that converts its argument; it is empty for Tensor.numpy.
	Function string
}
