package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// reentry is the backward of a custom autograd function that runs a backward of its own.
type reentry struct {
	class   *eval.Class
	context value
	outputs int
	enabled *site.Site
}

func init() {
	register(map[string]native{"_torch.record_function": (*World).recordFunction})
}

// recordFunction is the part of Function.apply that follows the forward: record_function(cls, ctx, inputs, result).
func (w *World) recordFunction(call args) value {
	class, isClass := w.in.Plain(call.At(0)).(*eval.Class)
	context, result := call.At(1), call.At(3)
	if !isClass {
		return result
	}
	var inputs []operand
	for _, item := range w.in.Live(w.in.ToList(call.At(2))) {
		w.in.Under(item.Guard, func() {
			for _, o := range w.operands(item.Value, false) {
				o.guard = w.guards.And(o.guard, item.Guard)
				inputs = append(inputs, o)
			}
		})
	}
	n := &node{Operation: w.operation(class.Name, class.Name+"Backward")}
	w.connect(n, inputs, guard.True)
	requires := w.requires(inputs)
	w.noteStarved(class, context, n, requires)

	outputs := 0
	wrapped := w.mapTensors(result, func(raw *eval.Symbol) value {
		outputs++
		symbol, t := w.newTensor(raw)
		returned := tensorOf(raw)
		t.permuted = returned == nil || returned.permuted
		// The result is the very memory that the forward returned, and may have saved.
		if returned != nil && returned.sure && len(returned.bases) == 1 {
			t.own().storages = returned.own().storages
		}
		if _, gathered := symbol.Origin.(*gathering); gathered {
			symbol.Origin = nil // the function gives the gather a backward
		}
		w.produce(t.own(), n, requires)
		return w.unsureIf(w.tensorness(raw), symbol)
	})
	if n.live == guard.False {
		return wrapped
	}
	backward := class.Method("backward")
	if kept := w.contents(w.in.Attr(context, "saved_tensors")); len(kept) > 0 && w.mentions(backward, helperLevels, "saved_tensors", "saved_variables") {
		n.frees = guard.True
		w.save(n, kept, guard.True, false)
	}
	if w.mentions(backward, helperLevels, "backward") {
		n.function = &reentry{class: class, context: context, outputs: outputs, enabled: w.siteOf(w.in.Attr(context, "enabled_at"))}
	}
	return wrapped
}

// helperLevels is how many calls deep mentions looks.
const helperLevels = 2

// mentions reports whether a function, or a helper of the project that it calls, reads one of the attributes.
func (w *World) mentions(function *eval.Function, levels int, names ...string) (found bool) {
	if function == nil {
		return false
	}
	for _, statement := range function.Syntax.Code().Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Attribute:
				found = found || slices.Contains(names, node.Name)
			case *syntax.Call:
				found = found || levels > 0 && !function.Module.IsModel && w.mentions(w.helperOf(function, node.Callee), levels-1, names...)
			}
			return !found
		})
	}
	return found
}

// helperOf resolves a callee that is a dotted global name to a function of the project, or returns nil.
func (w *World) helperOf(caller *eval.Function, callee syntax.Expr) *eval.Function {
	var resolve func(e syntax.Expr) value
	resolve = func(e syntax.Expr) value {
		switch e := e.(type) {
		case *syntax.Name:
			if e.Scope == syntax.Global {
				return w.in.Plain(w.in.Attr(caller.Module, e.ID))
			}
		case *syntax.Attribute:
			switch owner := resolve(e.Object); owner.(type) {
			case *eval.Module, *eval.Class:
				return w.in.Plain(w.in.Attr(owner, e.Name))
			}
		}
		return nil
	}
	if helper, ok := resolve(callee).(*eval.Function); ok && !helper.Module.IsModel {
		return helper
	}
	return nil
}

// mapTensors replaces a tensor, or each tensor of a tuple.
func (w *World) mapTensors(v value, replace func(*eval.Symbol) value) value {
	return w.in.Map(v, func(v value) value {
		switch v := v.(type) {
		case *eval.Symbol:
			if w.tensorness(v) != notTensor {
				return replace(v)
			}
		case *eval.List:
			mapped := w.in.NewList(v.Kind)
			for _, item := range w.in.Live(v) {
				if eval.AsList(item.Value) == nil {
					item.Value = w.mapTensors(item.Value, replace)
				}
				mapped.Add(item.Guard, item.Value)
			}
			mapped.Sampled = v.Sampled
			return mapped
		}
		return v
	})
}

// reenter runs a custom function's backward, as the engine does, with gradients off.
func (k *walk) reenter(v *visit) {
	const maxNesting = 3
	depth := 0
	for within := k.Within; within != nil; within = within.Outer.Within {
		depth++
	}
	if depth >= maxNesting {
		return
	}
	f := v.function
	call := eval.Positional(f.context)
	for range f.outputs {
		gradient, _ := k.newTensor()
		call.Positional = append(call.Positional, gradient)
	}
	w := k.World
	running, recording, layer := w.running, w.recording, w.layer
	w.running, w.recording, w.layer = k, guard.False, v.Layer
	k.checkpoint = &event.Checkpoint{Operation: v.Operation, Outer: k.Backward, Enabled: f.enabled, Custom: !f.class.Module.IsModel}
	w.in.From(v.Site, func() {
		w.in.Under(v.runs, func() { w.in.Call(f.class.Method("backward"), call) })
	})
	w.running, w.recording, w.layer = running, recording, layer
}
