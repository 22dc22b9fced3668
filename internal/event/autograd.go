package event

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/site"
)

// Backward is a call of backward or of autograd.grad.
type Backward struct {
	Moment
	// IsGrad says that the gradients are returned, not accumulated.
	IsGrad  bool
	Retains guard.Guard
	// Steps counts the optimizer steps before the call.
	Steps int
	// ByFramework says that a framework makes the call, on a loss that the project's hook returned.
	ByFramework bool
	// Assumed says that no code makes the call: a module is checked as if its output were trained.
	Assumed bool
	// MeantToFail says that the program expects an exception, as a test or a tutorial may.
	MeantToFail bool
	Loss        Tensor
	// Requires is the condition under which the loss has a graph.
	Requires guard.Guard
	// Gradients lists the leaves that the call reaches.
	Gradients []Gradient
	// LatestLeafUse is the clock of the latest operation in the graph that reads a leaf.
	LatestLeafUse int
	// Complete says that the graph has no part that could not be followed.
	Complete bool
	// Lost says why, for one such part, if that is known.
	Lost *precision.Loss
	// Within is the reentrant checkpoint whose recomputation makes the call, or nil.
	Within *Checkpoint
	// Scaled is the condition under which a GradScaler has multiplied the loss.
	Scaled guard.Guard
	// Cut is an operation on the way to the loss that dropped a graph.
	// CutOn holds the paths on which the loss is a value with such a past.
	Cut   *Cut
	CutOn guard.Guard
	// CutLast says that the loss is that operation's own result, so that no term was added after it.
	CutLast bool
	// Constants are the operations that made a tensor of plain numbers which the loss is, or has as a term or a factor.
	Constants []*Operation
	// Frozen is set if the loss is computed from a frozen parameter, whose optimizer may have no other kind.
	Frozen *Frozen
}

// Frozen is a parameter that the program has frozen, although an optimizer holds it.
type Frozen struct {
	Leaf *Leaf
	At   *site.Site
	// Guard holds the paths on which the loss is computed from it, and all that the optimizer holds is frozen.
	Guard guard.Guard
	// Held lists the optimizer's leaves.
	Held []*Leaf
}

// Gradient is a leaf that a backward reaches where the guard holds.
type Gradient struct {
	Leaf  *Leaf
	Guard guard.Guard
	// Reader is an operation that uses the leaf. Only a backward sets it.
	Reader *Operation
}

// GradientOf returns a leaf's entry in a list, or nil.
func GradientOf(leaf *Leaf, among []Gradient) *Gradient {
	if at := slices.IndexFunc(among, func(g Gradient) bool { return g.Leaf == leaf }); at >= 0 {
		return &among[at]
	}
	return nil
}

// Checkpoint is an autograd function whose backward calls backward.
type Checkpoint struct {
	*Operation
	// Outer is the backward that runs it.
	Outer *Backward
	// Enabled is where a library model's checkpointing was switched on, if the project does not call it directly.
	Enabled *site.Site
	// Custom says that the project wrote the function itself.
	Custom bool
}

// Hop is one edge of a graph: an operation's use of a tensor.
type Hop struct {
	// User is nil for the loss itself.
	User   *Operation
	Tensor Tensor
	// Producer made the tensor.
	Producer *Operation
	// Visited says that the earlier backward ran the producer.
	Visited bool
	// IsOtherResult says that the producer is a summary, and that the earlier backward came through its other results.
	IsOtherResult bool
}

// Reuse is a backward running into a part of the graph that an earlier one ran.
type Reuse struct {
	First, Second *Backward
	// Path leads from the second loss down to the node in question.
	Path []Hop
}

// Operations lists the producers on the path, the deepest first.
func (r *Reuse) Operations() []*Operation {
	operations := make([]*Operation, len(r.Path))
	for i, hop := range r.Path {
		operations[len(r.Path)-1-i] = hop.Producer
	}
	return operations
}

// Splitter returns the summarised call at which the two graphs meet, if they take different results of it; or nil.
// Only its code could tell whether those have a graph in common.
func (r *Reuse) Splitter() *Operation {
	if at := slices.IndexFunc(r.Path, func(hop Hop) bool { return hop.Visited }); at >= 0 && r.Path[at].IsOtherResult {
		return r.Path[at].Producer
	}
	return nil
}

// AcrossPasses reports whether the two calls belong to different training steps.
func (r *Reuse) AcrossPasses() bool {
	if r.First.Within != nil && r.Second.Within != nil && r.First.Within.Outer == r.Second.Within.Outer {
		return false
	}
	loop := site.Crossing(r.First.Pass, r.Second.Pass)
	// A loop over a few known losses, with no update between them, is one step.
	return loop != nil && (loop.Sampled || loop.Counted || r.First.Steps != r.Second.Steps) && r.Path[0].Producer.Clock > r.First.Clock
}

// GraphFreed is a backward that needs what an earlier one freed.
type GraphFreed struct {
	Guard guard.Guard
	Reuse
}

// WriteKind says who changes a tensor.
type WriteKind uint8

// The writers.
const (
	ByOperation WriteKind = iota
	ByOptimizer
	ByBufferBroadcast
	ByCollective
)

// Write is an in-place change of a tensor.
type Write struct {
	*Operation
	Kind WriteKind
	// Through says that the write went through a view or a detached alias.
	Through bool
	// Assumes words what was inferred about the writer.
	Assumes []string
	// Wrapper is set for a buffer broadcast.
	Wrapper *Wrapper
}

// SavedChanged is a backward that needs a tensor which was changed after it was saved.
type SavedChanged struct {
	Guard guard.Guard
	Saver *Operation
	// IsOutput says that the saver kept its own result.
	IsOutput bool
	// Leaf is set if the tensor is a parameter, and Buffer if it is a buffer.
	Leaf     *Leaf
	Buffer   string
	Write    *Write
	Backward *Backward
	// Retained is set if an earlier backward ran the saver and kept its graph.
	Retained *Reuse
}

// IsLeftover reports whether the graph is one that an earlier training step should have dropped.
func (e *SavedChanged) IsLeftover() bool {
	return e.Write.Kind == ByOptimizer && e.Retained != nil && e.Retained.AcrossPasses() &&
		e.Saver.Clock > site.Crossing(e.Retained.First.Pass, e.Backward.Pass).Began
}

// LeafWritten is an in-place change of a leaf that requires grad, in grad mode.
type LeafWritten struct {
	Guard guard.Guard
	Leaf  *Leaf
	Write *Write
}

// Step is an optimizer's update of its parameters.
type Step struct {
	Moment
	// Optimizer identifies the optimizer.
	Optimizer  any
	Parameters []Gradient
	// LatestUse is the latest operation that has put one of them in a graph, or nil. Assumed parameters do not count.
	LatestUse *Operation
}
