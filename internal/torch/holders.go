package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// holder is an attribute of a module that may hold parameters. It is examined at the next backward, when a container is full.
type holder struct {
	module *eval.Instance
	name   string
	held   value
	guard  guard.Guard
	store  *site.Store
}

func (w *World) noteAttribute(module *eval.Instance, stored value, store site.Store) {
	attribute, ok := store.Holder.(*syntax.Attribute)
	if !ok || store.Appended || !w.Log.Wants(event.PlainAttributes) {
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
	if w.module == nil && w.IsModule(module.Class) {
		w.holders = append(w.holders, holder{module, attribute.Name, stored, w.in.Path(), w.placed(store)})
	}
}

// examineAttributes is told of each finished backward.
func (w *World) examineAttributes(task *walk) {
	if !task.Backward.Trains() {
		return
	}
	for _, h := range w.holders {
		if !slices.ContainsFunc(w.in.Alternatives(w.in.Get(h.module.Attrs, h.name)), func(a eval.Guarded) bool { return a.Value == h.held }) {
			continue
		}
		found := &event.PlainAttribute{Guard: h.guard, Store: h.store}
		if tensorOf(h.held) != nil {
			found.Loose = w.sources(h.held)
		} else {
			w.examineContainer(h, found)
		}
		if len(found.Loose) > 0 || slices.ContainsFunc(found.Modules, func(m event.HeldModule) bool { return len(m.Parameters) > 0 }) {
			found.Registered = w.parametersOf(h.module)
			w.Log.Add(found)
		}
	}
	w.holders = nil
}

func (w *World) parametersOf(module value) (leaves []*event.Leaf) {
	for _, m := range w.members(module, parameters, true).found {
		if leaf := tensorOf(m.value).own().leaf; leaf != nil {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// sources lists the parameters that a tensor is computed from, and that nothing else holds.
func (w *World) sources(computed value) (leaves []*event.Leaf) {
	const maxDepth = 3
	var visit func(n *node, depth int)
	visit = func(n *node, depth int) {
		if n.leaf != nil {
			if leaf := n.leaf.leaf; leaf.IsParameter && leaf.Name == "" && n.leaf.symbol.Kept == nil {
				leaves = append(leaves, leaf)
			}
		}
		for i := 0; i < len(n.edges) && depth < maxDepth; i++ {
			visit(n.edges[i].node, depth+1)
		}
	}
	for _, o := range w.operands(computed, false) {
		for _, l := range o.history {
			visit(l.node, 0)
		}
	}
	return leaves
}

func (w *World) examineContainer(h holder, found *event.PlainAttribute) {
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
				found.Loose = append(found.Loose, t.own().leaf)
			} else if depth < maxNesting {
				visit(item.Value, depth+1)
			}
		}
	}
	visit(h.held, 0)
	for _, layer := range layers {
		found.Modules = append(found.Modules, event.HeldModule{Parameters: w.parametersOf(layer), IsOlder: eval.Born(layer) <= eval.Born(h.module)})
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
