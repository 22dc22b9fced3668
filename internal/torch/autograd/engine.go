// Package autograd models the engine that runs a backward, with custom functions and checkpoints.
package autograd

import (
	"gradvet/internal/event"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/tensor"
)

// Engine runs the backwards of one program.
type Engine struct {
	*core.Context
	tensors *tensor.State
	facts   *infer.State

	// Trained holds the functions whose operations a backward ran; TrainedWithAutocast takes its place in a run that ships with autocast.
	Trained, TrainedWithAutocast map[*syntax.Function]bool
	// Steps counts the optimizer steps so far.
	Steps int
	// BackwardAt is the clock's reading at the latest finished backward that trains.
	BackwardAt int
	// AppliedForwardOnly says that a custom function without a backward has run, as in code for export.
	AppliedForwardOnly bool

	// current is the backward that is recomputing a checkpoint, or nil.
	current        *GraphTask
	finalCallbacks []func(*GraphTask)
	// converted holds the conversions to NumPy of tensors that may require grad.
	converted map[variableState]event.NumpyConversion
}

// New returns an engine that has run nothing.
func New(tensors *tensor.State, facts *infer.State) *Engine {
	return &Engine{
		Context: tensors.Context, tensors: tensors, facts: facts,
		Trained: map[*syntax.Function]bool{}, TrainedWithAutocast: map[*syntax.Function]bool{}, converted: map[variableState]event.NumpyConversion{},
	}
}

// AddFinalCallback has a function called at the end of every backward, after those that were added before it.
func (en *Engine) AddFinalCallback(callback func(*GraphTask)) {
	en.finalCallbacks = append(en.finalCallbacks, callback)
}
