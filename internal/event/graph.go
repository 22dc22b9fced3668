package event

import (
	"iter"

	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Node is a node of the autograd graph, as rules may read it.
type Node interface {
	// Op returns the operation that made the node.
	Op() *Operation
	// Next yields the nodes that made its inputs, like PyTorch's next_functions.
	Next() iter.Seq[Edge]
	// Accumulates returns the leaf whose gradient ends in the node, or nil.
	Accumulates() *Leaf
	// HidesLeaves reports whether the node stands for unknown code, behind which any leaf may lie.
	HidesLeaves() bool
}

// Edge leads to a node where the guard holds.
type Edge struct {
	Guard guard.Guard
	Node
}

// Graph is the part of the autograd graph that one backward has reached.
type Graph interface {
	// Ran returns the condition under which the backward ran one of the nodes.
	Ran(nodes []Edge) guard.Guard
	// Nodes yields each node, with the condition under which it ran.
	Nodes() iter.Seq[Edge]
}

// BackwardFinished is the end of a backward. That of a recomputation comes before that of the backward around it.
type BackwardFinished struct {
	*Backward
	Graph
	// Shuffles are the passes over a sampler from whose batches the loss is computed.
	Shuffles []*Shuffle
	// Gathered lists the results of gathers from which the loss is computed.
	Gathered []Gathered
}

// Trains reports whether the backward accumulates gradients, and is no part of another.
func (b *Backward) Trains() bool { return b.Within == nil && !b.IsGrad }

// Applied is a call of an operation that a rule has requested.
type Applied struct {
	*Operation
	// Input holds the nodes that made its first argument.
	Input []Edge
}

// Stored is a tensor with a graph, or a structure of them, that a loop assigns or appends.
type Stored struct {
	Moment
	Store *site.Store
	// Value identifies what is stored.
	Value any
	// IsTensor says that it is a tensor, not a structure of them.
	IsTensor  bool
	Producers []Edge
	// InContainer says that it goes into a list or a dict. Items are what that holds afterwards, unless its size is bounded.
	InContainer bool
	Items       []Alternative
	// LatestLeaf is the leaf that an operation has used last.
	LatestLeaf *Leaf
}
