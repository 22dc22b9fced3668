package tensor

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// inference says that memory was allocated in inference mode, where the guard holds. It then has no version counter.
type inference struct {
	guard   guard.Guard
	maker   *event.Operation
	entered *site.Site
}

func (st *State) setInferenceMode(call py.Args) py.Value {
	enabled := st.In.Truth(call.At(0))
	if enabled != guard.False && !st.In.Possible(st.InferenceMode) {
		st.inferenceAt = st.In.Here()
	}
	st.InferenceMode = st.assignMode(&st.inferenceChanges, st.InferenceMode, enabled)
	return py.None
}

// NoteAllocation is told of a result that surely has new memory.
func (st *State) NoteAllocation(t *Tensor, maker *event.Operation) {
	if st.InferenceMode == guard.False {
		return
	}
	if g := st.In.Simplify(st.InferenceMode); g != guard.False {
		t.Own().Storages[0].inference = &inference{g, maker, st.inferenceAt}
	}
}

// inheritInference covers a result that may be a copy or an alias. In inference mode, it is an inference tensor if its source is.
func (st *State) inheritInference(t *Tensor, of []Operand) {
	if len(of) == 1 && len(of[0].Storages) == 1 && of[0].Storages[0].inference != nil && st.In.Certain(st.InferenceMode) {
		t.Own().Storages[0].inference = of[0].Storages[0].inference
	}
}

// checkSavable logs a node's attempt to save an inference tensor, where g holds.
func (st *State) checkSavable(n *Node, o Operand, s *Storage, g guard.Guard) {
	if made := s.inference; made != nil {
		g = st.Guards.Unless(st.Guards.All(g, made.guard, n.Guard, n.Live), st.InferenceMode)
		st.LogFailure(g, &event.InferenceSaved{Guard: g, Maker: made.maker, Saver: n.Operation, Entered: made.entered, Tensor: Describe(o.Via, o.Variable)})
	}
}
