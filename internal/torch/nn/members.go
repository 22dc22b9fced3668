package nn

import (
	"slices"
	"strconv"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

// A module's members are found by looking at its attributes, so assignment needs no hook.
// The models keep what else there is to know in attributes with these names.
const (
	itemsAttr   = "_items" // the list or dict inside a container
	buffersAttr = "_buffer_names"
	// standInsAttr names the plain tensors that were put in the place of parameters.
	standInsAttr = "_parameter_names"
	builtAttr    = "_built_at"
	// computedAttr maps the name of a parametrized tensor to the module that computes it.
	computedAttr = "parametrizations"
)

// MemberKind says which members of a module are wanted.
type MemberKind uint8

const (
	Parameters MemberKind = iota
	Buffers
	Modules
	children
)

var registries = map[MemberKind]string{Parameters: standInsAttr, Buffers: buffersAttr}

// registry holds the dicts that name a module's buffers, or its stand-ins. Each arm of a branch may have made its own.
type registry []*py.Dict

func (st *State) registry(module *py.Instance, attr string) (dicts registry) {
	if held := st.In.Get(module.Attrs, attr); held != nil {
		for _, alternative := range st.In.Alternatives(held) {
			if d := py.AsDict(alternative.Value); d != nil {
				dicts = append(dicts, d)
			}
		}
	}
	return dicts
}

func (st *State) isNamedIn(dicts registry, name py.Value) bool {
	return slices.ContainsFunc(dicts, func(d *py.Dict) bool { return d.Find(st.In.KeyOf(name)) >= 0 })
}

// Member is a parameter, a buffer or a module within a module.
type Member struct {
	Guard guard.Guard
	Name  string
	Value py.Value
}

// memberWalk collects the members of one kind, each once.
type memberWalk struct {
	*State
	kind    MemberKind
	recurse bool
	found   []Member
	seen    map[py.Value]guard.Guard
	// path is the dotted name of the attribute that is being looked at. Few of those need a string.
	path []byte
}

// Members lists a module's members of one kind, each once. It takes an unknown for a trainable module.
func (st *State) Members(module py.Value, kind MemberKind, recurse bool) []Member {
	m := &memberWalk{State: st, kind: kind, recurse: recurse, seen: map[py.Value]guard.Guard{}, path: make([]byte, 0, 64)}
	for _, alternative := range st.In.Alternatives(module) {
		if symbol, ok := alternative.Value.(*py.Symbol); ok {
			st.Trainable(symbol)
		}
		st.noteUse(alternative.Value, false)
		m.enter(alternative.Guard, alternative.Value, true)
	}
	return m.found
}

func (m *memberWalk) first(g guard.Guard, v py.Value) guard.Guard {
	known := m.seen[v]
	m.seen[v] = m.Guards.Or(known, g)
	return m.Guards.Unless(g, known)
}

func (m *memberWalk) enter(g guard.Guard, module py.Value, isRoot bool) {
	if g = m.first(g, module); g == guard.False {
		return
	}
	if m.kind == Modules || m.kind == children && !isRoot {
		m.found = append(m.found, Member{g, string(m.path), module})
	}
	if !isRoot && (m.kind == children || !m.recurse) {
		return
	}
	if len(m.path) > 0 {
		m.path = append(m.path, '.')
		defer func() { m.path = m.path[:len(m.path)-1] }()
	}
	switch module := module.(type) {
	case *py.Symbol:
		if opaque, ok := module.Facts.(*OpaqueModule); ok && m.kind == Parameters {
			for _, weights := range opaque.Parameters() {
				m.attribute(g, "weight", weights, false)
			}
		}
	case *py.Instance:
		var registered registry
		if attr, registers := registries[m.kind]; registers {
			registered = m.registry(module, attr)
		}
		for e := range m.In.Entries(module.Attrs) {
			key, _ := e.Key.(string)
			if key == itemsAttr {
				m.items(m.Guards.And(g, e.Guard), e.Value)
			} else if !isPlain(e.Value) {
				m.attribute(m.Guards.And(g, e.Guard), key, e.Value, m.isNamedIn(registered, e.Key))
			}
		}
	}
}

func isPlain(v py.Value) bool {
	switch v.(type) {
	case *py.Symbol, *py.Instance, *py.Choice:
		return false
	}
	return true
}

func (m *memberWalk) items(g guard.Guard, container py.Value) {
	for _, alternative := range m.In.Alternatives(container) {
		g := m.Guards.And(g, alternative.Guard)
		if d := py.AsDict(alternative.Value); d != nil {
			for e := range m.In.Entries(d) {
				key, _ := e.Key.(string)
				m.attribute(m.Guards.And(g, e.Guard), key, e.Value, false)
			}
		} else if list := py.AsList(alternative.Value); list != nil {
			for i, item := range m.In.Live(list) {
				m.attribute(m.Guards.And(g, item.Guard), strconv.Itoa(i), item.Value, false)
			}
		}
	}
}

func (m *memberWalk) attribute(g guard.Guard, name string, v py.Value, isRegistered bool) {
	outer := len(m.path)
	m.path = append(m.path, name...)
	m.member(g, v, isRegistered)
	m.path = m.path[:outer]
}

func (m *memberWalk) member(g guard.Guard, v py.Value, isRegistered bool) {
	switch v := v.(type) {
	case *py.Choice:
		for _, alternative := range m.In.Alternatives(v) {
			m.member(m.Guards.And(g, alternative.Guard), alternative.Value, isRegistered)
		}
	case *py.Instance:
		if m.IsModule(v.Class) {
			m.enter(g, v, false)
		}
	case *py.Symbol:
		// What an unknown library built for a module to hold may be a layer.
		if v.Foreign && v.Facts == nil && m.kind == Parameters {
			m.Opaque(v)
		}
		if IsOpaqueModule(v) {
			m.enter(g, v, false)
			return
		}
		isParameter := v.Class.Is(m.ParameterClass())
		isBuffer := m.kind == Buffers && v.Class.Is(m.Class("torch.nn.Buffer"))
		if m.kind == Parameters && isParameter || isBuffer || isRegistered && m.tensors.Adopt(v) != nil {
			if g = m.first(g, v); g != guard.False {
				m.found = append(m.found, Member{g, string(m.path), v})
			}
		}
		if isParameter {
			if leaf := tensor.Of(v).Own().Leaf; len(m.path) > len(leaf.Name) {
				leaf.Name = string(m.path)
			}
		}
	}
}

// ListMembers is parameters(), named_buffers() and their kin.
func (st *State) ListMembers(module py.Value, kind MemberKind, named bool, recurse guard.Guard) *py.List {
	list := st.In.NewList(py.ListKind)
	found := st.Members(module, kind, recurse != guard.False)
	if kind == Parameters && len(found) == 1 {
		// Whoever asks for parameters expects some.
		st.Guards.Confirm(tensor.Of(found[0].Value).Own().RequiresGrad)
	}
	owner := listedModule(st.In.Here())
	for _, m := range found {
		if kind == Parameters && tensor.Of(m.Value).Own().Leaf != nil {
			notePath(tensor.Of(m.Value).Own().Leaf, owner, m.Name)
			tensor.Of(m.Value).Own().Leaf.Listed, tensor.Of(m.Value).Own().ListedBy = true, module
		}
		// A summary stands for many, so a test of its position or its name can go either way.
		t := tensor.Of(m.Value)
		isSummary := t != nil && t.Own().Leaf != nil && t.Own().Leaf.Summary
		if isSummary {
			m.Value.(*py.Symbol).Several = true
		}
		if named {
			var name py.Value = m.Name
			if isSummary {
				text := st.In.Member(m.Value.(*py.Symbol), "name")
				text.Class, name = eval.Builtin("str"), text
			}
			m.Value = st.In.Tuple(name, m.Value)
		}
		list.Add(st.In.Simplify(m.Guard), m.Value)
	}
	return list
}

// lister makes one of the methods of nn.Module that list its members.
func lister(kind MemberKind, named bool) core.Native[*State] {
	return func(st *State, call py.Args) py.Value {
		recurse := call.Get(1, "recurse")
		if named {
			recurse = call.Get(2, "recurse")
		}
		return st.ListMembers(call.At(0), kind, named, st.Flag(recurse, guard.True))
	}
}
