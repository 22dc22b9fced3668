package infer

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// Conversion is what to() and its kin ask for.
type Conversion struct {
	// Moves and Casts are the conditions under which a device and a dtype are given.
	Moves, Casts guard.Guard
	device       *meta.Fact[meta.Device]
	dtype        *meta.Fact[meta.DType]
	reorders     bool
}

var castMethods = map[string]meta.DType{
	"bool": meta.Bool, "byte": meta.Uint8, "char": meta.Int8, "short": meta.Int16, "int": meta.Int32, "long": meta.Int64,
	"half": meta.Float16, "bfloat16": meta.BFloat16, "float": meta.Float32, "double": meta.Float64, "cfloat": meta.Complex64,
}

// ReadConversion reads a method that moves or casts, and its arguments after the receiver. It fails for any other method.
func (st *State) ReadConversion(method string, args py.Args) (to Conversion, converts bool) {
	to.reorders = args.Named("memory_format") != nil
	switch dtype := castMethods[method]; {
	case dtype != 0:
		to.Casts, to.dtype = guard.True, meta.Sure(dtype, st.origin(meta.Chosen))
	case method == "cpu" || method == "cuda":
		to.Moves, to.device = guard.True, meta.Sure(meta.ParseDevice(method), st.origin(meta.Chosen))
	case method != "to" && method != "type" && method != "type_as":
		return to, false
	case args.Open:
		to.Moves, to.Casts = guard.True, guard.True
	default:
		to.read(st, args.Get(0, "other"), method != "to")
		to.read(st, args.Get(-1, "tensor"), false)
		to.readDType(st, args.Get(1, "dtype"))
		to.readDevice(st, args.Named("device"))
	}
	return to, true
}

// read takes an argument that may be a device, a dtype, a tensor type, or a tensor whose device and dtype are wanted.
func (to *Conversion) read(st *State, v py.Value, namesType bool) {
	if v == nil {
		return
	}
	var moves, casts guard.Guard
	for _, alternative := range st.In.Alternatives(v) {
		if v := alternative.Value; v != py.None && !st.namesDType(v) {
			moves = st.Guards.Or(moves, alternative.Guard)
		}
		if v := alternative.Value; v != py.None && (namesType || !st.namesDevice(v)) {
			casts = st.Guards.Or(casts, alternative.Guard)
		}
	}
	if to.Moves = st.In.Simplify(moves); to.Moves != guard.False {
		to.device = collect(st, v, func(v py.Value) *meta.Fact[meta.Device] {
			if t := tensor.Of(v); t != nil {
				return t.Meta.Device
			} else if device := st.deviceOfType(v); device != 0 || namesType {
				return meta.Sure(device, st.origin(meta.Chosen))
			}
			return st.ReadDevice(v)
		})
	}
	if to.Casts = st.In.Simplify(casts); to.Casts != guard.False {
		to.dtype = collect(st, v, func(v py.Value) *meta.Fact[meta.DType] {
			if t := tensor.Of(v); t != nil {
				return t.Meta.DType
			}
			return st.ReadDType(v)
		})
	}
}

func (st *State) isGiven(v py.Value) guard.Guard {
	if v == nil {
		return guard.False
	}
	return st.In.Where(v, func(v py.Value) guard.Guard { return guard.Of(v != py.None && py.ClassOf(v) != py.BoolClass) })
}

func (to *Conversion) readDType(st *State, v py.Value) {
	if given := st.isGiven(v); given != guard.False {
		to.Casts, to.dtype = st.Guards.Or(to.Casts, given), either(st, given, st.ReadDType(v), to.dtype)
	}
}

func (to *Conversion) readDevice(st *State, v py.Value) {
	if given := st.isGiven(v); given != guard.False {
		to.Moves, to.device = st.Guards.Or(to.Moves, given), either(st, given, st.ReadDevice(v), to.device)
	}
}

// deviceOfType returns the device of a class such as torch.cuda.FloatTensor, which may be given by its name.
func (st *State) deviceOfType(v py.Value) meta.Device {
	name, _ := v.(string)
	if class, ok := v.(*py.Class); ok && class.Module != nil {
		name = class.Module.Name + "." + class.Name
	}
	switch {
	case tensor.NamedDType(v) == 0 || !strings.HasSuffix(name, "Tensor"):
		return 0
	case strings.HasPrefix(name, "torch.cuda."):
		return meta.CUDA
	}
	return meta.CPU
}

// NoteConversion is ReadConversion for a call that the program makes. It notes whether the target may be a GPU.
func (st *State) NoteConversion(method string, args py.Args) Conversion {
	to, _ := st.ReadConversion(method, args)
	onCPU := to.device.Where(st.Guards, meta.Device.IsCPU)
	st.tensors.UsesDevice = st.tensors.UsesDevice || st.In.Possible(st.Guards.Unless(to.Moves, onCPU))
	st.requireGPU(st.Guards.And(to.Moves, to.device.Where(st.Guards, meta.Device.IsCUDA)))
	return to
}

