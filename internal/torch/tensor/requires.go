package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// RequiresGrad returns the condition under which one of the operands requires grad.
func (st *State) RequiresGrad(operands []Operand) guard.Guard {
	some, same := guard.False, len(operands) > 0
	for _, o := range operands {
		some = st.Guards.Or(some, st.Guards.And(o.Guard, o.RequiresGrad))
		same = same && o.RequiresGrad == operands[0].RequiresGrad
	}
	if same && len(operands) > 1 && st.In.Certain(st.Guards.Or(some, st.Guards.Not(operands[0].RequiresGrad))) {
		return operands[0].RequiresGrad
	}
	return st.In.Simplify(some)
}

// IsLeaf returns the condition under which a variable has no grad_fn.
func (st *State) IsLeaf(v *Variable) guard.Guard {
	leaf := st.Guards.Not(v.RequiresGrad)
	for _, l := range v.History {
		if l.LeafVariable != nil {
			leaf = st.Guards.Or(leaf, l.Guard)
		}
	}
	return leaf
}

// HasGradFn returns the condition under which a tensor has a grad_fn.
func (st *State) HasGradFn(operands []Operand) guard.Guard {
	some := guard.False
	for _, o := range operands {
		produced := o.RequiresGrad
		if !o.IsView {
			produced = st.Guards.Not(st.IsLeaf(o.Variable))
		}
		some = st.Guards.Or(some, st.Guards.And(o.Guard, produced))
	}
	return some
}

// Scope is the current path as seen from a variable: True if all who hold it are on that path.
func (st *State) Scope(v *Variable, g guard.Guard) guard.Guard {
	if g = st.Guards.And(st.In.Paths, g); st.Guards.Implies(v.Born, g) {
		return guard.True
	}
	return g
}

// RebaseHistory makes a node the variable's producer where g holds.
func (st *State) RebaseHistory(v *Variable, g guard.Guard, producer *Node) {
	history := make([]Link, 0, len(v.History)+1)
	for _, l := range v.History {
		if l.Guard = st.Guards.Unless(l.Guard, g); l.Guard != guard.False {
			history = append(history, l)
		}
	}
	if producer != nil && g != guard.False {
		history = append(history, Link{g, producer})
	}
	v.History = history
}

// SetRequiresGrad is requires_grad_(wanted) on the paths where g holds.
func (st *State) SetRequiresGrad(v *Variable, g, wanted guard.Guard) {
	if v.Leaf != nil && !v.Leaf.Assumed {
		st.In.NoteProgress()
	}
	g = st.Scope(v, g)
	st.noteFreezing(v, wanted)
	if fresh := st.Guards.All(g, wanted, st.Guards.Not(v.RequiresGrad)); fresh != guard.False {
		st.RebaseHistory(v, fresh, st.gradAccumulator(v))
	}
	v.RequiresGrad = st.Guards.If(g, wanted, v.RequiresGrad)
}

// RequireGrad is requires_grad_(wanted) on whatever tensors a value can be.
func (st *State) RequireGrad(object py.Value, wanted guard.Guard) {
	st.In.Each(object, func(object py.Value) {
		if wanted != guard.False && !IsKnownParameter(object) {
			st.NoteThawing()
		}
		symbol, ok := object.(*py.Symbol)
		if !ok || st.Adopt(symbol) == nil {
			return
		}
		for t := Of(symbol); len(t.Sources) > 0 && (t.IsSelf || !t.IsView); t = t.Sources[0].Tensor {
			for _, o := range t.Sources {
				o.MayRequireGrad = true
			}
		}
		// A view of plain data becomes a leaf of its own.
		if t, of := Of(symbol), st.Operands(symbol, true); t.IsView && st.Guards.Proven(st.RequiresGrad(of)) == guard.False {
			st.makeAlias(symbol, t, of)
		}
		for _, o := range st.Operands(symbol, true) {
			st.SetRequiresGrad(o.Variable, o.Guard, wanted)
		}
	})
}

// gradAccumulator returns the node in which a leaf's gradient ends.
func (st *State) gradAccumulator(v *Variable) *Node {
	for _, l := range v.History {
		if l.LeafVariable == v {
			return l.Node
		}
	}
	if v.Leaf == nil {
		v.Leaf = &event.Leaf{Made: st.In.Here()}
		v.Leaf.Cut, _ = v.Symbol.Origin.(*event.Cut)
	}
	return &Node{Operation: &event.Operation{Moment: event.Moment{Site: v.Leaf.Made}}, Live: guard.True, LeafVariable: v}
}

// SetGrad records whether a tensor has a gradient from now on.
func (st *State) SetGrad(o Operand, has guard.Guard) {
	st.In.NoteProgress()
	o.HasGrad = st.Guards.If(st.Scope(o.Variable, o.Guard), has, o.HasGrad)
}

// IsAttached reports whether an operand may require grad for a known reason.
func (st *State) IsAttached(o Operand) bool {
	return o.RequiresGrad != guard.False && o.RequiresGrad != st.UnknownRequiresGrad
}

// mayTrain reports whether a tensor is known to have a graph on some path.
func (st *State) mayTrain(requires guard.Guard) bool {
	return st.Guards.Proven(requires) != guard.False
}
