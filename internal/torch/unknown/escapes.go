package unknown

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/python/eval"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// noteUnknownCall logs a call that cannot be followed, if it can reach a model, an optimizer or a loader.
func (uc *Calls) noteUnknownCall(callee *eval.Symbol, arguments []eval.Value) {
	if callee.Parent == nil {
		uc.NoteUnknownMethod(callee.Name)
	}
	for _, argument := range arguments {
		uc.NoteCallback(argument)
	}
	if slices.ContainsFunc(arguments, func(argument eval.Value) bool { return uc.steersTraining(argument, 2) }) {
		uc.EscapedAt = uc.In.Tick()
		uc.Log.Add(&event.Unfollowed{Moment: uc.Now()})
	}
}

func (uc *Calls) steersTraining(v eval.Value, depth int) bool {
	inner := func(part eval.Guarded) bool { return uc.steersTraining(part.Value, depth-1) }
	switch v := v.(type) {
	case *eval.Function:
		return true
	case *eval.Method:
		return uc.steersTraining(v.Self, depth)
	case *eval.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a eval.Guarded) bool { return uc.steersTraining(a.Value, depth) })
	case *eval.List:
		items := uc.In.Live(v)
		return depth > 0 && slices.ContainsFunc(items[:min(len(items), 4)], inner)
	case *eval.Instance:
		return v.Class.Has("zero_grad") || v.Class.Has("unscale_") || v.Class.Has("set_epoch") || v.Class.Has("_batch") ||
			depth > 0 && v.Class.Module != nil && !v.Class.Module.IsModel && slices.ContainsFunc(slices.Collect(uc.In.Entries(v.Attrs)), func(e eval.Entry) bool {
				return uc.steersTraining(e.Value, 0)
			})
	}
	return false
}

// NoteTouched is told of each method call on a symbol, and of each assignment to its attributes.
func (uc *Calls) NoteTouched(object eval.Value, name string) {
	if uc.In.Pass() != nil && !uc.In.InLibrary() && (uc.tensors.KindOf(object) == tensor.MayBeAnything || nn.IsOpaqueModule(object)) {
		uc.Log.Add(&event.UnknownTouched{Clock: uc.In.Tick(), Name: name})
	}
}
