package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

// Tensor is what is known of a symbol that is, or may be, a tensor.
type Tensor struct {
	// Bases has the tensor's own variable or, for a view, those that it shows.
	// A view has no node of its own: it follows its base through in-place changes, as in PyTorch.
	Bases  []Base
	IsView bool
	// IsCertain says that the value is a tensor, and not perhaps a number or a container of tensors.
	IsCertain bool
	// Meta is exact where it is known. DType is a likely family, which only decides what may be aliased or saved.
	Meta  meta.Meta
	DType optable.DType
	// Rank is the number of dimensions, or 0 if that is not known.
	Rank int
	// Permuted says that the tensor may not be contiguous; Autocast that autocast made it.
	Permuted, Autocast bool
	// InBatch says that it is a data loader's batch, or a part of one.
	InBatch bool
	// IsTransposed says that it is a transposed matrix, which products use as it is.
	IsTransposed bool
	// IsSelf says that it comes from a conversion which most likely returns its input, or stands for one of several tensors.
	IsSelf bool
	Made   *site.Site
	// Sources holds the tensors of which this one was made a view, or a copy that may be none.
	Sources      []Operand
	Restrictions []Restriction
}

// Base is the variable that a tensor has, or shows, where the guard holds.
type Base struct {
	Guard guard.Guard
	*Variable
}

// Variable is autograd's view of a tensor.
type Variable struct {
	Storages     []StorageRef
	History      []Link
	RequiresGrad guard.Guard
	Symbol       *py.Symbol
	Born         guard.Guard

	Leaf    *event.Leaf
	HasGrad guard.Guard
	Grad    py.Value
	// MasterCopy holds the paths on which an optimizer updates a copy of the leaf, which no graph has saved.
	MasterCopy guard.Guard
	// ReadAt is the clock's reading when an operation last used the leaf in grad mode.
	ReadAt int
	// ListedBy is the module that last gave the leaf out as a parameter.
	ListedBy py.Value
	// MayRequireGrad says that requires_grad was set on a conversion of the tensor, which may have been the tensor itself.
	MayRequireGrad bool
	// RetainsGrad says that retain_grad was called.
	RetainsGrad bool
	// IsPart says that it is a field or an item of a structure, and was only given the graph of the whole.
	IsPart bool
	// MayBeEmpty says that a test of values has picked its elements.
	MayBeEmpty bool
	// Constant made a tensor of plain numbers that this one is, or has as a term or a factor.
	Constant *event.Operation
	// FrozenAt is where a parameter was last frozen.
	FrozenAt *site.Site
	// Frozen is such a parameter, of an optimizer, that this tensor is computed from.
	Frozen *Variable
	// aliased says that the storage belongs to another variable.
	aliased bool
	// IsCheckpointInput says that a checkpoint made the leaf, in place of an input.
	IsCheckpointInput bool
	StateDictEntry    *StateDictEntry
}

// StorageRef is the storage that a variable has where the guard holds.
type StorageRef struct {
	Guard guard.Guard
	*Storage
}

// Storage is the memory, and the version counter, that aliases share.
type Storage struct {
	// Writes are kept from the first time that a node saves the storage.
	Writes  []guardedWrite
	savedBy *Node
	Owner   *Variable
	Buffer  string
	// inference is nil for ordinary memory.
	inference *inference
}

type guardedWrite struct {
	Guard guard.Guard
	*event.Write
}

// Link is a variable's grad_fn, or its gradient accumulator, where the guard holds.
type Link struct {
	Guard guard.Guard
	*Node
}

// StateDictEntry says which parameter a tensor of a state_dict, or an alias of one, shows.
type StateDictEntry struct {
	Taken *event.Moment
	Leaf  *event.Leaf
}

// Own returns the variable of a tensor that is no view, or the first base of one that is.
func (t *Tensor) Own() *Variable { return t.Bases[0].Variable }

// Of returns what is known of a value as a tensor, or nil.
func Of(v py.Value) *Tensor {
	if symbol, ok := v.(*py.Symbol); ok {
		t, _ := symbol.Facts.(*Tensor)
		return t
	}
	return nil
}

// Inherit gives a result the layout and the dtype that follow from its operands.
func (t *Tensor) Inherit(from []Operand) {
	for i, o := range from {
		t.Permuted = t.Permuted || o.Permuted
		if i == 0 {
			t.DType, t.Autocast = o.DType, o.Autocast
		} else if t.Autocast = t.Autocast && o.Autocast; t.DType != o.DType {
			t.DType = optable.Inherited
		}
	}
}

// RankOf returns the number of dimensions that all the operands have, or 0.
func RankOf(operands []Operand) (rank int) {
	for i, o := range operands {
		if i > 0 && o.Rank != rank {
			return 0
		}
		rank = o.Rank
	}
	return rank
}

// Describe says where the project made and kept a tensor.
func Describe(symbol *py.Symbol, v *Variable) event.Tensor {
	described := event.Tensor{Bound: symbol.Bound, Kept: symbol.Kept}
	if t := Of(symbol); t != nil {
		described.Made = t.Made
	}
	// A view is often a temporary, so the name of its base tells the user more.
	if owner := v.Symbol; owner != symbol {
		if described.Kept == nil {
			described.Kept = owner.Kept
		}
		if owner.Bound != nil && (described.Bound == nil || owner.Bound.At.Depth <= described.Bound.At.Depth) {
			described.Bound = owner.Bound
		}
	}
	return described
}
