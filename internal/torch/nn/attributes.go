package nn

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/tensor"
)

// plainAttribute is an attribute of a module that may hold parameters. It is examined at the next backward, when a container is full.
type plainAttribute struct {
	module *py.Instance
	name   string
	held   py.Value
	guard  guard.Guard
	store  *site.Store
}

// NoteAttribute is told of each store into an object.
func (st *State) NoteAttribute(module *py.Instance, stored py.Value, store site.Store) {
	attribute, ok := store.Holder.(*syntax.Attribute)
	if !ok || store.Appended {
		return
	}
	// The name stays that of a buffer, whatever tensor is assigned to it later.
	if symbol, _ := stored.(*py.Symbol); tensor.Of(stored) != nil && symbol.Class.Is(st.Class("torch.nn.Buffer")) && st.IsModule(module.Class) {
		st.In.CallMethod(module, "_name_buffer", py.Positional(attribute.Name))
	}
	if !st.Log.Wants(event.PlainAttributes) {
		return
	}
	switch stored.(type) {
	case *py.List, *py.Dict:
	default:
		if t := tensor.Of(stored); t == nil || t.IsSelf || len(t.Bases) == 0 || t.Own().RequiresGrad == guard.False || t.Own().Leaf != nil && !t.IsView {
			return
		}
	}
	// What a forward stores is an activation.
	if st.Running == nil && st.IsModule(module.Class) {
		st.attributes = append(st.attributes, plainAttribute{module, attribute.Name, stored, st.In.Paths, st.PlaceStore(store)})
	}
}

// examineAttributes is told of each finished backward.
func (st *State) examineAttributes(task *autograd.GraphTask) {
	if !task.Trains() {
		return
	}
	for _, h := range st.attributes {
		if !slices.ContainsFunc(st.In.Alternatives(st.In.Get(h.module.Attrs, h.name)), func(a py.Guarded) bool { return a.Value == h.held }) {
			continue
		}
		found := &event.PlainAttribute{Guard: h.guard, Store: h.store}
		if tensor.Of(h.held) != nil {
			found.Loose = st.sources(h.held)
		} else {
			st.examineContainer(h, found)
		}
		if len(found.Loose) > 0 || slices.ContainsFunc(found.Modules, func(m event.HeldModule) bool { return len(m.Parameters) > 0 }) {
			found.Registered = st.parametersOf(h.module)
			st.Log.Add(found)
		}
	}
	st.attributes = nil
}

func (st *State) parametersOf(module py.Value) (leaves []*event.Leaf) {
	for _, m := range st.Members(module, Parameters, true) {
		if leaf := tensor.Of(m.Value).Own().Leaf; leaf != nil {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// sources lists the parameters that a tensor is computed from, and that nothing else holds.
func (st *State) sources(computed py.Value) (leaves []*event.Leaf) {
	const maxDepth = 3
	var visit func(n *tensor.Node, depth int)
	visit = func(n *tensor.Node, depth int) {
		if n.LeafVariable != nil {
			if leaf := n.LeafVariable.Leaf; leaf.IsParameter && leaf.Name == "" && n.LeafVariable.Symbol.Kept == nil {
				leaves = append(leaves, leaf)
			}
		}
		for i := 0; i < len(n.Edges) && depth < maxDepth; i++ {
			visit(n.Edges[i].Node, depth+1)
		}
	}
	for _, o := range st.tensors.Operands(computed, false) {
		for _, l := range o.History {
			visit(l.Node, 0)
		}
	}
	return leaves
}

func (st *State) examineContainer(h plainAttribute, found *event.PlainAttribute) {
	found.Container, found.OnlyModules = "dict", true
	if list := py.AsList(h.held); list != nil {
		found.Container = map[bool]string{true: "tuple", false: "list"}[list.Kind == py.TupleKind]
	}
	if d := py.AsDict(h.held); d != nil {
		found.OnlyModules = !d.Open
		for e := range st.In.Entries(d) {
			key, _ := e.Key.(string)
			found.Keys = append(found.Keys, key)
		}
	}
	const maxNesting = 2
	var layers []*py.Instance
	var visit func(v py.Value, depth int)
	visit = func(v py.Value, depth int) {
		for _, item := range st.ItemsOf(v) {
			layer, _ := item.Value.(*py.Instance)
			if layer != nil && st.IsModule(layer.Class) {
				layers = append(layers, layer)
				continue
			}
			found.OnlyModules = false
			if t := tensor.Of(item.Value); t != nil && !t.IsView && t.Own().Leaf != nil && t.Own().Leaf.IsParameter && t.Own().Leaf.Name == "" {
				found.Loose = append(found.Loose, t.Own().Leaf)
			} else if depth < maxNesting {
				visit(item.Value, depth+1)
			}
		}
	}
	visit(h.held, 0)
	for _, layer := range layers {
		found.Modules = append(found.Modules, event.HeldModule{Parameters: st.parametersOf(layer), IsOlder: py.Born(layer) <= py.Born(h.module)})
	}
}
