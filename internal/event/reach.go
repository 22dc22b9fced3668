package event

import (
	"slices"

	"gradvet/internal/precision"
)

// Reach holds the objects that some unknown code can get at, by the identities that other events give them:
// leaves, modules, optimizers and their like. A nil Reach stands for all objects.
type Reach map[any]bool

// InstanceOf stands in a Reach for the objects of the project's class with that name.
type InstanceOf string

// Has reports whether the code can get at one of the objects.
func (r Reach) Has(objects ...any) bool {
	return r == nil || slices.ContainsFunc(objects, func(object any) bool { return r[object] })
}

// Unfollowed is a call into code that could not be followed, which may do what a rule finds missing.
type Unfollowed struct {
	Moment
	// Method is the name that was called. It is empty if the code was handed a model, an optimizer or their like, and may do anything.
	Method string
	// Lasting says that the code was installed as a hook, and may run at any later time.
	Lasting bool
	// Installed says that the code is a library's, which leaves the project's variables and containers alone.
	Installed bool
	Reach     Reach
}

// UnknownComputation is a call that could not be followed, whose result may depend on the leaves that it can reach.
// It is logged once the program has a DDP wrapper.
type UnknownComputation struct {
	Moment
	Reach Reach
	// MayBeMember says that the callee may also be a layer in a container, or a method that a module has from an unknown base.
	MayBeMember bool
}

// UnknownLoop is a call of `fit` or `train` on an object of a library without a model, or on one with a base class from there.
type UnknownLoop struct {
	Moment
	Loss *precision.Loss
	// HasProjectCode says that the object was handed a network, or is of a class that the project derives from the library's.
	HasProjectCode bool
}
