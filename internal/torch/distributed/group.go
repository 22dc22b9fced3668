// Package distributed models the process group, its collectives, DistributedDataParallel with its reducer, and sharded parameters.
// Two ranks stand for any job.
package distributed

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optim"
	"gradvet/internal/torch/tensor"
)

// Group is the default process group, with the wrappers that use it.
type Group struct {
	*core.Context
	tensors    *tensor.State
	facts      *infer.State
	engine     *autograd.Engine
	modules    *nn.State
	optimizers *optim.State

	// Initialized holds the paths on which the group exists.
	Initialized guard.Guard

	// backends holds the names that init_process_group was given; "" is an unknown one.
	backends map[string]bool
	// choseGloo is where the program itself names gloo.
	choseGloo guard.Guard
	// onlyNCCL is where the default group takes no tensor on the CPU.
	onlyNCCL guard.Guard
	// inJoin holds the paths that are inside a join block, where ranks that run out of data answer the others.
	inJoin   guard.Guard
	reducers []*reducer
	shards   map[*event.Leaf]*shard
}

// New returns a group that is not initialized.
func New(tensors *tensor.State, facts *infer.State, engine *autograd.Engine, modules *nn.State, optimizers *optim.State) *Group {
	pg := &Group{Context: tensors.Context, tensors: tensors, facts: facts, engine: engine, modules: modules, optimizers: optimizers, shards: map[*event.Leaf]*shard{}}
	engine.AddFinalCallback(pg.reduce)
	engine.AddFinalCallback(pg.scatterGradients)
	return pg
}
