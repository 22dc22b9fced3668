package infer

import (
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// valueOf turns the cases of a fact into a Python value, with a fallback where it is unknown.
func valueOf[T meta.Aspect[T]](st *State, fact *meta.Fact[T], known func(T, *meta.Origin) py.Value, fallback func() py.Value) py.Value {
	var unknown T
	chooser := st.In.NewChooser()
	for c := range fact.Cases() {
		var value py.Value
		if c.Value != unknown {
			value = known(c.Value, c.Origin)
		}
		if value == nil {
			value = fallback()
		}
		if st.In.Possible(c.Guard) {
			chooser.Add(c.Guard, value)
		}
	}
	if value := chooser.Total(); value != nil {
		return value
	}
	return fallback()
}

// Attr reads an attribute of a tensor that shows its facts. It returns nil for any other name.
func (st *State) Attr(object *py.Symbol, name string) py.Value {
	var facts meta.Meta
	if t := tensor.Of(object); t != nil && !st.IsSpent() {
		facts = t.Meta
	}
	member := func(marker any) func() py.Value {
		return func() py.Value {
			member := st.In.Member(object, name)
			member.PerRank, member.Facts = false, marker
			return member
		}
	}
	switch name {
	case "device":
		return valueOf(st, facts.Device, func(device meta.Device, origin *meta.Origin) py.Value {
			return st.deviceValue(deviceKey{device, origin})
		}, member(someDevice{}))
	case "is_cuda":
		return valueOf(st, facts.Device, func(device meta.Device, _ *meta.Origin) py.Value { return device.IsCUDA() },
			func() py.Value { return st.In.Bool(st.Host.HasGPU()) })
	case "dtype":
		return valueOf(st, facts.DType, func(dtype meta.DType, _ *meta.Origin) py.Value { return st.In.Installed("torch." + dtype.String()) }, member(someDType{}))
	case "shape":
		return st.shapeValue(object, facts.Shape)
	case "ndim":
		return st.In.Length(st.shapeValue(object, facts.Shape))
	}
	return nil
}

// Query answers a method without arguments that asks for a tensor's facts. It returns nil for any other, or if nothing is known.
func (st *State) Query(receiver py.Value, name string) py.Value {
	unknown := func() py.Value { return st.In.Derived() }
	switch name {
	case "is_floating_point", "is_complex":
		wanted := map[string]meta.Category{"is_floating_point": meta.Floating, "is_complex": meta.Complex}[name]
		if dtype := gather(st, receiver, dtypeAspect); dtype != nil {
			return valueOf(st, dtype, func(dtype meta.DType, _ *meta.Origin) py.Value { return dtype.Category() == wanted }, unknown)
		}
	case "get_device":
		if device := gather(st, receiver, deviceAspect); device != nil {
			return valueOf(st, device, func(device meta.Device, origin *meta.Origin) py.Value {
				if device == meta.CPU {
					return int64(-1)
				}
				return py.AtLeast(st.In.Derived(), 0)
			}, unknown)
		}
	case "is_contiguous":
		if shape := gather(st, receiver, shapeAspect); shape != nil {
			return valueOf(st, shape, func(shape *meta.Shape, _ *meta.Origin) py.Value { return isContiguous(st.current(shape)) }, unknown)
		}
	case "numel", "nelement":
		if shape := st.current(gather(st, receiver, shapeAspect).Only()); shape != nil && !shape.Open {
			return st.sizeValue(meta.Product(shape.Sizes))
		}
	}
	return nil
}
