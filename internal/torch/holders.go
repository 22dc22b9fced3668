package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// holders lists the attributes of modules that may hide parameters. They are examined at the next backward,
// when the containers are full.
type holders []holder

type holder struct {
	module *eval.Instance
	name   string
	held   value
	guard  guard.Guard
	store  *site.Store
}

func (w *World) noteAttribute(module *eval.Instance, stored value, store site.Store) {
	attribute, ok := store.Holder.(*syntax.Attribute)
	if !ok || store.Appended {
		return
	}
	switch stored.(type) {
	case *eval.List, *eval.Dict:
	default:
		if t := tensorOf(stored); t == nil || t.isSelf || len(t.bases) == 0 || t.own().requires == guard.False || t.own().leaf != nil && !t.isView {
			return
		}
	}
	// What a forward stores is an activation.
	if w.modes.running == nil && w.IsModule(module.Class) {
		w.holders = append(w.holders, holder{module, attribute.Name, stored, w.in.Path(), w.placed(store)})
	}
}

func (k *walk) noteUnregistered() {
	for _, h := range k.holders {
		found := &event.Unregistered{Guard: h.guard, Store: h.store}
		if !slices.ContainsFunc(k.in.Alternatives(k.in.Get(h.module.Attrs, h.name)), func(a eval.Guarded) bool { return a.Value == h.held }) {
			continue
		}
		if tensorOf(h.held) != nil {
			found.Leaves = k.sources(h)
		} else {
			k.examineContainer(h, found)
		}
		if len(found.Leaves) == 0 {
			continue
		}
		found.Registered = k.parametersOf(h.module)
		found.Leaves = slices.DeleteFunc(found.Leaves, func(leaf *event.Leaf) bool { return slices.Contains(found.Registered, leaf) })
		if len(found.Leaves) > 0 {
			k.Log.Add(found)
		}
	}
	k.holders = nil
}

func (w *World) parametersOf(module value) (leaves []*event.Leaf) {
	for _, m := range w.members(module, parameters, true).found {
		if leaf := tensorOf(m.value).own().leaf; leaf != nil {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// sources lists the parameters that a tensor is computed from, and that were made during the call which stores it.
func (w *World) sources(h holder) (leaves []*event.Leaf) {
	const maxDepth = 3
	var visit func(n *node, depth int)
	visit = func(n *node, depth int) {
		if n.leaf != nil {
			if leaf := n.leaf.leaf; leaf.IsParameter && leaf.Name == "" && n.leaf.symbol.Kept == nil &&
				slices.ContainsFunc(leaf.Made.Stack(), func(at *site.Site) bool { return at.Caller == h.store.At.Caller }) {
				leaves = append(leaves, leaf)
			}
		}
		for i := 0; i < len(n.edges) && depth < maxDepth; i++ {
			visit(n.edges[i].node, depth+1)
		}
	}
	for _, o := range w.operands(h.held, false) {
		for _, l := range o.history {
			visit(l.node, 0)
		}
	}
	return leaves
}

func (w *World) examineContainer(h holder, found *event.Unregistered) {
	found.Container, found.OnlyModules = "dict", true
	if list := eval.AsList(h.held); list != nil {
		found.Container = map[bool]string{true: "tuple", false: "list"}[list.Kind == eval.TupleKind]
	}
	if d := eval.AsDict(h.held); d != nil {
		found.OnlyModules = !d.Open
		for e := range w.in.Entries(d) {
			key, _ := e.Key.(string)
			found.Keys = append(found.Keys, key)
		}
	}
	const maxNesting = 2
	var layers []*eval.Instance
	var visit func(v value, depth int)
	visit = func(v value, depth int) {
		for _, item := range w.itemsOf(v) {
			layer, _ := item.Value.(*eval.Instance)
			if layer != nil && w.IsModule(layer.Class) {
				layers = append(layers, layer)
				continue
			}
			found.OnlyModules = false
			if t := tensorOf(item.Value); t != nil && !t.isView && t.own().leaf != nil && t.own().leaf.IsParameter && t.own().leaf.Name == "" {
				found.Leaves = append(found.Leaves, t.own().leaf)
			} else if depth < maxNesting {
				visit(item.Value, depth+1)
			}
		}
	}
	visit(h.held, 0)
	// A list around one module from elsewhere is the usual way to keep it unregistered on purpose.
	if len(layers) == 1 && eval.Born(layers[0]) <= eval.Born(h.module) {
		return
	}
	for _, layer := range layers {
		found.Leaves = append(found.Leaves, w.parametersOf(layer)...)
	}
}

// itemsOf lists the items of a list, the values of a dict or the alternatives of a choice.
func (w *World) itemsOf(container value) (items []eval.Guarded) {
	if list := eval.AsList(container); list != nil {
		return w.in.Live(list)
	}
	if choice, ok := container.(*eval.Choice); ok {
		return choice.Alternatives
	}
	if d := eval.AsDict(container); d != nil {
		for e := range w.in.Entries(d) {
			items = append(items, eval.Guarded{Guard: e.Guard, Value: e.Value})
		}
	}
	return items
}
