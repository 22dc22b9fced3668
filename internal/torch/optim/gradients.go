package optim

import (
	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

func (st *State) useGradients(action event.GradientAction, leaves []tensor.Operand) {
	use, here := st.latestUse[action], st.In.Here()
	if use == nil || use.Clock < st.engine.BackwardAt || len(leaves) != 1 || here == nil || use.Site == nil || use.Site.Node != here.Node {
		use = &event.GradientUse{Moment: st.Now(), Action: action, Singly: !st.In.InLibrary()}
		st.latestUse[action] = use
		st.Log.Add(use)
	}
	for _, o := range leaves {
		use.Leaves = append(use.Leaves, event.Gradient{Leaf: o.Leaf, Guard: st.Guards.And(st.In.Paths, o.Guard)})
	}
}

// ReadGradient is a read of the attribute grad.
func (st *State) ReadGradient(leaf tensor.Operand) {
	st.useGradients(event.Read, []tensor.Operand{leaf})
	st.gradOwners[tensor.Of(leaf.Grad).Own().Storages[0].Storage] = leaf.Variable
}

// WatchGradients is told that the program asks to see the gradients inside a graph.
func (st *State) WatchGradients() { st.Log.Add(&event.GradientWatched{Clock: st.In.Tick()}) }

// AssignGradient is a write of the attribute grad.
func (st *State) AssignGradient(object *py.Symbol, assigned py.Value) {
	action := event.Replaced
	if assigned == py.None {
		action = event.Cleared
	}
	if leaves := st.tensors.Leaves(object); len(leaves) > 0 {
		st.useGradients(action, leaves)
	} else {
		st.NoteUnknownMethod("zero_grad")
	}
}

// WriteGradients notices an in-place operation that overwrites a gradient.
func (st *State) WriteGradients(targets []tensor.Operand, op *event.Operation) {
	switch op.Name {
	case "zero_", "zeros_", "_foreach_zero_":
		st.Overwrite(targets, event.Cleared)
	case "fill_", "copy_", "mul_", "*=", "item assignment":
		st.Overwrite(targets, event.Replaced)
	}
}

// Overwrite logs an action on those of some tensors that are gradients.
func (st *State) Overwrite(targets []tensor.Operand, action event.GradientAction) {
	for _, o := range targets {
		if o.Via.Name == "grad" {
			st.NoteUnknownMethod("zero_grad") // the gradient of something unknown
		}
		for _, s := range o.Storages {
			if leaf := st.gradOwners[s.Storage]; leaf != nil {
				st.useGradients(action, []tensor.Operand{{Base: tensor.Base{Guard: o.Guard, Variable: leaf}}})
			}
		}
	}
}

// ShareGradient is told of the result of .data, through which a gradient can be overwritten too.
func (st *State) ShareGradient(data *tensor.Tensor, of []tensor.Operand) {
	if len(of) == 1 && len(of[0].Storages) == 1 {
		if leaf := st.gradOwners[of[0].Storages[0].Storage]; leaf != nil {
			st.gradOwners[data.Own().Storages[0].Storage] = leaf
		}
	}
}

// HasReadGradients reports whether the program has read a gradient since the latest backward.
func (st *State) HasReadGradients() bool {
	read := st.latestUse[event.Read]
	return read != nil && read.Clock > st.engine.BackwardAt
}
