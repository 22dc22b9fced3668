package infer

import (
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// someDevice and someDType mark the symbols for a tensor's device and dtype, where those are not known.
type (
	someDevice struct{}
	someDType  struct{}
)

// namesDevice reports whether a value is surely a device, or the name or the number of one.
func (st *State) namesDevice(v py.Value) bool {
	if symbol, ok := v.(*py.Symbol); ok && symbol.Facts == (someDevice{}) {
		return true
	}
	class := py.ClassOf(v)
	return class == py.StrClass || class == py.IntClass || class == st.Class("torch.device")
}

// namesDType reports whether a value is surely a dtype.
func (st *State) namesDType(v py.Value) bool {
	if symbol, ok := v.(*py.Symbol); ok {
		return symbol.Facts == (someDType{}) || strings.HasPrefix(symbol.Path, "torch.")
	}
	return py.ClassOf(v) == st.Class("torch.dtype")
}

// ReadDevice returns the device that an argument names.
func (st *State) ReadDevice(v py.Value) *meta.Fact[meta.Device] {
	origin := st.origin(meta.Chosen)
	return collect(st, v, func(v py.Value) *meta.Fact[meta.Device] {
		switch v := v.(type) {
		case *py.Instance:
			// The device of another tensor keeps that tensor's origin, unless it was asked for.
			if key, ok := v.Facts.(deviceKey); ok && key.origin != nil {
				return meta.Sure(key.device, key.origin)
			} else if ok {
				return meta.Sure(key.device, origin)
			}
		case *py.Option:
			return st.ReadDevice(st.deviceSetting(v))
		case string:
			return meta.Sure(meta.ParseDevice(v), origin)
		case int64:
			return meta.Sure(someGPU(v), origin)
		case *py.Number:
			return meta.Sure(meta.CUDA, origin)
		case *py.Symbol:
			if v.Class == py.IntClass || strings.HasPrefix(v.Prefix, "cuda") {
				return meta.Sure(meta.CUDA, origin)
			}
		}
		return nil
	})
}

// someGPU is the device that an integer names. It leaves out the index, which is most often a rank's own: two ranks would only double the cases.
func someGPU(index int64) meta.Device {
	if index < 0 {
		return 0
	}
	return meta.CUDA
}

// deviceSetting explores a setting that names a device. One that ships as "cpu" is tried as "cuda" too.
func (st *State) deviceSetting(option *py.Option) py.Value {
	if st.In.OptionChanged(option); option.Shipped == "cpu" {
		st.In.OptionEquals(option, "cuda")
	}
	return st.In.Expand(option)
}

// ReadDType returns the dtype that an argument names.
func (st *State) ReadDType(v py.Value) *meta.Fact[meta.DType] {
	return collect(st, v, func(v py.Value) *meta.Fact[meta.DType] {
		return meta.Sure(tensor.NamedDType(v), st.origin(meta.Chosen))
	})
}

// deviceKey tells the objects of torch.device apart. The origin is nil for one that the program has made.
type deviceKey struct {
	device meta.Device
	origin *meta.Origin
}

// newDevice is torch.device(type, index).
func (st *State) newDevice(args py.Args) py.Value {
	given, index := args.At(0), args.At(1)
	if option, ok := given.(*py.Option); ok {
		given = st.deviceSetting(option)
	}
	return st.In.Map(given, func(name py.Value) py.Value {
		if _, isOption := name.(*py.Option); isOption {
			return st.newDevice(py.Positional(name, index))
		}
		device := st.ReadDevice(name).Only()
		text, isText := name.(string)
		if _, isObject := name.(*py.Instance); isObject {
			return name
		}
		if device == 0 && !isText {
			return st.deviceObject(deviceKey{}, st.In.Remember("type", name, nil), name, st.In.Remember("index", name, nil))
		}
		if kind, _, _ := strings.Cut(text, ":"); device == 0 {
			return st.deviceObject(deviceKey{}, kind, text, py.None)
		}
		if isText && index == py.None && !strings.Contains(text, ":") {
			return st.deviceObject(deviceKey{device: device}, text, text, py.None)
		}
		return st.deviceValue(deviceKey{device: device})
	})
}

// deviceValue returns the object for the device of a tensor, which has an index if it is a GPU.
func (st *State) deviceValue(key deviceKey) *py.Instance {
	if st.devices[key] != nil {
		return st.devices[key]
	}
	var text, index py.Value = key.device.String(), py.None
	if number, known := key.device.Index(); known {
		index = number
	} else if key.device == meta.CUDA {
		text, index = &py.Symbol{Class: py.StrClass, Prefix: "cuda:", NotEmpty: true}, &py.Symbol{Class: py.IntClass}
	}
	st.devices[key] = st.deviceObject(key, min(key.device, meta.CUDA).String(), text, index)
	return st.devices[key]
}

func (st *State) deviceObject(key deviceKey, kind, text, index py.Value) *py.Instance {
	object := &py.Instance{Class: st.Class("torch.device"), Attrs: &py.Dict{Birth: py.Birth{Guard: guard.True}}, Facts: key}
	paths := st.In.Paths
	st.In.Paths = guard.True // the object may be met again on other paths
	st.In.Put(object.Attrs, "type", kind)
	st.In.Put(object.Attrs, "index", index)
	st.In.Put(object.Attrs, "_text", text)
	st.In.Paths = paths
	return object
}
