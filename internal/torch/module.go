package torch

import (
	"strconv"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// A module's members are found by looking at its attributes, so assignment needs no hook.
// The models keep what else there is to know in attributes with these names.
const (
	itemsAttr   = "_items" // the list or dict inside a container
	buffersAttr = "_buffer_names"
	// standInsAttr names the plain tensors that were put in the place of parameters.
	standInsAttr = "_parameter_names"
	builtAttr    = "_built_at"
)

type memberKind uint8

const (
	parameters memberKind = iota
	buffers
	modules
	children
)

var registries = map[memberKind]string{parameters: standInsAttr, buffers: buffersAttr}

func init() {
	lister := func(kind memberKind, named bool) native {
		return func(w *World, call args) value {
			recurse := call.Get(1, "recurse")
			if named {
				recurse = call.Get(2, "recurse")
			}
			return w.listMembers(call.At(0), kind, named, w.flag(recurse, guard.True))
		}
	}
	register(map[string]native{
		"_torch.call_module":      (*World).callModule,
		"_torch.parameters":       lister(parameters, false),
		"_torch.named_parameters": lister(parameters, true),
		"_torch.buffers":          lister(buffers, false),
		"_torch.named_buffers":    lister(buffers, true),
		"_torch.modules":          lister(modules, false),
		"_torch.named_modules":    lister(modules, true),
		"_torch.children":         lister(children, false),
		"_torch.named_children":   lister(children, true),
		"_torch.requires_grad":    (*World).moduleRequiresGrad,
		"_torch.set_mode":         (*World).setMode,
		"_torch.place": func(w *World, call args) value {
			w.notePlacement(call.After(1))
			return call.At(0)
		},
		"_torch.cast": func(w *World, call args) value {
			w.cluster.mixesTypes = true
			return call.At(0)
		},
	})
}

// IsModule reports whether a class derives from nn.Module.
func (w *World) IsModule(class *eval.Class) bool { return class.Is(w.class("torch.nn.Module")) }

func (w *World) callModule(call args) value {
	return w.in.Map(call.At(0), func(self value) value {
		module, ok := self.(*eval.Instance)
		if !ok {
			return nil
		}
		outer := w.layer
		if w.layer = nil; module.Class.Module.IsModel {
			w.layer = &event.Layer{Class: module.Class.Name, Built: w.siteOf(w.in.Get(module.Attrs, builtAttr))}
		}
		method := "forward"
		if w.in.Get(module.Attrs, "_hooks") != nil {
			method = "_forward_with_hooks"
		}
		caller := w.module
		w.module = module
		w.in.Building++
		result := w.in.CallMethod(module, method, call.After(1))
		w.in.Building--
		w.layer, w.module = outer, caller
		w.noteCall(module, result)
		return result
	})
}

// member is a parameter, a buffer or a module within a module.
type member struct {
	guard guard.Guard
	name  string
	value value
}

// memberWalk collects the members of one kind, each once.
type memberWalk struct {
	*World
	kind    memberKind
	recurse bool
	found   []member
	seen    map[value]guard.Guard
	// open says that there may be more members than were found.
	open bool
}

func (w *World) members(module value, kind memberKind, recurse bool) *memberWalk {
	m := &memberWalk{World: w, kind: kind, recurse: recurse, seen: map[value]guard.Guard{}}
	for _, alternative := range w.in.Alternatives(module) {
		if symbol, ok := alternative.Value.(*eval.Symbol); ok {
			w.trainable(symbol)
		}
		m.enter(alternative.Guard, "", alternative.Value, true)
	}
	return m
}

func (m *memberWalk) first(g guard.Guard, v value) guard.Guard {
	known := m.seen[v]
	m.seen[v] = m.guards.Or(known, g)
	return m.guards.Unless(g, known)
}

func (m *memberWalk) enter(g guard.Guard, name string, module value, isRoot bool) {
	if g = m.first(g, module); g == guard.False {
		return
	}
	if m.kind == modules || m.kind == children && !isRoot {
		m.found = append(m.found, member{g, name, module})
	}
	if !isRoot && (m.kind == children || !m.recurse) {
		return
	}
	if name != "" {
		name += "."
	}
	switch module := module.(type) {
	case *eval.Symbol:
		m.open = true
		if opaque, ok := module.Facts.(*opaqueModule); ok && m.kind == parameters {
			for _, weights := range opaque.parameters() {
				m.attribute(g, name+"weight", weights, false)
			}
		}
	case *eval.Instance:
		m.open = m.open || module.Incomplete()
		var registered *eval.Dict
		if attr, registers := registries[m.kind]; registers {
			registered = eval.AsDict(m.in.Get(module.Attrs, attr))
		}
		for e := range m.in.Entries(module.Attrs) {
			key, _ := e.Key.(string)
			if key == itemsAttr {
				m.items(m.guards.And(g, e.Guard), name, e.Value)
			} else if !isPlain(e.Value) {
				m.attribute(m.guards.And(g, e.Guard), name+key, e.Value, registered != nil && m.in.Get(registered, key) != nil)
			}
		}
	}
}

func isPlain(v value) bool {
	switch v.(type) {
	case *eval.Symbol, *eval.Instance, *eval.Choice:
		return false
	}
	return true
}

func (m *memberWalk) items(g guard.Guard, prefix string, container value) {
	for _, alternative := range m.in.Alternatives(container) {
		g := m.guards.And(g, alternative.Guard)
		if d := eval.AsDict(alternative.Value); d != nil {
			for e := range m.in.Entries(d) {
				key, _ := e.Key.(string)
				m.attribute(m.guards.And(g, e.Guard), prefix+key, e.Value, false)
			}
		} else if list := eval.AsList(alternative.Value); list != nil {
			for i, item := range m.in.Live(list) {
				m.attribute(m.guards.And(g, item.Guard), prefix+strconv.Itoa(i), item.Value, false)
			}
		}
	}
}

func (m *memberWalk) attribute(g guard.Guard, name string, v value, isRegistered bool) {
	switch v := v.(type) {
	case *eval.Choice:
		for _, alternative := range m.in.Alternatives(v) {
			m.attribute(m.guards.And(g, alternative.Guard), name, alternative.Value, isRegistered)
		}
	case *eval.Instance:
		if m.IsModule(v.Class) {
			m.enter(g, name, v, false)
		}
	case *eval.Symbol:
		// What an unknown library built for a module to hold may be a layer.
		if v.Foreign && v.Facts == nil && m.kind == parameters {
			m.opaque(v)
		}
		if isOpaqueModule(v) {
			m.enter(g, name, v, false)
			return
		}
		isParameter := v.Class.Is(m.class("torch.nn.Parameter"))
		m.open = m.open || v.Class == nil && v.Path == ""
		if m.kind == parameters && isParameter || isRegistered && m.adopt(v) != nil {
			if g = m.first(g, v); g != guard.False {
				m.found = append(m.found, member{g, name, v})
			}
		}
		if isParameter {
			if leaf := tensorOf(v).own().leaf; len(name) > len(leaf.Name) {
				leaf.Name = name
			}
		}
	}
}

func (w *World) listMembers(module value, kind memberKind, named bool, recurse guard.Guard) *eval.List {
	list := w.in.NewList(eval.ListKind)
	found := w.members(module, kind, recurse != guard.False).found
	if kind == parameters && len(found) == 1 {
		// Whoever asks for parameters expects some.
		w.guards.Confirm(tensorOf(found[0].value).own().requires)
	}
	for _, m := range found {
		if kind == parameters && tensorOf(m.value).own().leaf != nil {
			tensorOf(m.value).own().leaf.Listed = true
		}
		if named {
			var name value = m.name
			if t := tensorOf(m.value); t != nil && t.own().leaf != nil && t.own().leaf.Summary {
				// It stands for many, so a test of its name can go either way.
				text := w.in.Member(m.value.(*eval.Symbol), "name")
				text.Class, name = eval.Builtin("str"), text
			}
			m.value = w.in.Tuple(name, m.value)
		}
		list.Add(w.in.Simplify(m.guard), m.value)
	}
	return list
}

func (w *World) moduleRequiresGrad(call args) value {
	wanted := w.flag(call.Get(1, "requires_grad"), guard.True)
	for _, m := range w.members(call.At(0), parameters, true).found {
		w.setRequires(tensorOf(m.value).own(), m.guard, wanted)
	}
	return call.At(0)
}
