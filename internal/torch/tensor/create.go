package tensor

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

// NewTensor makes a tensor with storage of its own and no graph.
func (st *State) NewTensor(sources ...py.Value) (*py.Symbol, *Tensor) {
	symbol := st.In.Derived(sources...)
	t := st.Attach(symbol)
	st.Confirm(symbol, t)
	return symbol, t
}

// wholeTensor keeps the parts of a tensor that is no view in one allocation.
type wholeTensor struct {
	Tensor
	Variable
	Storage
	base   [1]Base
	shared [1]StorageRef
}

// Attach gives a symbol a storage and no graph, without saying that it is a tensor.
func (st *State) Attach(symbol *py.Symbol) *Tensor {
	all := st.tensorSlab.New()
	all.Owner = &all.Variable
	all.shared[0] = StorageRef{guard.True, &all.Storage}
	all.Storages, all.Symbol, all.Born = all.shared[:], symbol, st.In.Paths
	all.base[0] = Base{guard.True, &all.Variable}
	all.Bases, all.Made = all.base[:], st.In.Here()
	symbol.Facts = &all.Tensor
	return &all.Tensor
}

// Confirm records that a symbol is a tensor.
func (st *State) Confirm(symbol *py.Symbol, t *Tensor) {
	if !t.IsCertain {
		t.IsCertain, symbol.NotNone, symbol.Class = true, true, st.TensorClass()
	}
}

// Adopt returns the facts of a symbol that is used as a tensor. If it is an unknown, it may have any graph.
func (st *State) Adopt(symbol *py.Symbol) *Tensor {
	if symbol.Facts != nil || symbol.Class != nil || symbol.Path != "" {
		return Of(symbol)
	}
	t := st.Attach(symbol)
	v := t.Own()
	t.Made, t.Permuted, v.Born, v.RequiresGrad = nil, true, guard.True, st.UnknownRequiresGrad
	n := st.nodeSlab.New()
	n.Operation, n.Live, n.Lost = st.OperationSlab.New(), v.RequiresGrad, true
	n.Loss = symbol.Loss
	// A chain of any length would cost as much stack.
	if operand := symbol.Operand; operand != nil && (operand.Operand == nil || operand.Operand.Operand == nil) {
		st.Connect(n, st.Operands(operand, false), guard.True)
	}
	n.Clock = st.In.Tick()
	st.SetOrigin(v, n)
	return t
}

// Data returns an input from outside the model: a tensor, or a structure of them, without a graph.
func (st *State) Data(perRank bool) *py.Symbol {
	symbol := st.In.Derived()
	symbol.PerRank = perRank
	st.Attach(symbol)
	return symbol
}

// Activation returns the output of some earlier part of a network: a tensor with a graph, or a structure of them.
func (st *State) Activation() py.Value {
	symbol := st.In.Derived()
	t := st.Attach(symbol)
	t.Own().RequiresGrad = guard.True
	t.Own().History = []Link{{guard.True, &Node{Operation: st.NewOperation("input", ""), Live: guard.True}}}
	return symbol
}

// Parameter is nn.Parameter(data, requires_grad).
func (st *State) Parameter(call py.Args) py.Value {
	symbol, t := st.NewTensor()
	symbol.Class, t.DType = st.ParameterClass(), optable.Floating
	v := t.Own()
	v.Leaf = &event.Leaf{Made: st.In.Here(), IsParameter: true, Assumed: call.Named("assumed") == true, Sampled: site.InSample(st.In.InPass, 0)}
	v.Leaf.Summary, v.Leaf.Exact = call.Named("summary") == true, call.Named("exact") == true
	st.NoteBirth(v.Leaf)
	st.SetRequiresGrad(v, guard.True, st.Flag(call.Get(1, "requires_grad"), guard.True))
	return symbol
}

// NoteBirth dates a parameter, so that what is built before and after it can be told apart.
func (st *State) NoteBirth(leaf *event.Leaf) {
	leaf.Born = st.In.Tick()
	st.LatestParameter = leaf.Born
}

