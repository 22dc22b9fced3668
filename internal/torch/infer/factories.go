package infer

import (
	"math"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

var (
	// floatFactories give the default dtype.
	floatFactories = setOf("zeros ones empty rand randn eye linspace logspace hann_window hamming_window blackman_window bartlett_window kaiser_window")
	intFactories   = setOf("randint randperm tril_indices triu_indices")
	// dataFactories take their dtype from the numbers that they are given.
	dataFactories = setOf("tensor as_tensor from_numpy full arange scalar_tensor")
)

// isFactory reports whether an operation makes a tensor anew, and takes its device and its dtype as arguments.
func isFactory(op *optable.Op) bool {
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	return floatFactories[name] || intFactories[name] || dataFactories[name] || followsInput(name)
}

func followsInput(name string) bool {
	return strings.HasSuffix(name, "_like") || name == "new" || strings.HasPrefix(name, "new_")
}

// makesEmpty reports whether a factory is given the size 0. Many operations take an empty tensor on any device and of any dtype.
func (c *call) makesEmpty() bool {
	sizes := c.args.Positional
	if list := py.AsList(c.args.At(0)); list != nil {
		sizes = list.Values()
	}
	return (c.stem == "zeros" || c.stem == "ones" || c.stem == "empty") && slices.Contains(sizes, py.Value(int64(0)))
}

// byDefault gives a default's cases the running code as their origin.
func byDefault[T meta.Aspect[T]](st *State, fact *meta.Fact[T]) *meta.Fact[T] {
	origin := st.origin(meta.Default)
	return mapFact(st, fact, func(value T, _ *meta.Origin) (T, *meta.Origin) { return value, origin })
}

func (c *call) factoryDevice() *meta.Fact[meta.Device] {
	var usual *meta.Fact[meta.Device]
	switch data := c.at(0); {
	case c.args.Open:
		return nil
	case followsInput(c.stem):
		usual = gather(c.State, data, deviceAspect)
	case c.stem == "from_numpy":
		usual = meta.Sure(meta.CPU, c.origin(meta.Default))
	case c.stem != "tensor" && c.stem != "as_tensor":
		usual = byDefault(c.State, c.defaults.Device)
	default:
		usual = collect(c.State, data, c.deviceOfCopy)
	}
	device := c.arg("device")
	if given := c.isGiven(device); given != guard.False {
		return either(c.State, given, c.ReadDevice(device), usual)
	}
	return usual
}

// deviceOfCopy is the device of torch.tensor(data): a tensor's own, or else the default. An unknown may be either.
func (st *State) deviceOfCopy(data py.Value) *meta.Fact[meta.Device] {
	if _, isArray := st.Array(data); isArray || st.tensors.KindOf(data) == tensor.NotTensor {
		return byDefault(st, st.defaults.Device)
	}
	if st.defaults.Device.Only() != meta.CPU {
		return nil
	}
	return gather(st, data, deviceAspect)
}

func (c *call) factoryDType() *meta.Fact[meta.DType] {
	var usual *meta.Fact[meta.DType]
	switch {
	case c.args.Open:
		return nil
	case followsInput(c.stem):
		usual = gather(c.State, c.at(0), dtypeAspect)
	case floatFactories[c.stem] || c.stem == "scalar_tensor":
		usual = byDefault(c.State, c.defaults.DType)
	case intFactories[c.stem]:
		usual = meta.Sure(meta.Int64, c.origin(meta.Default))
	default:
		usual = solve(c, (*call).inferredDType)
	}
	dtype := c.arg("dtype")
	if given := c.isGiven(dtype); given != guard.False {
		return either(c.State, given, c.ReadDType(dtype), usual)
	}
	return usual
}

// inferredDType is the dtype that a factory infers from its arguments.
func (c *call) inferredDType() (dtype meta.DType, origin *meta.Origin) {
	data := c.at(0)
	switch c.stem {
	case "full":
		data = c.arg("fill_value")
	case "arange":
		data = c.In.Tuple(slices.DeleteFunc([]py.Value{c.at(0), c.at(1), c.at(2)}, func(v py.Value) bool { return v == nil })...)
	}
	dtype = c.dtypeOfData(data, 0)
	// Before 1.7, torch.full gave floats for any number.
	if c.stem == "full" && dtype.IsIntegral() && c.holds(c.below(1, 7)) {
		return 0, nil
	}
	// An array enters PyTorch here, so this is the place to give it another dtype.
	if _, origin = c.dtype(data); origin == nil {
		origin = c.origin(meta.Default)
	}
	return dtype, origin
}

// empty returns the facts of torch.empty(sizes, device=device, dtype=dtype).
func (st *State) empty(sizes, device, dtype py.Value) meta.Meta {
	if !st.isExact() {
		return meta.Meta{}
	}
	var to Conversion
	to.readDevice(st, device)
	to.readDType(st, dtype)
	facts := st.Converted(st.defaults, to)
	facts.Shape = (&call{State: st}).solveShape(func(c *call) *meta.Shape { return c.sizedBy(sizes) })
	return facts
}

// Legacy gives the result of torch.FloatTensor(...), or of its kin, its facts.
func (st *State) Legacy(result py.Value, args py.Args) py.Value {
	if !st.isExact() {
		return result
	}
	class, c := args.At(0), &call{State: st, name: "torch.Tensor", args: args}
	facts := meta.Meta{Device: meta.Sure(st.deviceOfType(class), st.origin(meta.Default)), DType: st.ReadDType(class)}
	if class == st.TensorClass() && st.defaults.Device.Only() == meta.CPU {
		facts = meta.Meta{Device: byDefault(st, st.defaults.Device), DType: byDefault(st, st.defaults.DType)}
		// Of a tensor it makes an alias.
		if _, isArray := st.Array(args.At(1)); isArray {
			facts.DType = nil
		} else if st.tensors.KindOf(args.At(1)) != tensor.NotTensor {
			facts.Device, facts.DType = gather(st, args.At(1), deviceAspect), nil
		}
	}
	facts.Shape = c.solveShape((*call).legacyShape)
	return Set(result, facts)
}

// legacyShape reads either sizes or data.
func (c *call) legacyShape() *meta.Shape {
	first := c.value(c.args.At(1))
	if list := py.AsList(first); len(c.args.Positional) > 2 || isInteger(first) {
		return c.sized(1)
	} else if list != nil && list.Kind == py.TupleKind {
		return nil // a torch.Size is sizes, and any other tuple is data
	}
	return c.shapeOfData(first, 0)
}

func (c *call) factoryShape() *meta.Shape {
	switch c.stem {
	case "zeros", "ones", "empty", "rand", "randn":
		return c.sized(0)
	case "new_zeros", "new_ones", "new_empty":
		return c.sized(1)
	case "full", "new_full":
		return c.sizedBy(c.arg("size"))
	case "randint":
		size := c.args.Named("size")
		if size == nil {
			size = c.args.At(len(c.args.Positional) - 1)
		}
		return c.sizedBy(size)
	case "tensor", "as_tensor", "from_numpy":
		return withOrder(c.shapeOfData(c.at(0), 0), "")
	case "new_tensor":
		return withOrder(c.shapeOfData(c.at(1), 0), "")
	case "scalar_tensor":
		return contiguous()
	case "arange":
		return contiguous(c.rangeLength())
	case "linspace", "logspace":
		return contiguous(c.size(c.arg("steps")))
	case "eye":
		if columns := c.given(c.at(1)); columns != nil {
			return contiguous(c.size(c.at(0)), c.size(columns))
		}
		return contiguous(c.size(c.at(0)), c.size(c.at(0)))
	case "randperm", "hann_window", "hamming_window", "blackman_window", "bartlett_window", "kaiser_window":
		return contiguous(c.size(c.at(0)))
	}
	if strings.HasSuffix(c.stem, "_like") {
		return withoutOuter(c.sameShape())
	}
	return nil
}

func (c *call) rangeLength() meta.Size {
	start, end := c.given(c.at(0)), c.given(c.at(1))
	if end == nil {
		start, end = int64(0), start
	} else if start == nil {
		start = int64(0)
	}
	step, stepKnown := c.integer(c.at(2), 1)
	from, startKnown := start.(int64)
	if to, endKnown := end.(int64); endKnown && startKnown && stepKnown && step != 0 {
		return meta.Constant(int64(math.Ceil(float64(to-from)/float64(step))), c.In.Here())
	}
	if startKnown && from == 0 && stepKnown && step == 1 && isInteger(end) {
		return c.size(end)
	}
	return meta.Size{}
}
