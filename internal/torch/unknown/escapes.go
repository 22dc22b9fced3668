package unknown

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// noteUnknownCall logs a call that cannot be followed, if it can reach a model, an optimizer or a loader.
func (uc *Calls) noteUnknownCall(callee *py.Symbol, arguments []py.Value) {
	if callee.Parent == nil {
		uc.NoteUnknownMethod(callee.Name)
	}
	for _, argument := range arguments {
		uc.NoteCallback(argument)
	}
	if slices.ContainsFunc(arguments, func(argument py.Value) bool { return uc.steersTraining(argument, 2) }) {
		uc.EscapedAt = uc.In.Tick()
		uc.Log.Add(&event.Unfollowed{Moment: uc.Now()})
	}
}

func (uc *Calls) steersTraining(v py.Value, depth int) bool {
	inner := func(part py.Guarded) bool { return uc.steersTraining(part.Value, depth-1) }
	switch v := v.(type) {
	case *py.Function:
		return true
	case *py.Method:
		return uc.steersTraining(v.Self, depth)
	case *py.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return uc.steersTraining(a.Value, depth) })
	case *py.List:
		items := uc.In.Live(v)
		return depth > 0 && slices.ContainsFunc(items[:min(len(items), 4)], inner)
	case *py.Instance:
		return v.Class.Has("zero_grad") || v.Class.Has("unscale_") || v.Class.Has("set_epoch") || v.Class.Has("_batch") ||
			depth > 0 && v.Class.Module != nil && !v.Class.Module.IsModel && slices.ContainsFunc(slices.Collect(uc.In.Entries(v.Attrs)), func(e heap.Entry) bool {
				return uc.steersTraining(e.Value, 0)
			})
	}
	return false
}

// NoteTouched is told of each method call on a symbol, and of each assignment to its attributes.
func (uc *Calls) NoteTouched(object py.Value, name string) {
	if uc.In.InPass != nil && !uc.In.InLibrary() && (uc.tensors.KindOf(object) == tensor.MayBeAnything || nn.IsOpaqueModule(object)) {
		uc.Log.Add(&event.UnknownTouched{Clock: uc.In.Tick(), Name: name})
	}
}
