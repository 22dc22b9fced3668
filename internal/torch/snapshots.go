package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/eval"
)

// stateDictEntry says which parameter a tensor of a state_dict, or an alias of one, shows.
type stateDictEntry struct {
	taken *event.Moment
	leaf  *event.Leaf
}

func init() {
	register(map[string]native{
		// load_state(module, state)
		"_torch.load_state": func(w *World, call args) value {
			w.overwriteParameters(call.At(0))
			return w.useSnapshot(call.At(1), call.At(0))
		},
		"torch.save": func(w *World, call args) value { return w.useSnapshot(call.Get(0, "obj"), nil) },
	})
}

func (w *World) overwriteParameters(module value) {
	write := &event.Write{Operation: w.operation("load_state_dict", "")}
	for _, m := range w.members(module, parameters, true).found {
		if t := tensorOf(m.value); t.own().leaf != nil && !t.own().leaf.Summary {
			w.bump([]operand{{base: base{m.guard, t.own()}, tensor: t}}, write)
		}
	}
}

// snapshotOf returns the entry of a state_dict for a parameter or a buffer.
func (w *World) snapshotOf(member value, taken *event.Moment) value {
	entry := w.detached(member)
	if t := tensorOf(member); t != nil && t.own().leaf != nil && w.Log.Wants(event.StateDicts) {
		tensorOf(entry).own().entry, w.hasStateDict = &stateDictEntry{taken, t.own().leaf}, true
	}
	return entry
}

// shareSnapshot records that a new tensor has the memory of its operand.
func shareSnapshot(alias *eval.Symbol, of []operand) {
	if len(of) == 1 {
		tensorOf(alias).own().entry = of[0].entry
	}
}

// useSnapshot logs the snapshots in a state that is loaded into a module, or saved if that is nil.
func (w *World) useSnapshot(state, module value) value {
	if !w.hasStateDict {
		return eval.None
	}
	uses := map[*event.Moment]*event.StateDictUsed{}
	for _, o := range w.contents(state) {
		shown := o.entry
		if shown == nil {
			continue
		}
		use := uses[shown.taken]
		if use == nil {
			use = &event.StateDictUsed{Moment: w.moment(), Taken: *shown.taken, Saves: module == nil}
			use.Restores = module != nil && slices.ContainsFunc(w.members(module, parameters, true).found, func(m member) bool {
				return tensorOf(m.value).own().leaf == shown.leaf
			})
			uses[shown.taken] = use
			w.Log.Add(use)
		}
		use.Leaves = append(use.Leaves, event.Gradient{Leaf: shown.leaf, Guard: o.guard})
	}
	return eval.None
}
