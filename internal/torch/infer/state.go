// Package infer works out the device, the dtype and the shape of each result, and logs the calls that PyTorch would refuse for them.
package infer

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/slab"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// State is what the inference keeps for one run.
type State struct {
	*core.Context
	tensors *tensor.State

	// defaults holds the device and the dtype that a factory uses unless it is told others.
	defaults meta.Meta
	// autocast is nil outside any block.
	autocast *autocast
	// unseenAutocast is the condition under which a framework may have turned it on.
	unseenAutocast guard.Guard
	// lacksGPU is the guard of the latest GPURequired, which saves logging each move.
	lacksGPU guard.Guard
	// work counts the guard operations that the inference has taken.
	work int
	// MadeUp says that the run has a made-up caller, where the real one may move and cast any module.
	MadeUp bool
	// unplaced lists the parameters and buffers that may still have the device or the dtype with which they were made.
	unplaced []*tensor.Tensor

	sizes   sizeSymbols
	devices map[deviceKey]*py.Instance
	arrays  map[*py.Symbol]meta.Meta
	traits  map[string]traits
	// spareCall saves each operation an allocation, and typedRoom another.
	spareCall *call
	typedRoom [8]typed
	slabs
}

type slabs struct {
	deviceSlab    *slab.Of[meta.Fact[meta.Device]]
	dtypeSlab     *slab.Of[meta.Fact[meta.DType]]
	shapeFactSlab *slab.Of[meta.Fact[*meta.Shape]]
	shapeSlab     *slab.Of[meta.Shape]
	sizeSlab      *slab.Of[meta.Size]
	originSlab    *slab.Of[meta.Origin]
	valueSlab     *slab.Of[py.Value]
	operandSlab   *slab.Of[operand]
}

func slabsIn(arena *slab.Arena) slabs {
	return slabs{
		slab.In[meta.Fact[meta.Device]](arena), slab.In[meta.Fact[meta.DType]](arena), slab.In[meta.Fact[*meta.Shape]](arena),
		slab.In[meta.Shape](arena), slab.In[meta.Size](arena), slab.In[meta.Origin](arena), slab.In[py.Value](arena), slab.In[operand](arena),
	}
}

// New returns the state at the start of a program.
func New(tensors *tensor.State) *State {
	st := &State{Context: tensors.Context, tensors: tensors, devices: map[deviceKey]*py.Instance{}, sizes: newSizeSymbols(), arrays: map[*py.Symbol]meta.Meta{}}
	st.traits, st.slabs = map[string]traits{}, slabsIn(tensors.In.Arena)
	tensors.MetaOf = st.Of
	// Imports run late or never, so a default that some file sets is known only once that call has run.
	if !st.Host.Files.AnyUses("set_default_device", "set_default_tensor_type") {
		st.defaults.Device = meta.Sure(meta.CPU, nil)
	}
	if !st.Host.Files.AnyUses("set_default_dtype", "set_default_tensor_type") {
		st.defaults.DType = meta.Sure(meta.Float32, nil)
	}
	return st
}

// Charge adds the guard work since an earlier reading to the inference's.
func (st *State) Charge(began int) { st.work += st.Guards.Work() - began }

// IsSpent reports whether the inference has used up its share of the run, after which nothing is known.
func (st *State) IsSpent() bool { return st.work > st.Limits.InferenceWork }

// setDefaults changes the defaults on the current paths.
func (st *State) setDefaults(to meta.Meta) {
	st.defaults = meta.Meta{Device: either(st, st.In.Paths, to.Device, st.defaults.Device), DType: either(st, st.In.Paths, to.DType, st.defaults.DType)}
}

// exactMarker is the name by which a model says that its tensors have the real library's devices, dtypes and shapes.
const exactMarker = "__exact_tensors__"

// outlinesMarker is the name by which a model says that it works out those facts for the model that calls it.
const outlinesMarker = "__outlines_tensors__"

// isExact reports whether the running code is the project's, or is reached from there only by models that compute what their library does.
func (st *State) isExact() bool { return st.In.ModelsDefine(exactMarker, outlinesMarker) }

func (st *State) origin(cause meta.Cause) *meta.Origin {
	return st.originSlab.Copy(meta.Origin{At: st.In.Here(), Cause: cause})
}

// Of returns what is known of a value as a tensor, on the current paths.
func (st *State) Of(v py.Value) meta.Meta {
	return meta.Meta{Device: gather(st, v, deviceAspect), DType: gather(st, v, dtypeAspect), Shape: gather(st, v, shapeAspect)}
}

// Change gives the tensors that a value can be other facts, on the current paths.
func (st *State) Change(v py.Value, changed func(meta.Meta) meta.Meta) {
	for _, alternative := range st.In.Alternatives(v) {
		if t := tensor.Of(alternative.Value); t != nil && len(t.Bases) > 0 {
			st.change(t, alternative.Guard, changed(t.Meta))
		}
	}
}

func (st *State) change(t *tensor.Tensor, g guard.Guard, to meta.Meta) {
	g, old := st.tensors.Scope(t.Own(), g), t.Meta
	t.Meta = meta.Meta{Device: either(st, g, to.Device, old.Device), DType: either(st, g, to.DType, old.DType), Shape: either(st, g, to.Shape, old.Shape)}
}

// Forget makes all unknown of a tensor that something unseen may have changed in place.
func Forget(v py.Value) {
	if choice, ok := v.(*py.Choice); ok {
		for _, alternative := range choice.Alternatives {
			Forget(alternative.Value)
		}
	} else if t := tensor.Of(v); t != nil {
		t.Meta = meta.Meta{}
	}
}
