package event

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// ModelCalled is the end of a call of a module that no other module or constructor makes.
type ModelCalled struct {
	Clock      int
	InEvalMode bool
}

// ModeSet is a call of train or eval reaching a module for which a ModeUsed has been logged.
type ModeSet struct {
	Guard guard.Guard
	// Module identifies the module.
	Module   any
	Training guard.Guard
	// Call is the outermost call of train or eval that is under way.
	Call *Moment
}

// ModeUsed is a run of dropout, or of a layer with running statistics.
type ModeUsed struct {
	Moment
	// Module identifies the module whose mode decides.
	Module                any
	Layer                 string
	Training, GradEnabled guard.Guard
	// Output holds the nodes that made the result. It is left out where the mode is surely training.
	Output []Edge
}

// PlainAttribute is a list, a tuple, a dict or a computed tensor that a module was given outside
// its forward, and still has at the next backward. It is logged if it has to do with parameters.
type PlainAttribute struct {
	Guard guard.Guard
	Store *site.Store
	// Container is "list", "tuple" or "dict"; it is empty for a tensor.
	Container string
	// Modules are those in the container. OnlyModules says that it has nothing else.
	Modules     []HeldModule
	OnlyModules bool
	// Keys are those of a dict. One that is not a known string is empty.
	Keys []string
	// Loose are parameters that no module has listed: those in the container, or those that nothing
	// holds and from which a few operations have computed the tensor.
	Loose []*Leaf
	// Registered are the parameters that the module lists.
	Registered []*Leaf
}

// HeldModule is a module in a plain container.
type HeldModule struct {
	Parameters []*Leaf
	// IsOlder says that it was built before the module that has the container.
	IsOlder bool
}

// StateDictUsed is the loading or saving of a state_dict that still shares memory with its module.
type StateDictUsed struct {
	Moment
	Taken Moment
	// Leaves are the parameters whose memory it shares.
	Leaves []Gradient
	// Saves says that it goes to a file; Restores that it is loaded into the module that it shows.
	Saves, Restores bool
}
