package optim

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/tensor"
)

func (st *State) hold(optimizer any, leaf tensor.Base) {
	st.held[optimizer], st.holders[leaf.Variable] = append(st.held[optimizer], leaf), optimizer
}

// noteFrozen tells a backward whose loss may lack a graph on which paths the optimizer behind that loss has nothing to train.
func (st *State) noteFrozen(task *autograd.GraphTask) {
	if task.Requires == guard.True || task.MeantToFail || task.IsGrad {
		return
	}
	for _, root := range task.Roots {
		parameter := root.Frozen
		if parameter == nil {
			continue
		}
		frozen, holds, trains := &event.Frozen{Leaf: parameter.Leaf, At: parameter.FrozenAt}, guard.False, guard.False
		for _, held := range st.held[st.holders[parameter]] {
			frozen.Held, trains = append(frozen.Held, held.Leaf), st.Guards.Or(trains, st.Guards.And(held.Guard, held.RequiresGrad))
			if held.Variable == parameter {
				holds = st.Guards.Or(holds, held.Guard)
			}
		}
		if frozen.Guard = st.Guards.Unless(st.Guards.And(root.Guard, holds), trains); frozen.Guard != guard.False {
			task.Frozen = frozen
			return
		}
	}
}
