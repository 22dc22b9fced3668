package autograd

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/torch/tensor"
)

// recordFunction is the part of Function.apply that follows the forward: record_function(cls, ctx, inputs, result).
func (en *Engine) recordFunction(call py.Args) py.Value {
	class, isClass := en.In.Plain(call.At(0)).(*py.Class)
	context, result := call.At(1), call.At(3)
	if !isClass {
		return result
	}
	en.AppliedForwardOnly = en.AppliedForwardOnly || !class.Has("backward") && !class.Has("vjp")
	var inputs []tensor.Operand
	for _, item := range en.In.Live(en.In.ToList(call.At(2))) {
		en.In.Under(item.Guard, func() {
			for _, o := range en.tensors.Operands(item.Value, false) {
				o.Guard = en.Guards.And(o.Guard, item.Guard)
				inputs = append(inputs, o)
			}
		})
	}
	n := &tensor.Node{Operation: en.NewOperation(class.Name, class.Name+"Backward")}
	en.tensors.Connect(n, inputs, guard.True)
	requires := en.tensors.RequiresGrad(inputs)
	en.noteNoInputRequiresGrad(class, context, n, requires)

	marked := en.tensors.Contents(en.In.Attr(context, "non_differentiable"))
	dirty := en.tensors.Contents(en.In.Attr(context, "dirty_tensors"))
	outputs := 0
	wrapped := en.mapTensors(result, func(raw *py.Symbol) py.Value {
		outputs++
		symbol, t := en.tensors.NewTensor(raw)
		returned := tensor.Of(raw)
		t.Permuted = returned == nil || returned.Permuted
		// The result is the very memory that the forward returned, and may have saved.
		if returned != nil && returned.IsCertain && len(returned.Bases) == 1 {
			t.Own().Storages = returned.Own().Storages
		}
		if _, gathered := symbol.Origin.(*tensor.Gathering); gathered {
			// The function gives the gather a backward. Its output is the very tensor, which the caller's list may hold as well.
			symbol.Origin, raw.Origin = nil, nil
			if returned != nil && !returned.IsView {
				en.tensors.Produce(returned.Own(), n, requires)
			}
		}
		if returned != nil && en.tensors.IsIntegral(raw) {
			t.DType = returned.DType
		} else if !slices.ContainsFunc(marked, func(o tensor.Operand) bool { return o.Via == raw }) {
			en.tensors.Produce(t.Own(), n, requires)
			restrictIfView(symbol, raw, n, inputs, dirty)
		}
		return en.tensors.UncertainIf(en.tensors.KindOf(raw), symbol)
	})
	if n.Live == guard.False {
		return wrapped
	}
	backward := class.Method("backward")
	if kept := en.tensors.Contents(en.In.Attr(context, "saved_tensors")); len(kept) > 0 && en.readsAttribute(backward, en.Limits.HelperCalls, "saved_tensors", "saved_variables") {
		n.Frees = guard.True
		en.tensors.Save(n, kept, guard.True, false)
	}
	if en.readsAttribute(backward, en.Limits.HelperCalls, "backward") {
		n.Reentrant = &tensor.ReentrantBackward{Class: class, Context: context, Outputs: outputs, Enabled: en.SiteOf(en.In.Attr(context, "enabled_at"))}
	}
	return wrapped
}

// restrictIfView restricts the output of a custom function whose forward returned a view, or an input that it did not mark as dirty.
func restrictIfView(output, raw *py.Symbol, n *tensor.Node, inputs, dirty []tensor.Operand) {
	returned, isRaw := tensor.Of(raw), func(o tensor.Operand) bool { return o.Via == raw }
	if returned == nil || slices.ContainsFunc(dirty, isRaw) {
		return
	}
	origin := &event.ViewOrigin{Operation: n.Operation, Kind: event.FromFunction}
	if slices.ContainsFunc(inputs, isRaw) {
		tensor.Restrict(output, n.Live, origin)
	} else if (returned.IsView || returned.Restrictions != nil) && !returned.IsSelf {
		origin.Cause = returned.Made
		tensor.Restrict(output, n.Live, origin)
	}
}

// readsAttribute reports whether a function, or a helper of the project that it calls, reads one of the attributes.
func (en *Engine) readsAttribute(function *py.Function, levels int, names ...string) bool {
	if function == nil {
		return false
	}
	en.In.Consult(function)
	does := summary.Of(function.Syntax)
	if does.AttributesRead.HasAny(names...) {
		return true
	}
	return levels > 0 && !function.Module.IsModel && slices.ContainsFunc(does.DottedCalls, func(callee string) bool {
		global, _, _ := strings.Cut(callee, ".")
		return does.GlobalsRead.Has(global) && en.readsAttribute(en.projectFunction(function.Module, callee), levels-1, names...)
	})
}

// projectFunction resolves a dotted global name to a function of the project, or returns nil.
func (en *Engine) projectFunction(module *py.Module, dotted string) *py.Function {
	var found py.Value = module
	for name := range strings.SplitSeq(dotted, ".") {
		switch found.(type) {
		case *py.Module, *py.Class:
			found = en.In.Plain(en.In.Attr(found, name))
		default:
			return nil
		}
	}
	if function, ok := found.(*py.Function); ok && !function.Module.IsModel {
		return function
	}
	return nil
}

// mapTensors replaces a tensor, or each tensor of a tuple.
func (en *Engine) mapTensors(v py.Value, replace func(*py.Symbol) py.Value) py.Value {
	return en.In.Map(v, func(v py.Value) py.Value {
		switch v := v.(type) {
		case *py.Symbol:
			if en.tensors.KindOf(v) != tensor.NotTensor {
				return replace(v)
			}
		case *py.List:
			mapped := en.In.NewList(v.Kind)
			for _, item := range en.In.Live(v) {
				if py.AsList(item.Value) == nil {
					item.Value = en.mapTensors(item.Value, replace)
				}
				mapped.Add(item.Guard, item.Value)
			}
			mapped.Sampled = v.Sampled
			return mapped
		}
		return v
	})
}

// reenter runs a custom function's backward, as the engine does, with grad mode off.
func (task *GraphTask) reenter(v *visit) {
	depth := 0
	for within := task.Within; within != nil; within = within.Outer.Within {
		depth++
	}
	if depth >= task.Limits.Recomputations {
		return
	}
	f := v.Reentrant
	call := py.Positional(f.Context)
	for range f.Outputs {
		gradient, _ := task.tensors.NewTensor()
		call.Positional = append(call.Positional, gradient)
	}
	running, gradEnabled, layer := task.current, task.tensors.GradEnabled, task.Layer
	task.current, task.tensors.GradEnabled, task.Layer = task, guard.False, v.Layer
	task.checkpoint = &event.Checkpoint{Operation: v.Operation, Outer: task.Backward, Enabled: f.Enabled, Custom: !f.Class.Module.IsModel}
	task.In.From(v.Site, func() {
		task.In.Under(v.Executes, func() { task.In.CallMethod(f.Class, "backward", call) })
	})
	task.current, task.tensors.GradEnabled, task.Layer = running, gradEnabled, layer
}
