package infer

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// register gives a new parameter or buffer its facts. They last until the module is moved or cast, which unknown code may do too.
func (st *State) register(member *tensor.Tensor, facts meta.Meta) {
	origin := st.origin(meta.Unplaced)
	if st.MadeUp {
		facts.Device, facts.DType = nil, nil
	}
	facts.Device = mapFact(st, facts.Device, func(device meta.Device, was *meta.Origin) (meta.Device, *meta.Origin) {
		if device == meta.CPU {
			return device, origin
		}
		return device, was
	})
	facts.DType = mapFact(st, facts.DType, func(dtype meta.DType, was *meta.Origin) (meta.DType, *meta.Origin) {
		if dtype.IsFloating() {
			return dtype, origin
		}
		return dtype, was
	})
	facts.Shape = mapFact(st, facts.Shape, ofParameter)
	member.Meta, st.unplaced = facts, append(st.unplaced, member)
}

func ofParameter(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) {
	if shape != nil {
		shape = new(*shape)
		shape.OfParameter = true
	}
	return shape, nil
}

// Copy gives a deep copy the facts of its original.
func (st *State) Copy(copied, original *tensor.Tensor) {
	if copied.Meta = original.Meta; isUnplaced(copied.Meta.Device) || isUnplaced(copied.Meta.DType) {
		st.unplaced = append(st.unplaced, copied)
	}
}

// Place applies a module's conversion to one of its members, where a guard holds. Only floating-point members are cast.
func (st *State) Place(member *tensor.Tensor, g guard.Guard, to Conversion) {
	if leaf := member.Own().Leaf; member.Meta.DType != nil || leaf == nil || !leaf.IsParameter {
		to.Casts = st.Guards.And(to.Casts, member.Meta.DType.Where(st.Guards, meta.DType.IsFloating))
	}
	st.change(member, g, st.Converted(member.Meta, to))
}

// Anything is the conversion that unknown code may make.
var Anything = Conversion{Moves: guard.True, Casts: guard.True}

// ForgetUnplaced is told that some members may have been converted unseen. What the program has itself asked for stays.
func (st *State) ForgetUnplaced(members []*tensor.Tensor, to Conversion) {
	moves, casts := to.Moves != guard.False && to.device.Only() != meta.CPU, to.Casts != guard.False && to.dtype.Only() != meta.Float32
	if !moves && !casts {
		return
	}
	st.In.Spend(len(members) / 64)
	for _, member := range members {
		if moves && isUnplaced(member.Meta.Device) {
			member.Meta.Device = nil
		}
		if casts && isUnplaced(member.Meta.DType) {
			member.Meta.DType = nil
		}
	}
}

func isUnplaced[T meta.Aspect[T]](fact *meta.Fact[T]) bool {
	for c := range fact.Cases() {
		if c.Origin != nil && c.Origin.Cause == meta.Unplaced {
			return true
		}
	}
	return false
}

// SetData is an assignment to a tensor's data. A loop that does so to every parameter is sampled, so the others may change too.
func (st *State) SetData(object *py.Symbol, data py.Value) {
	t, facts := tensor.Of(object), st.Of(data)
	if t == nil || len(t.Bases) == 0 {
		return
	}
	if t.Own().Leaf != nil && st.In.InPass != nil {
		st.ForgetUnplaced(st.unplaced, Conversion{Moves: guard.Of(!facts.Device.Same(t.Meta.Device)), Casts: guard.Of(!facts.DType.Same(t.Meta.DType))})
	}
	if t.Own().Leaf != nil {
		facts.Shape = mapFact(st, facts.Shape, ofParameter)
	}
	st.change(t, guard.True, facts)
}

// Resize makes the shape unknown of a tensor that is resized in place, and of the one whose data it is.
func (st *State) Resize(receiver py.Value) {
	for _, alternative := range st.In.Alternatives(receiver) {
		for symbol, _ := alternative.Value.(*py.Symbol); symbol != nil && tensor.Of(symbol) != nil; symbol = st.tensors.DataOf[symbol] {
			tensor.Of(symbol).Meta.Shape = nil
		}
	}
}
