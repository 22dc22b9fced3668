package nn

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

func (st *State) overwriteParameters(module py.Value) {
	write := &event.Write{Operation: st.NewOperation("load_state_dict", "")}
	for _, m := range st.Members(module, Parameters, true) {
		if t := tensor.Of(m.Value); t.Own().Leaf != nil && !t.Own().Leaf.Summary {
			st.tensors.BumpVersion([]tensor.Operand{{Base: tensor.Base{Guard: m.Guard, Variable: t.Own()}, Tensor: t}}, write)
		}
	}
}

// replaceParameters gives each parameter other memory than what earlier operations have saved.
func (st *State) replaceParameters(module py.Value) {
	for _, m := range st.Members(module, Parameters, true) {
		st.tensors.RenewStorage(tensor.Of(m.Value).Own(), m.Guard)
	}
}

// stateDict maps names to detached aliases of a module's parameters and buffers.
func (st *State) stateDict(call py.Args) py.Value {
	state, taken := st.In.NewDict(), st.Now()
	for _, kind := range []MemberKind{Parameters, Buffers} {
		for _, m := range st.Members(call.At(0), kind, true) {
			st.In.Under(m.Guard, func() { st.In.Put(state, m.Name, st.entryOf(m.Value, &taken)) })
		}
	}
	return state
}

// entryOf returns the entry of a state_dict for a parameter or a buffer.
func (st *State) entryOf(member py.Value, taken *event.Moment) py.Value {
	entry := st.tensors.Detach(member)
	if t := tensor.Of(member); t != nil && t.Own().Leaf != nil && st.Log.Wants(event.StateDicts) {
		tensor.Of(entry).Own().StateDictEntry, st.hasStateDict = &tensor.StateDictEntry{Taken: taken, Leaf: t.Own().Leaf}, true
	}
	return entry
}

// useStateDict logs the snapshots in a state that is loaded into a module, or saved if that is nil.
func (st *State) useStateDict(state, module py.Value) py.Value {
	if !st.hasStateDict {
		return py.None
	}
	uses := map[*event.Moment]*event.StateDictUsed{}
	for _, o := range st.tensors.Contents(state) {
		shown := o.StateDictEntry
		if shown == nil {
			continue
		}
		use := uses[shown.Taken]
		if use == nil {
			use = &event.StateDictUsed{Moment: st.Now(), Taken: *shown.Taken, Saves: module == nil}
			use.Restores = module != nil && slices.ContainsFunc(st.Members(module, Parameters, true), func(m Member) bool {
				return tensor.Of(m.Value).Own().Leaf == shown.Leaf
			})
			uses[shown.Taken] = use
			st.Log.Add(use)
		}
		use.Leaves = append(use.Leaves, event.Gradient{Leaf: shown.Leaf, Guard: o.Guard})
	}
	return py.None
}
