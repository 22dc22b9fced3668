package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// ViewKind says why autograd cannot rewrite the history of a view.
type ViewKind uint8

// The kinds, after PyTorch's CreationMeta.
const (
	// OneOfSeveral is a result of split, chunk or unbind.
	OneOfSeveral ViewKind = iota
	MadeWithoutGrad
	FromFunction
	FromBackwardHook
)

// ViewOrigin is the operation that made a view which may not be written in place. Views of that view have the same.
type ViewOrigin struct {
	*Operation
	Kind ViewKind
	// Cause is where the function made the view that it returns, or where the hook was registered. It may be nil.
	Cause *site.Site
}

// ViewWritten is an in-place change of such a view, of which autograd would have to keep track.
type ViewWritten struct {
	Guard  guard.Guard
	Origin *ViewOrigin
	Write  *Write
}

// InferenceSaved is an operation that has to save a tensor which was made in inference mode.
type InferenceSaved struct {
	Guard        guard.Guard
	Maker, Saver *Operation
	// Entered is where the mode was turned on.
	Entered *site.Site
	Tensor  Tensor
}

// InputUnreached is an input of autograd.grad that gets no gradient.
type InputUnreached struct {
	Guard guard.Guard
	*BackwardFinished
	Input Tensor
	// Leaf is set if the input is one.
	Leaf *Leaf
	// IsView says that the input shows another tensor, which the graph may well use.
	IsView bool
	// NeedsNoGrad says that the input does not require grad. Otherwise it does, and the graph as it is known lacks it.
	NeedsNoGrad bool
}

// CheckpointRefused is a reentrant checkpoint that a backward for chosen inputs runs into.
type CheckpointRefused struct {
	Guard      guard.Guard
	Checkpoint *Checkpoint
}

// NonLeafOptimized is the result of an operation being given to an optimizer.
type NonLeafOptimized struct {
	Moment
	// HasGradFn is the condition for that; it includes the path.
	HasGradFn guard.Guard
	Tensor    Tensor
}

// GPURequired is a move to CUDA on paths that may have no such device. The guard holds where the move raises.
type GPURequired struct {
	Guard, HasGPU guard.Guard
}
