package torch

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/torch/optable"
)

// shape marks the symbol for a tensor's size, whose items are plain integers.
type shape struct{}

// Attr implements eval.Library.
func (w *World) Attr(object *eval.Symbol, name string) value {
	if module, ok := object.Facts.(*opaqueModule); ok {
		return w.opaqueAttr(object, module, name)
	}
	t := tensorOf(object)
	if t == nil {
		if name == "shape" {
			return w.shapeOf(object)
		}
		return nil
	}
	switch of := w.operands(object, false); name {
	case "shape":
		return w.shapeOf(object)
	case "requires_grad":
		return w.in.Bool(w.requires(of))
	case "grad":
		return w.gradOf(object, of)
	case "is_leaf":
		if t.sure {
			return w.in.Bool(w.guards.Not(w.hasProducer(of)))
		}
	case "grad_fn":
		if t.sure {
			return w.in.Either(w.hasProducer(of), w.in.Derived(), eval.None)
		}
	case "data":
		symbol, data := w.newTensor(object)
		data.inherit(of)
		w.noteData(symbol, object, of)
		return w.unsureIf(w.tensorness(object), symbol)
	case "T", "mT", "H", "mH", "real", "imag":
		return w.applyNamed("Tensor."+name, eval.Positional(object))
	case "is_cuda":
		return w.in.Bool(w.host.HasGPU())
	case "ndim":
		return w.in.Length(w.shapeOf(object))
	case "device", "dtype", "layout", "is_sparse":
		member := w.in.Member(object, name)
		member.PerRank = false
		return member
	}
	if t.sure {
		return nil
	}
	return w.partOf(object, w.in.Member(object, name))
}

// Has implements eval.Library.
func (w *World) Has(object *eval.Symbol, name string) bool {
	return w.tensorness(object) == surelyTensor && (optable.Lookup("Tensor."+name) != nil ||
		slices.Contains([]string{"detach", "detach_", "backward", "item", "to", "size", "shape", "dtype", "device", "grad"}, name))
}

func (w *World) shapeOf(object *eval.Symbol) value {
	member := w.in.Member(object, "shape")
	member.Facts, member.PerRank, member.NotNone = shape{}, false, true
	return member
}

// partOf gives a field or an item of a structure of tensors the structure's graph.
func (w *World) partOf(whole, part *eval.Symbol) *eval.Symbol {
	if part.Facts == nil && part.Class == nil {
		source := tensorOf(whole)
		t := w.attach(part)
		t.made, t.permuted, t.inBatch = source.made, source.permuted, source.inBatch
		v := t.own()
		v.born, v.history, v.requires = source.own().born, nil, guard.False
		for _, b := range source.bases {
			v.requires = w.guards.Or(v.requires, w.guards.And(b.guard, b.requires))
			w.in.Spend(len(b.history) / 8)
			for _, l := range b.history {
				l.guard = w.guards.And(b.guard, l.guard)
				v.history = append(v.history, l)
			}
		}
	}
	if tensorOf(whole).inBatch {
		part.NotNone, part.NotEmpty = true, true
	}
	return part
}

func (w *World) gradOf(object *eval.Symbol, of []operand) value {
	if len(of) != 1 || of[0].leaf == nil {
		return nil
	}
	v := of[0].variable
	if v.grad == nil {
		v.grad, _ = w.newTensor(object)
	}
	w.readGradient(of[0])
	return w.in.Either(v.hasGrad, v.grad, eval.None)
}

// SetAttr implements eval.Library.
func (w *World) SetAttr(object *eval.Symbol, name string, assigned value) bool {
	switch name {
	case "requires_grad":
		if !isOpaqueModule(object) {
			w.requireGrad(object, w.in.Truth(assigned))
		}
	case "grad":
		for _, o := range w.operands(object, false) {
			w.setGrad(o, w.in.Compare("is not", assigned, eval.None))
		}
		w.assignGradient(object, assigned)
	case "data":
		// The tensor now shows other memory, under its old version counter.
	default:
		w.noteTouched(object, name)
		return false
	}
	return tensorOf(object) != nil
}

func (w *World) setGrad(o operand, has guard.Guard) {
	w.in.NoteProgress()
	o.hasGrad = w.guards.If(w.scope(o.variable, o.guard), has, o.hasGrad)
}

func (w *World) requireGrad(object value, wanted guard.Guard) {
	w.in.Each(object, func(object value) {
		symbol, ok := object.(*eval.Symbol)
		if !ok || w.adopt(symbol) == nil {
			return
		}
		// A view of plain data becomes a leaf of its own.
		if t, of := tensorOf(symbol), w.operands(symbol, true); t.isView && w.guards.Proven(w.requires(of)) == guard.False {
			w.cut(symbol, t, of)
		}
		for _, o := range w.operands(symbol, true) {
			w.setRequires(o.variable, o.guard, wanted)
		}
	})
}
