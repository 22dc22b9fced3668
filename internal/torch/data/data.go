// Package data models the batches of a data loader, and the passes over its sampler.
package data

import (
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

// Loaders makes a program's batches.
type Loaders struct {
	*core.Context
	tensors *tensor.State
}

// New returns the loaders of a program.
func New(tensors *tensor.State) *Loaders { return &Loaders{tensors.Context, tensors} }