// requireGPU notes that the program ends here on a machine without a GPU. Those paths run on,
// or every later finding would have to name the GPU as a condition.
func (st *State) requireGPU(when guard.Guard) {
	if when == guard.False || st.In.Catches("AssertionError") || st.In.Catches("RuntimeError") {
		return
	}
	hasGPU := st.Host.HasGPU()
	raises := st.Guards.Unless(st.Guards.And(st.In.Paths, when), hasGPU)
	if hasGPU > guard.True && !st.Guards.Implies(raises, st.lacksGPU) {
		st.lacksGPU = raises
		st.Log.Add(&event.GPURequired{Guard: raises, HasGPU: hasGPU})
	}
}

// MayKeep reports whether a conversion may well return its input: it asks for float32 at most, and is not known to change the device.
func (st *State) MayKeep(source py.Value, to Conversion) bool {
	other := to.dtype.Where(st.Guards, func(dtype meta.DType) bool { return dtype != meta.Float32 && dtype != 0 })
	from := gather(st, source, deviceAspect).Where(st.Guards, meta.Device.IsCPU)
	leaves := st.Guards.All(to.Moves, from, to.device.Where(st.Guards, meta.Device.IsCUDA))
	return !st.In.Possible(st.Guards.Or(st.Guards.And(to.Casts, other), leaves))
}

// Keeps gives the condition under which a conversion surely returns its input, which has that device and that dtype already.
func (st *State) Keeps(source py.Value, to Conversion) guard.Guard {
	if to.reorders {
		return guard.False
	}
	from := st.Of(source)
	staysOnCPU := st.Guards.And(from.Device.Where(st.Guards, meta.Device.IsCPU), to.device.Where(st.Guards, meta.Device.IsCPU))
	keepsDType := guard.Of(to.dtype.Only() != 0 && to.dtype.Only() == from.DType.Only())
	return st.In.Simplify(st.Guards.Not(st.Guards.Or(st.Guards.Unless(to.Moves, staysOnCPU), st.Guards.Unless(to.Casts, keepsDType))))
}

// Converted returns the facts of a tensor after a conversion.
func (st *State) Converted(facts meta.Meta, to Conversion) meta.Meta {
	facts.Device, facts.DType = either(st, to.Moves, to.device, facts.Device), either(st, to.Casts, to.dtype, facts.DType)
	if to.reorders {
		facts.Shape = mapFact(st, facts.Shape, unordered)
	}
	return facts
}

func unordered(shape *meta.Shape, _ *meta.Origin) (*meta.Shape, *meta.Origin) {
	return withOrder(shape, ""), nil
}

func (st *State) convert(source py.Value, to Conversion, result py.Value) {
	facts := st.Of(source)
	if !st.isExact() {
		to.Casts = st.Guards.And(to.Casts, facts.DType.Where(st.Guards, func(dtype meta.DType) bool { return dtype.Category() == meta.Floating })) // frameworks cast only these
	}
	if facts = st.Converted(facts, to); result != source {
		Set(result, facts)
	} else if t := tensor.Of(source); t != nil && !facts.DType.Same(t.Meta.DType) {
		t.Meta.DType = nil // it was taken to return its input, which now stands for both
	}
}

// ConvertUncertain converts what may be a tensor, a module or a batch that moves in place.
// Data gets a new symbol with the same graph; anything else stays the one object that it may be.
func (st *State) ConvertUncertain(receiver py.Value, to Conversion) py.Value {
	return st.In.Map(receiver, func(v py.Value) py.Value {
		symbol, ok := v.(*py.Symbol)
		if !ok {
			return v
		}
		ForgetStored(symbol)
		t := tensor.Of(v)
		if t == nil || !t.InBatch && t.Meta == (meta.Meta{}) {
			if symbol.Loss != nil && !symbol.Foreign {
				st.ForgetUnplaced(st.unplaced, to) // it may be one of the project's modules, to which the link is lost
			}
			return v
		}
		alias := Alias(symbol, st.Converted(t.Meta, to))
		if to.Moves != guard.False && t.Meta.Shape == nil {
			t.Meta.Device = nil
		}
		return alias
	})
}

// ForgetStored is told that an unknown object may have converted the tensors that the program stored in it.
func ForgetStored(container *py.Symbol) {
	if container.Attrs != nil {
		for _, stored := range container.Attrs.Entries {
			Forget(stored.Value)
		}
	}
}

// Alias returns a tensor that autograd takes for the same one, with other facts.
func Alias(symbol *py.Symbol, facts meta.Meta) *py.Symbol {
	alias, t := *symbol, *tensor.Of(symbol)
	t.Meta, t.Bases, alias.Facts = facts, slices.Clip(t.Bases), &t
	return &alias
}

// Relocated returns the facts of a wrapper's input after its conversion, which casts only floating-point tensors.
func (st *State) Relocated(facts meta.Meta, to Conversion) meta.Meta {
	to.Casts = st.Guards.And(to.Casts, facts.DType.Where(st.Guards, meta.DType.IsFloating))
	return st.Converted(facts, to)
}
