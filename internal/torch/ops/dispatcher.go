// Package ops runs the functions, methods, operators and attributes of tensors, most of them from the operator table.
package ops

import (
	"gradvet/internal/event"
	"gradvet/internal/slab"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optim"
	"gradvet/internal/torch/tensor"
	"gradvet/internal/torch/unknown"
)

// Dispatcher finds the operation that a piece of Python means, and runs it.
type Dispatcher struct {
	*core.Context
	tensors    *tensor.State
	facts      *infer.State
	engine     *autograd.Engine
	modules    *nn.State
	optimizers *optim.State
	calls      *unknown.Calls

	// OnOperation, if set, is told of each operation that has computed something, with its first input.
	OnOperation func(*event.Operation, []tensor.Operand)

	applicationSlab *slab.Of[application]
	inputSlab       *slab.Of[[]tensor.Operand]
}

// New returns the dispatcher of a program.
func New(tensors *tensor.State, facts *infer.State, engine *autograd.Engine, modules *nn.State, optimizers *optim.State, calls *unknown.Calls) *Dispatcher {
	return &Dispatcher{
		Context: tensors.Context, tensors: tensors, facts: facts, engine: engine, modules: modules, optimizers: optimizers, calls: calls,
		applicationSlab: slab.In[application](tensors.In.Arena), inputSlab: slab.In[[]tensor.Operand](tensors.In.Arena),
	}
}