// buffer is nn.Buffer(data): an alias without a history, which a module registers when it is assigned.
func (st *State) buffer(call py.Args) py.Value {
	symbol := st.Detach(call.At(0))
	symbol.Class = st.Class("torch.nn.Buffer")
	if st.KindOf(call.At(0)) == SurelyTensor {
		st.RequireGrad(symbol, st.RequiresGrad(st.Operands(call.At(0), false)))
	}
	return symbol
}

// LegacyConstructor is torch.FloatTensor(data) or one of its kin. Of a tensor it makes an alias, which keeps the graph.
func (st *State) LegacyConstructor(call py.Args) py.Value {
	class, data := call.At(0), call.At(1)
	var symbol *py.Symbol
	var t *Tensor
	switch kind := st.KindOf(data); {
	case kind == SurelyTensor && Of(data) != nil:
		symbol, t = st.View(st.Operands(data, false), data)
	case kind >= MayCarryGraph && !st.IsIntegral(class):
		symbol, t = st.DifferentiableCopy(st.Operands(data, false), data)
	default:
		symbol, t = st.NewTensor(data)
		st.MarkCut(symbol, "torch.Tensor", st.KnownContents(data))
	}
	t.DType = st.DTypeOf(class)
	return symbol
}

// LostResult is the result of something unknown, through which gradients flow where the guard holds.
func (st *State) LostResult(name string, inputs []Operand, flows guard.Guard, sources ...py.Value) py.Value {
	symbol := st.In.Derived(sources...)
	symbol.NotNone = false
	if flows != guard.True {
		symbol.PerRank, symbol.Origin = false, nil
	}
	t := st.Attach(symbol)
	t.Permuted = true
	n := st.NewNode(name, "")
	n.Lost = flows != guard.True
	st.Connect(n, inputs, flows)
	st.Produce(t.Own(), n, st.Guards.And(flows, st.RequiresGrad(inputs)))
	return symbol
}

// OneOf is an unknown item of a list of tensors without graphs, which has none either. For any other list it is nil.
func (st *State) OneOf(list *py.List) py.Value {
	items := list.Values()
	for _, item := range items {
		if slices.ContainsFunc(st.In.Alternatives(item), func(a py.Guarded) bool { return Of(a.Value) == nil }) {
			return nil
		}
	}
	if len(items) == 0 || st.RequiresGrad(st.Contents(list)) != guard.False {
		return nil
	}
	return st.LostResult("[]", nil, guard.False, items...)
}

// PartOf gives a field or an item of a structure of tensors the structure's graph.
func (st *State) PartOf(whole, part *py.Symbol) *py.Symbol {
	if part.Facts == nil && part.Class == nil {
		source := Of(whole)
		t := st.Attach(part)
		t.Made, t.Permuted, t.InBatch = source.Made, source.Permuted, source.InBatch
		// A batch that was moved may also hold numbers and objects that stayed behind.
		if device := source.Meta.Device; !source.InBatch || device.Only() == meta.CPU && whole.Attrs == nil {
			t.Meta.Device = device
		}
		v := t.Own()
		v.Born, v.History, v.RequiresGrad, v.IsPart = source.Own().Born, nil, guard.False, true
		if shared := source.Own().Storages; len(source.Bases) == 1 && len(shared) == 1 {
			v.Storages[0].inference = shared[0].inference
		}
		for _, b := range source.Bases {
			v.RequiresGrad = st.Guards.Or(v.RequiresGrad, st.Guards.And(b.Guard, b.RequiresGrad))
			st.In.Spend(len(b.History) / 8)
			for _, l := range b.History {
				l.Guard = st.Guards.And(b.Guard, l.Guard)
				v.History = append(v.History, l)
			}
		}
	}
	if Of(whole).InBatch {
		part.NotNone, part.NotEmpty = true, true
	}
	// A structure that has moved in place no longer vouches for its parts.
	if t := Of(part); t != nil && t.InBatch && Of(whole).Meta.Device == nil {
		t.Meta.Device = nil
	}
	return part
}
