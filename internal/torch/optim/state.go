// Package optim models what happens to gradients after a backward: steps, clearing, clipping and scaling.
package optim

import (
	"gradvet/internal/event"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// State is what a program has done to its gradients.
type State struct {
	*core.Context
	tensors *tensor.State
	engine  *autograd.Engine
	modules *nn.State

	// sources holds the modules that each optimizer has its parameters from.
	sources map[any][]source
	// held lists the leaves of each optimizer, and holders gives the optimizer that took a leaf last.
	held    map[any][]tensor.Base
	holders map[*tensor.Variable]any
	// latestUse holds the last use of each kind, which a loop over parameters goes on filling.
	latestUse [event.Unscaled + 1]*event.GradientUse
	// gradOwners maps the memory of a gradient to its leaf.
	gradOwners map[*tensor.Storage]*tensor.Variable
	// scales holds the nodes by which a GradScaler has multiplied a loss.
	scales []event.Edge
}

// New returns the state at the start of a program.
func New(tensors *tensor.State, engine *autograd.Engine, modules *nn.State) *State {
	st := &State{
		Context: tensors.Context, tensors: tensors, engine: engine, modules: modules,
		sources: map[any][]source{}, gradOwners: map[*tensor.Storage]*tensor.Variable{},
		held: map[any][]tensor.Base{}, holders: map[*tensor.Variable]any{},
	}
	engine.AddFinalCallback(st.noteScaling)
	engine.AddFinalCallback(st.noteFrozen)
	return st
}
