// Package probe answers the questions that the trial of a fix asks through the module _probe.
// Each of that module's functions returns its first argument.
package probe

import (
	"gradvet/internal/event"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/ops"
	"gradvet/internal/torch/tensor"
)

// State is what the questions so far wait for.
type State struct {
	*core.Context
	tensors    *tensor.State
	engine     *autograd.Engine
	dispatcher *ops.Dispatcher

	// answering says that the run is a trial.
	answering bool
	stores    map[*tensor.Storage][]event.Holder
	// abandoned is the memory that a redirected write no longer changes.
	abandoned map[*tensor.Storage][]*abandonment
	// layers are the constructor calls of the layers that no longer work in place.
	layers      map[syntax.Node]bool
	derivatives []derivativeProbe
}

// New returns a state that answers nothing until it is enabled.
func New(tensors *tensor.State, engine *autograd.Engine, dispatcher *ops.Dispatcher) *State {
	return &State{Context: tensors.Context, tensors: tensors, engine: engine, dispatcher: dispatcher}
}
