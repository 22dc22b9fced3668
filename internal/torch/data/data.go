// Package data models the batches of a data loader, and the passes over its sampler.
package data

import (
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/tensor"
)

// Loaders makes a program's batches.
type Loaders struct {
	*core.Context
	tensors *tensor.State
	facts   *infer.State
	// readings holds a sample's layout for each data set.
	readings map[py.Value]reading
}

// New returns the loaders of a program.
func New(tensors *tensor.State, facts *infer.State) *Loaders {
	return &Loaders{tensors.Context, tensors, facts, map[py.Value]reading{}}
}
