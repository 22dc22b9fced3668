package torch

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// Attr implements eval.Library.
func (w *World) Attr(object *eval.Symbol, name string) eval.Value {
	return w.dispatcher.Attr(object, name)
}

// Has implements eval.Library.
func (w *World) Has(object *eval.Symbol, name string) bool {
	return w.dispatcher.Has(object, name)
}

// SetAttr implements eval.Library.
func (w *World) SetAttr(object *eval.Symbol, name string, assigned eval.Value) bool {
	return w.dispatcher.SetAttr(object, name, assigned)
}

// CallMethod implements eval.Library.
func (w *World) CallMethod(receiver eval.Value, name string, call eval.Args) eval.Value {
	return w.dispatcher.CallMethod(receiver, name, call)
}

// CallUnknown implements eval.Library.
func (w *World) CallUnknown(callee *eval.Symbol, call eval.Args) eval.Value {
	return w.calls.Call(callee, call)
}

// Operate implements eval.Library.
func (w *World) Operate(op syntax.Operator, left, right eval.Value, inPlace bool) eval.Value {
	return w.dispatcher.Operate(op, left, right, inPlace)
}

// Item implements eval.Library.
func (w *World) Item(object, index eval.Value) eval.Value {
	return w.dispatcher.Item(object, index)
}

// SetItem implements eval.Library.
func (w *World) SetItem(object, index, assigned eval.Value) bool {
	return w.dispatcher.SetItem(object, index, assigned)
}

// Join implements eval.Library.
func (w *World) Join(choice *eval.Choice) eval.Value {
	return w.dispatcher.Join(choice)
}

// DeepCopy implements eval.Library.
func (w *World) DeepCopy(original eval.Value) eval.Value {
	return w.dispatcher.DeepCopy(original)
}

// StandIn implements eval.Library.
func (w *World) StandIn(class *eval.Class) *eval.Class {
	return w.Modules.StandIn(class)
}

// Matters implements eval.Library.
func (w *World) Matters(v eval.Value) bool {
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
func (w *World) Lacks(instance *eval.Instance, name string) eval.Value {
	return w.group.Lacks(instance, name)
}

// Stores implements eval.Observer.
func (w *World) Stores(stored, holder eval.Value, store site.Store) {
	w.probes.NoteStore(stored, holder, store)
	if module, ok := holder.(*eval.Instance); ok {
		w.Modules.NoteAttribute(module, stored, store)
	}
	w.Tensors.NoteStored(stored, holder, store)
}

// Converts implements eval.Observer.
func (w *World) Converts(number *eval.Symbol, from eval.Value) {
	w.Tensors.MarkCut(number, number.Class.Name, w.Tensors.KnownContents(from))
}

// Escape implements eval.Library.
func (w *World) Escape(escaped eval.Value) {
	w.NoteCallback(escaped)
}

// Show implements eval.Library.
func (w *World) Show(symbol *eval.Symbol) string {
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
