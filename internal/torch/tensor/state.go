// Package tensor models tensors: their storages and version counters, their views, grad mode,
// and the nodes that operations add to the autograd graph. Values are not tracked.
package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/slab"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/meta"
)

// State is what PyTorch keeps for all tensors.
type State struct {
	*core.Context

	// GradEnabled is grad mode.
	GradEnabled, AutocastEnabled guard.Guard
	InferenceMode                guard.Guard
	// ShipsAutocast says that the shipped run uses autocast, whose copies hide faults that other users would meet.
	ShipsAutocast bool
	// SavingDisabled says that a checkpoint takes what operations save, and PyTorch checks no version.
	SavingDisabled bool
	// UnknownRequiresGrad stands for "what the analysis has lost track of requires grad".
	UnknownRequiresGrad guard.Guard

	// UsesDevice says that something was moved to a device that may be a GPU.
	UsesDevice bool
	// MixesTypes says that the program uses another precision than float32; MixesLayouts that it uses channels_last.
	MixesTypes, MixesLayouts bool
	// SeedsDiffer says that each rank draws random numbers of its own.
	SeedsDiffer bool

	// NoGradLeaf is the latest trainable leaf that an operation used with grad mode off, and NoGradClock says when.
	NoGradLeaf  Base
	NoGradClock int
	// HasFrozen says that the program has frozen a parameter.
	HasFrozen bool
	// LatestParameter is the clock's reading when a parameter was last made.
	LatestParameter int
	// DataOf maps the result of .data to the tensor that it shows.
	DataOf map[*py.Symbol]*py.Symbol
	// ItemCache holds the results of item() since the latest write to any tensor.
	ItemCache map[py.Value]py.Value
	// MetaOf returns the device, the dtype and the shape that a value has on the current paths.
	MetaOf func(py.Value) meta.Meta
	// OnRead, if set, is told of each use of a tensor.
	OnRead func(Operand)

	gradModeChanges, autocastChanges, inferenceChanges modeChanges
	// noGradAt is where grad mode was last turned off, and inferenceAt where inference mode was last turned on.
	noGradAt, inferenceAt *site.Site
	// latestLeaf is the leaf that an operation used last.
	latestLeaf *event.Leaf
	slabs
}

type slabs struct {
	tensorSlab   *slab.Of[wholeTensor]
	viewSlab     *slab.Of[Tensor]
	variableSlab *slab.Of[Variable]
	baseSlab     *slab.Of[Base]
	storageSlab  *slab.Of[StorageRef]
	operandSlab  *slab.Of[Operand]
	nodeSlab     *slab.Of[Node]
	edgeSlab     *slab.Of[Edge]
	linkSlab     *slab.Of[Link]
	savedSlab    *slab.Of[SavedTensor]
}

func slabsIn(arena *slab.Arena) slabs {
	return slabs{
		slab.In[wholeTensor](arena), slab.In[Tensor](arena), slab.In[Variable](arena), slab.In[Base](arena), slab.In[StorageRef](arena),
		slab.In[Operand](arena), slab.In[Node](arena), slab.In[Edge](arena), slab.In[Link](arena), slab.In[SavedTensor](arena),
	}
}

// New returns the state at the start of a program.
func New(context *core.Context) *State {
	return &State{
		Context: context, GradEnabled: guard.True, UnknownRequiresGrad: context.Unproven(),
		DataOf: map[*py.Symbol]*py.Symbol{}, ItemCache: map[py.Value]py.Value{}, slabs: slabsIn(context.In.Arena),
	}
}
