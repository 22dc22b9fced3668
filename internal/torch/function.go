package torch

import (
	"regexp"
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/interp"
	"gradvet/internal/site"
	"gradvet/internal/syntax"
)

// reentry is the backward of a custom autograd function that runs a backward of its own.
type reentry struct {
	class   *interp.Class
	context value
	outputs int
	enabled *site.Site
}

func init() {
	register(map[string]native{"_torch.record_function": (*World).recordFunction})
}

// recordFunction is the part of Function.apply that follows the forward: record_function(cls, ctx, inputs, result).
func (w *World) recordFunction(call args) value {
	class, isClass := w.in.Plain(call.At(0)).(*interp.Class)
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
	wrapped := w.mapTensors(result, func(raw *interp.Symbol) value {
		outputs++
		symbol, t := w.newTensor(raw)
		t.permuted = tensorOf(raw) == nil || tensorOf(raw).permuted
		// The result is the very memory that the forward returned, and may have saved.
		if returned := tensorOf(raw); returned != nil && returned.sure && len(returned.bases) == 1 {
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
	if kept := w.contents(w.in.Attr(context, "saved_tensors")); len(kept) > 0 && w.mentions(backward, "saved_") {
		n.frees = guard.True
		w.save(n, kept, guard.True, false)
	}
	if w.mentions(backward, ".backward(") {
		n.function = &reentry{class: class, context: context, outputs: outputs, enabled: w.siteOf(w.in.Attr(context, "enabled_at"))}
	}
	return wrapped
}

var plainCall = regexp.MustCompile(`[^.\w](\w+)\(`)

// mentions reports whether a function, or a helper of the project that it calls, has a text.
func (w *World) mentions(function *interp.Function, text string) bool {
	if function == nil {
		return false
	}
	bodyOf := func(module *interp.Module, f *syntax.Function) string {
		return f.BodyRange.In(module.Syntax.File).Text()
	}
	body := bodyOf(function.Module, function.Syntax)
	inFile := func(helper *syntax.Function) bool {
		return strings.Contains(body, helper.Name+"(") && strings.Contains(bodyOf(function.Module, helper), text)
	}
	imported := func(call []string) bool {
		helper, ok := w.in.Plain(w.in.Attr(function.Module, call[1])).(*interp.Function)
		return ok && !helper.Module.IsModel && strings.Contains(bodyOf(helper.Module, helper.Syntax), text)
	}
	return strings.Contains(body, text) || !function.Module.IsModel &&
		(slices.ContainsFunc(function.Module.Syntax.Functions, inFile) || slices.ContainsFunc(plainCall.FindAllStringSubmatch(body, -1), imported))
}

// mapTensors replaces a tensor, or each tensor of a tuple.
func (w *World) mapTensors(v value, replace func(*interp.Symbol) value) value {
	return w.in.Map(v, func(v value) value {
		switch v := v.(type) {
		case *interp.Symbol:
			if w.tensorness(v) != notTensor {
				return replace(v)
			}
		case *interp.List:
			mapped := w.in.NewList(v.Kind)
			for _, item := range w.in.Live(v) {
				if interp.AsList(item.Value) == nil {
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
	call := interp.Positional(f.context)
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
