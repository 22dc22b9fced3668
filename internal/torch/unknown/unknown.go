// Package unknown says what a call that cannot be followed gives, and what it may do to a model.
package unknown

import (
	"gradvet/internal/python/py"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optim"
	"gradvet/internal/torch/tensor"
)

// Calls handles a program's calls of unknown code.
type Calls struct {
	*core.Context
	tensors    *tensor.State
	facts      *infer.State
	engine     *autograd.Engine
	modules    *nn.State
	optimizers *optim.State
	holdings   holdings
	// draws are the numbers that were drawn evenly from 0 to 1.
	draws map[*py.Symbol]bool
}

// New returns the handler for a program.
func New(tensors *tensor.State, facts *infer.State, engine *autograd.Engine, modules *nn.State, optimizers *optim.State) *Calls {
	return &Calls{tensors.Context, tensors, facts, engine, modules, optimizers, holdings{}, map[*py.Symbol]bool{}}
}
