package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/torch/meta"
)

// Aspect is what PyTorch finds wrong with the arguments of a call.
type Aspect uint8

// The aspects.
const (
	Devices Aspect = iota
	DTypes
	Shapes
)

// Refused is a call that PyTorch rejects for the devices, the dtypes or the shapes of its arguments.
type Refused struct {
	*Operation
	Aspect Aspect
	// When is the condition under which the arguments are such.
	When   guard.Guard
	Raises string
	// Problem completes a sentence that starts with the operation's name.
	Problem string
	Sides   []Side
	// MayPredate says that PyTorch has refused this since before 1.5, and that the project may be older still.
	MayPredate bool
	// NotContiguous says that the sizes fit, but not the order in memory.
	NotContiguous bool
	// Backward is set if the call itself passes, and that backward raises.
	Backward *Backward
}

// HalfUnscaled is a gradient scaler that is to divide the gradient of a float16 parameter.
type HalfUnscaled struct {
	*Operation
	When guard.Guard
	// Origin is where the parameter got its dtype. It may be nil.
	Origin *meta.Origin
}

// Side is one argument of a refused call.
type Side struct {
	Tensor Tensor
	// Has words its device, its dtype or its shape; Size the one size that does not fit.
	Has, Size string
	// Origin is where it got that.
	Origin meta.Origin
	// ShipsOnGPU says that this side is on the CPU here, but may be on a GPU under the shipped settings.
	ShipsOnGPU bool
	// Suspect says that this side is the likelier one to change.
	Suspect bool
}

// OuterAveraged is the reduction to one number of a matrix that a column and a vector were broadcast to.
type OuterAveraged struct {
	*Operation
	When  guard.Guard
	Outer *meta.Outer
}
