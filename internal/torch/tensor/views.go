package tensor

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

// View returns a tensor that shows the operands' memory and follows their graphs.
func (st *State) View(of []Operand, source py.Value) (*py.Symbol, *Tensor) {
	if len(of) == 0 || len(of) > st.Limits.ViewBases {
		return st.DifferentiableCopy(of, source)
	}
	symbol := st.In.Derived(source)
	t := st.viewSlab.New()
	t.IsView, t.Made, t.Bases = true, st.In.Here(), st.baseSlab.Slice(len(of))[:0]
	symbol.Facts = t
	t.Inherit(of)
	st.Confirm(symbol, t)
	st.noteViewOf(t, of)
	if !st.In.Certain(st.GradEnabled) {
		if !st.In.Possible(st.GradEnabled) {
			st.makeAlias(symbol, t, of)
			return symbol, t
		}
		t.Bases = append(t.Bases, Base{st.Guards.Not(st.GradEnabled), st.alias(symbol, of)})
	}
	for _, o := range of {
		t.Bases = append(t.Bases, Base{st.Guards.And(o.Guard, st.In.Simplify(st.GradEnabled)), o.Variable})
	}
	return symbol, t
}

// alias returns a variable without a graph on the operands' memory.
func (st *State) alias(symbol *py.Symbol, of []Operand) *Variable {
	v := st.variableSlab.New()
	v.Symbol, v.Born, v.aliased = symbol, st.In.Paths, true
	for _, o := range of {
		st.In.Spend(len(o.Storages) / 8)
		for _, s := range o.Storages {
			v.Storages = st.storageSlab.Append(v.Storages, StorageRef{st.Guards.And(o.Guard, s.Guard), s.Storage})
		}
	}
	return v
}

func (st *State) makeAlias(symbol *py.Symbol, t *Tensor, of []Operand) {
	t.Bases, t.IsView = st.baseSlab.Clone(Base{guard.True, st.alias(symbol, of)}), false
}

// Detach is detach(): the same memory and version, without the graph.
func (st *State) Detach(source py.Value) *py.Symbol {
	of := st.Operands(source, true)
	symbol, t := st.NewTensor(source)
	t.Inherit(of)
	st.makeAlias(symbol, t, of)
	t.Meta = st.MetaOf(source)
	st.MarkCut(symbol, "detach", of)
	ShareStateDictEntry(symbol, of)
	return symbol
}

const copyName = "copy"

// MayBeSource reports whether a tensor comes from a conversion that is taken for a copy, and may as well have returned its input.
func (o Operand) MayBeSource() bool {
	return !o.IsView && slices.ContainsFunc(o.History, func(l Link) bool { return l.Name == copyName })
}

// DifferentiableCopy returns a copy through which gradients flow without anything being saved.
func (st *State) DifferentiableCopy(of []Operand, source py.Value) (*py.Symbol, *Tensor) {
	symbol, t := st.NewTensor(source)
	t.Inherit(of)
	t.Sources = of
	st.inheritInference(t, of)
	n := st.NewNode(copyName, "")
	st.Connect(n, of, guard.True)
	st.Produce(t.Own(), n, st.RequiresGrad(of))
	return symbol, t
}

// ShareStateDictEntry records that a new tensor has the memory of its operand.
func ShareStateDictEntry(alias *py.Symbol, of []Operand) {
	if len(of) == 1 {
		Of(alias).Own().StateDictEntry = of[0].StateDictEntry
	}
}

// Converted returns the condition under which such a conversion has changed the device or the dtype, and so surely copied.
func (st *State) Converted(o Operand) guard.Guard {
	changed := guard.False
	for _, l := range o.History {
		for _, e := range l.Edges {
			if source := Of(e.Via); source != nil {
				moved := differ(st.Guards, source.Meta.Device, o.Meta.Device, meta.Device.Differs)
				cast := differ(st.Guards, source.Meta.DType, o.Meta.DType, func(a, b meta.DType) bool { return a != 0 && b != 0 && a != b })
				changed = st.Guards.Or(changed, st.Guards.All(l.Guard, e.Guard, st.Guards.Or(moved, cast)))
			}
		}
	}
	return changed
}

func differ[T meta.Aspect[T]](guards *guard.Table, a, b *meta.Fact[T], differs func(T, T) bool) guard.Guard {
	some := guard.False
	for c := range a.Cases() {
		some = guards.Or(some, guards.And(c.Guard, b.Where(guards, func(other T) bool { return differs(c.Value, other) })))
	}
	return some
}
