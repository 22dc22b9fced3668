package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// noteFreezing is told before requires_grad is set.
func (st *State) noteFreezing(v *Variable, wanted guard.Guard) {
	if v.Leaf != nil && v.Leaf.IsParameter && wanted != guard.True && v.RequiresGrad != guard.False {
		v.FrozenAt, st.HasFrozen = st.In.Here(), true
	}
}

// NoteThawing logs code that may turn requires_grad on for a parameter which seems frozen.
func (st *State) NoteThawing() {
	if st.HasFrozen {
		st.Log.Add(&event.Unfollowed{Moment: st.Now(), Method: "requires_grad_"})
	}
}

// IsKnownParameter reports whether a value is one parameter that the run has seen being made.
func IsKnownParameter(v py.Value) bool {
	t := Of(v)
	return t != nil && len(t.Bases) == 1 && !t.IsView && t.Own().Leaf != nil && t.Own().Leaf.IsParameter && !t.Own().Leaf.Assumed
}

// InheritFrozen notes that a result is computed from a parameter which an optimizer holds, and which may be frozen.
func (v *Variable) InheritFrozen(operands []Operand) {
	for _, o := range operands {
		switch {
		case v.Frozen != nil:
			return
		case o.FrozenAt != nil && o.RequiresGrad != guard.True && o.Leaf.Optimized:
			v.Frozen = o.Variable
		default:
			v.Frozen = o.Frozen
		}
	}
}
