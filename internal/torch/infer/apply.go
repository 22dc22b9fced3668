package infer

import (
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// stem returns the name that the spellings of an operation share: add for torch.add, Tensor.add_ and Tensor.__radd__.
func stem(op *optable.Op) string {
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	if operator, isOperator := strings.CutPrefix(name, "__"); isOperator {
		name = strings.TrimSuffix(operator, "__")
		if rest := name[1:]; name[0] == 'i' && op.Mutates == 0 || name[0] == 'r' && optable.Lookup("Tensor.__"+rest+"__") != nil {
			return rest
		}
	} else if strings.Count(op.Name, ".") > 1 && !strings.HasPrefix(op.Name, "torch.nn.functional.") {
		name = strings.TrimPrefix(op.Name, "torch.") // linalg.norm is not norm
	}
	return strings.TrimSuffix(name, "_")
}

// traits is what follows from an operation's name.
type traits struct {
	// stem is the name that all its spellings share.
	stem                string
	isFactory, converts bool
	shapeRule           shapeRule
}

func (st *State) traitsOf(op *optable.Op) traits {
	known, ok := st.traits[op.Name]
	if !ok {
		known = traits{stem: stem(op), isFactory: isFactory(op)}
		if strings.HasPrefix(op.Name, "Tensor.") {
			_, known.converts = st.ReadConversion(known.stem, py.Args{})
		}
		if known.shapeRule = shapeRules[known.stem]; known.isFactory {
			known.shapeRule = (*call).factoryShape
		}
		st.traits[op.Name] = known
	}
	return known
}

// isReflected reports whether the operation is one such as __rsub__, whose operands stand in the other order.
func (c *call) isReflected() bool { return c.op.Name == "Tensor.__r"+c.stem+"__" }

// Apply gives the results of an operation from the table their facts. The name is the one that the user would say.
func (st *State) Apply(op *optable.Op, name string, args py.Args, result py.Value) {
	if st.IsSpent() {
		return
	}
	defer st.Charge(st.Guards.Work())
	c := st.spareCall
	if st.spareCall = nil; c == nil {
		c = new(call)
	}
	*c = call{State: st, name: name, traits: st.traitsOf(op), op: op, args: args, result: result, forks: c.forks[:0]}
	c.apply()
	st.spareCall = c
}

func (c *call) apply() {
	st, op, args, result := c.State, c.op, c.args, c.result
	if op.Returns == optable.Plain {
		if c.stem == "numpy" {
			c.toNumpy(result)
		}
		return
	}
	if c.converts {
		conversion, _ := c.ReadConversion(c.stem, args.After(1))
		st.convert(c.at(0), conversion, result)
		return
	}
	if c.isFactory && c.makesEmpty() {
		return
	}
	if !st.isExact() {
		c.passDeviceOn(result)
		return
	}
	facts := meta.Meta{Device: c.resultDevice(), DType: c.resultDType(0), Shape: c.resultShape()}
	switch out := args.Named("out"); {
	case out != nil && out != py.None:
		st.Change(out, func(old meta.Meta) meta.Meta { return meta.Meta{Device: old.Device, DType: old.DType} })
	case op.Mutates >= 0 && !op.WritesAside():
		if reshapesInPlace[c.stem] {
			c.reshapeInPlace(c.at(0), facts.Shape)
		}
	case op.Returns == optable.Single && len(op.Params) > 0 && result == c.at(0):
		// It was taken to return its input, which now stands for both.
		if t := tensor.Of(result); t != nil && c.stem == "contiguous" && !t.Meta.Shape.Only().IsContiguous() {
			t.Meta.Shape = mapFact(st, t.Meta.Shape, unordered)
		}
	default:
		c.give(result, facts)
		c.checkMade(result)
	}
}

// reshapesInPlace holds the operations whose forms with an underscore change the shape of their tensor.
var reshapesInPlace = setOf("squeeze unsqueeze t transpose swapaxes swapdims as_strided")

func (c *call) reshapeInPlace(target py.Value, shape *meta.Fact[*meta.Shape]) {
	c.Change(target, func(old meta.Meta) meta.Meta { return meta.Meta{Device: old.Device, DType: old.DType, Shape: shape} })
}

// give sets the facts of a new result, or of each in a tuple.
func (c *call) give(result py.Value, facts meta.Meta) {
	list := py.AsList(result)
	if list == nil {
		Set(result, facts)
		return
	}
	for i, item := range list.Items {
		own := facts
		if c.op.Returns == optable.Tuple && i > 0 && c.isExact() {
			own.DType = c.resultDType(i)
		}
		Set(item.Value, own)
	}
	if more := list.More; more != nil {
		list.More = func() py.Value { return Set(more(), facts) }
	}
	if c.op.Returns == optable.Sequence {
		c.sizePieces(list, facts)
	}
}

// Set gives a new tensor its facts, and returns it.
func Set(result py.Value, facts meta.Meta) py.Value {
	if t := tensor.Of(result); t != nil {
		t.Meta = facts
	}
	return result
}

// passDeviceOn is for a model's own computations, which stand for others: they stay on the GPU, and no more is known.
func (c *call) passDeviceOn(result py.Value) {
	if len(c.op.Params) == 0 || c.op.Mutates >= 0 || result == c.at(0) || c.isFactory {
		return
	}
	device := gather(c.State, c.at(0), deviceAspect)
	if device.Where(c.Guards, meta.Device.IsCUDA) == guard.False {
		return
	}
	c.give(result, meta.Meta{Device: mapFact(c.State, device, func(device meta.Device, origin *meta.Origin) (meta.Device, *meta.Origin) {
		if !device.IsCUDA() {
			return 0, nil
		}
		return device, origin
	})})
}
