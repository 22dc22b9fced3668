package nn

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/tensor"
)

// convert(module, method, *args, **kwargs) is Module.to or one of its kin. Parameters change in place, and buffers are replaced.
func (st *State) convert(call py.Args) py.Value {
	root, method, arguments := call.At(0), st.Text(call.At(1)), call.After(2)
	to := st.facts.NoteConversion(method, arguments)
	st.In.NoteProgress()
	if st.facts.IsSpent() {
		return root
	}
	defer st.facts.Charge(st.Guards.Work())
	for _, m := range st.Members(root, Modules, true) {
		module, ok := m.Value.(*py.Instance)
		if !ok {
			continue
		}
		st.convertOwn(module, m.Guard, to, func(v py.Value) py.Value { return st.In.CallMethod(v, method, arguments) })
	}
	return root
}

func (st *State) convertOwn(module *py.Instance, g guard.Guard, to infer.Conversion, convert func(py.Value) py.Value) {
	buffers := st.registry(module, buffersAttr)
	for _, member := range st.ownTensors(module) {
		symbol, g := member.Value.(*py.Symbol), st.Guards.And(g, member.Guard)
		t := tensor.Of(symbol)
		switch {
		case symbol.Class.Is(st.ParameterClass()) && !st.isNamedIn(buffers, member.Key):
			st.facts.Place(t, g, to)
		case st.Guards.Proven(t.Own().RequiresGrad) != guard.False && t.IsCertain && st.In.Possible(to.Moves):
			// The copy is no leaf.
			st.In.Under(g, func() { st.In.Put(module.Attrs, member.Key, convert(symbol)) })
		default:
			replaced := infer.Alias(symbol, t.Meta)
			st.facts.Copy(tensor.Of(replaced), t)
			st.facts.Place(tensor.Of(replaced), g, to)
			st.replace(module, member.Key, symbol, replaced)
		}
	}
	if st.overridesApply(module) {
		function := &eval.Native{Name: "convert", Run: func(_ *eval.Interp, call py.Args) py.Value { return convert(call.At(0)) }}
		st.In.Under(g, func() { st.In.CallMethod(module, "_apply", py.Positional(function)) })
	}
}

// overridesApply reports whether a module has an _apply of its own, as projects write to move their plain tensors too.
func (st *State) overridesApply(module *py.Instance) bool {
	return module.Class.Find("_apply") != st.ModuleClass().Find("_apply")
}

// ownTensors lists a module's parameters and buffers, without those of its children.
func (st *State) ownTensors(module *py.Instance) (found []heap.Entry) {
	add := func(g guard.Guard, name py.Value, held py.Value, isRegistered bool) {
		for _, alternative := range st.In.Alternatives(held) {
			symbol, _ := alternative.Value.(*py.Symbol)
			if t := tensor.Of(alternative.Value); t != nil && len(t.Bases) > 0 &&
				(isRegistered || symbol.Class.Is(st.ParameterClass()) || symbol.Class.Is(st.Class("torch.nn.Buffer"))) {
				found = append(found, heap.Entry{Guard: st.Guards.And(g, alternative.Guard), Key: name, Value: symbol})
			}
		}
	}
	registered := append(st.registry(module, buffersAttr), st.registry(module, standInsAttr)...)
	for e := range st.In.Entries(module.Attrs) {
		if name, _ := e.Key.(string); name == itemsAttr {
			for _, container := range st.In.Alternatives(e.Value) {
				for _, item := range st.ItemsOf(container.Value) {
					add(st.Guards.And(container.Guard, item.Guard), name, item.Value, false)
				}
			}
		} else if !isPlain(e.Value) {
			add(e.Guard, e.Key, e.Value, st.isNamedIn(registered, e.Key))
		}
	}
	return found
}

// replace swaps a buffer for its alias on all paths, since the alias itself knows on which it was converted.
func (st *State) replace(module *py.Instance, name py.Value, old, alias *py.Symbol) {
	entry := &module.Attrs.Entries[module.Attrs.Find(st.In.KeyOf(name))]
	if choice, ok := entry.Value.(*py.Choice); ok {
		chooser := st.In.NewChooser()
		for _, alternative := range choice.Alternatives {
			if alternative.Value == old {
				alternative.Value = alias
			}
			chooser.Add(alternative.Guard, alternative.Value)
		}
		entry.Value = &py.Choice{Alternatives: chooser.Alternatives}
	} else if entry.Value == old {
		entry.Value = alias
	}
}

// MayBeConverted is told of the arguments of an unknown call, which may move or cast the modules among them.
func (st *State) MayBeConverted(arguments []py.Value) {
	for _, argument := range arguments {
		st.forgetPlacement(argument, 2)
		if container, ok := argument.(*py.Symbol); ok {
			infer.ForgetStored(container)
		}
		// A batch may be moved in place.
		if t := tensor.Of(argument); t != nil && t.InBatch && !t.IsCertain && t.Meta.Shape == nil {
			infer.Forget(argument)
		}
	}
}

// forgetPlacement looks for modules in a value, and in the containers and the project's objects that lie no deeper in it than so far.
func (st *State) forgetPlacement(v py.Value, depth int) {
	held := st.ItemsOf(v)
	switch v := v.(type) {
	case *py.Method:
		held = []py.Guarded{{Value: v.Self}}
	case *py.Choice:
		depth++
	case *py.Instance:
		if st.IsModule(v.Class) {
			if !st.forgotten[v] {
				st.forgotten[v] = true
				st.facts.ForgetUnplaced(st.allTensors(v), infer.Anything)
			}
			return
		}
		if v.Class.Module != nil && !v.Class.Module.IsModel {
			held = st.ItemsOf(v.Attrs)
		}
	}
	for i := 0; i < len(held) && depth > 0; i++ {
		if _, unknown := held[i].Value.(*py.Symbol); !unknown && !py.IsConstant(held[i].Value) {
			st.forgetPlacement(held[i].Value, depth-1)
		}
	}
}

func (st *State) allTensors(root *py.Instance) (all []*tensor.Tensor) {
	for _, m := range st.Members(root, Modules, true) {
		if module, ok := m.Value.(*py.Instance); ok {
			for _, member := range st.ownTensors(module) {
				all = append(all, tensor.Of(member.Value))
			}
		}
	}
	return all
}
