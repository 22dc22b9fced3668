package infer

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// Field returns the facts of one sample's field, if PyTorch's collation surely makes a tensor of it.
// What depends on the data is left out, since one sample stands for all.
func (st *State) Field(v py.Value) (facts meta.Meta, isTensor bool) {
	isTensor = true
	of := func(v py.Value) meta.Meta {
		facts, known := st.fieldFacts(v)
		isTensor = isTensor && known
		return facts
	}
	facts = meta.Meta{
		Device: forAllData(st, collect(st, v, func(v py.Value) *meta.Fact[meta.Device] { return of(v).Device })),
		DType:  forAllData(st, collect(st, v, func(v py.Value) *meta.Fact[meta.DType] { return of(v).DType })),
		Shape:  forAllData(st, collect(st, v, func(v py.Value) *meta.Fact[*meta.Shape] { return of(v).Shape })),
	}
	facts.Shape = mapFact(st, facts.Shape, func(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) { return st.current(shape), nil })
	return facts, isTensor
}

// EitherField joins what Field gave for two data sets, of which a condition picks the first.
func (st *State) EitherField(condition guard.Guard, yes, no meta.Meta) meta.Meta {
	return meta.Meta{
		Device: forAllData(st, either(st, condition, yes.Device, no.Device)),
		DType:  forAllData(st, either(st, condition, yes.DType, no.DType)),
		Shape:  forAllData(st, either(st, condition, yes.Shape, no.Shape)),
	}
}

func (st *State) fieldFacts(v py.Value) (meta.Meta, bool) {
	if facts, isArray := st.Array(v); isArray {
		// An array of strings or objects stays a list.
		facts.Device = st.defaults.Device
		return facts, facts.DType != nil
	}
	if st.tensors.KindOf(v) == tensor.SurelyTensor {
		return st.Of(v), true
	}
	var dtype meta.DType
	switch v.(type) {
	case bool:
		dtype = meta.Bool
	case int64:
		dtype = meta.Int64
	case float64:
		dtype = meta.Float64
	case *py.Symbol:
		if py.ClassOf(v) == py.IntClass {
			dtype = meta.Int64
		}
	}
	if dtype == 0 {
		return meta.Meta{}, false
	}
	return meta.Meta{Device: st.defaults.Device, DType: meta.Sure(dtype, nil), Shape: meta.Sure(contiguous(), nil)}, true
}

func forAllData[T meta.Aspect[T]](st *State, fact *meta.Fact[T]) *meta.Fact[T] {
	for c := range fact.Cases() {
		if st.Guards.Mentions(c.Guard, guard.Opaque|guard.Schedule|guard.Unproven) {
			return nil
		}
	}
	return fact
}

// Stacked returns the facts of a batch of such fields. OnCPU says that no sample can be anywhere else.
func (st *State) Stacked(field meta.Meta, count meta.Size, onCPU bool) meta.Meta {
	loaded := st.origin(meta.Loaded)
	if field.Device == nil && onCPU && st.defaults.Device.Only() == meta.CPU {
		field.Device = st.defaults.Device
	}
	field.Device = mapFact(st, field.Device, func(device meta.Device, origin *meta.Origin) (meta.Device, *meta.Origin) {
		if device == meta.CPU {
			return device, loaded
		}
		return device, origin
	})
	field.DType = mapFact(st, field.DType, func(dtype meta.DType, origin *meta.Origin) (meta.DType, *meta.Origin) {
		if origin == nil {
			return dtype, loaded
		}
		return dtype, origin
	})
	field.Shape = mapFact(st, field.Shape, func(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) {
		if shape == nil || shape.Open || len(shape.Sizes) >= meta.MaxRank {
			return nil, nil
		}
		sizes := slices.Concat([]meta.Size{count}, shape.Sizes)
		for i, size := range shape.Sizes {
			if _, constant := size.Length(); !constant {
				sizes[i+1] = st.NewSize(0) // it may differ from batch to batch
			}
		}
		return &meta.Shape{Sizes: sizes, Pass: st.In.InPass}, nil
	})
	return field
}

// Rows returns the first size of a tensor, if that is the same on every path.
func (st *State) Rows(v py.Value) meta.Size {
	return st.current(gather(st, v, shapeAspect).Only()).Size(0)
}
