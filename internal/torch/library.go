package torch

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// Attr implements eval.Library.
func (w *World) Attr(object *py.Symbol, name string) py.Value {
	return w.dispatcher.Attr(object, name)
}

// Has implements eval.Library.
func (w *World) Has(object *py.Symbol, name string) bool {
	return w.dispatcher.Has(object, name)
}

// SetAttr implements eval.Library.
func (w *World) SetAttr(object *py.Symbol, name string, assigned py.Value) bool {
	w.Facts.ForgetArray(object)
	return w.dispatcher.SetAttr(object, name, assigned)
}

// CallMethod implements eval.Library.
func (w *World) CallMethod(receiver py.Value, name string, call py.Args) py.Value {
	if result := w.group.TensorMethod(receiver, name); result != nil {
		return result
	}
	return w.Facts.ArrayMethod(receiver, name, call, w.dispatcher.CallMethod(receiver, name, call))
}

// CallUnknown implements eval.Library.
func (w *World) CallUnknown(callee *py.Symbol, call py.Args) py.Value {
	result := w.calls.Call(callee, call)
	w.Facts.NumpyResult(callee.Path, call, result)
	return result
}

// Operate implements eval.Library.
func (w *World) Operate(op syntax.Operator, left, right py.Value, inPlace bool) py.Value {
	if array := w.Facts.ArrayOperation(op, left, right, inPlace); array != nil {
		return array
	}
	return w.dispatcher.Operate(op, left, right, inPlace)
}

// Item implements eval.Library.
func (w *World) Item(object, index py.Value) py.Value {
	return w.Facts.ArrayItem(object, index, w.dispatcher.Item(object, index))
}

// SetItem implements eval.Library.
func (w *World) SetItem(object, index, assigned py.Value) bool {
	w.calls.NoteGiven(object, assigned)
	return w.dispatcher.SetItem(object, index, assigned)
}

// Length implements eval.Library.
func (w *World) Length(object *py.Symbol) py.Value {
	return w.Facts.Length(object)
}

// OneOf implements eval.Library.
func (w *World) OneOf(list *py.List) py.Value { return w.Tensors.OneOf(list) }

// Join implements eval.Library.
func (w *World) Join(choice *py.Choice) py.Value {
	return w.dispatcher.Join(choice)
}

// DeepCopy implements eval.Library.
func (w *World) DeepCopy(original py.Value) py.Value {
	return w.dispatcher.DeepCopy(original)
}

// StandIn implements eval.Library.
func (w *World) StandIn(class *py.Class) *py.Class {
	return w.Modules.StandIn(class)
}

// Matters implements eval.Library.
func (w *World) Matters(v py.Value) bool {
	return w.Tensors.Matters(v)
}

// Branches implements eval.Observer.
func (w *World) Branches(condition guard.Guard) {
	w.group.Branches(condition)
}

// Leaves implements eval.Observer.
func (w *World) Leaves(paths guard.Guard, stops bool) {
	w.group.Leaves(paths, stops)
}

// Lacks implements eval.Observer.
func (w *World) Lacks(instance *py.Instance, name string) py.Value {
	if computed := w.Modules.Parametrized(instance, name); computed != nil {
		return computed
	}
	return w.group.Lacks(instance, name)
}

// Stores implements eval.Observer.
func (w *World) Stores(stored, holder py.Value, store site.Store) {
	w.probes.NoteStore(stored, holder, store)
	if module, ok := holder.(*py.Instance); ok {
		w.Modules.NoteAttribute(module, stored, store)
	}
	w.Tensors.NoteStored(stored, holder, store)
}

// Converts implements eval.Observer.
func (w *World) Converts(number *py.Symbol, from py.Value) {
	w.Tensors.MarkCut(number, number.Class.Name, w.Tensors.KnownContents(from))
}

// Escape implements eval.Library.
func (w *World) Escape(escaped py.Value) {
	w.NoteCallback(escaped)
}

// Show implements eval.Library.
func (w *World) Show(symbol *py.Symbol) string {
	if nn.IsOpaqueModule(symbol) {
		return " module"
	}
	t := tensor.Of(symbol)
	switch {
	case t == nil || len(t.Bases) == 0:
		return ""
	case t.Own().RequiresGrad == guard.False:
		return " tensor"
	case w.Guards.Proven(t.Own().RequiresGrad) == guard.False:
		return " tensor, perhaps with a graph"
	}
	return " tensor with a graph"
}

// IsWatching implements eval.Library: without grad mode, little can go wrong.
func (w *World) IsWatching() bool { return w.In.Possible(w.Tensors.GradEnabled) }
