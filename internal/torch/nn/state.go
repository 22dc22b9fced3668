// Package nn models torch.nn.Module: calls, members, modes and state_dict, and the modules that cannot be followed.
// The layers themselves are modelled in Python.
package nn

import (
	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/tensor"
)

// State is what is known of a program's modules, beside their attributes.
type State struct {
	*core.Context
	tensors *tensor.State
	facts   *infer.State

	// Running is the innermost module that is being called, or nil.
	Running *py.Instance

	// modeCall is the outermost call of train or eval that is under way, or nil.
	modeCall *event.Moment
	// usesMode holds the modules whose mode has decided something. That of the many others is not logged.
	usesMode map[*py.Instance]bool
	// forgotten holds the modules that unknown code was handed, and may have moved or cast.
	forgotten map[*py.Instance]bool
	// attributes wait for the next backward.
	attributes []plainAttribute
	// hasStateDict says that some tensor is an entry of a state_dict.
	hasStateDict bool
	// census is nil unless it was asked for.
	census *census
}

// New returns the state at the start of a program.
func New(tensors *tensor.State, facts *infer.State, engine *autograd.Engine) *State {
	st := &State{Context: tensors.Context, tensors: tensors, facts: facts, usesMode: map[*py.Instance]bool{}, forgotten: map[*py.Instance]bool{}}
	engine.AddFinalCallback(st.examineAttributes)
	return st
}
