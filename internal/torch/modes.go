package torch

import (
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// dependsOnMode reports whether a library's layer has dropout or running statistics.
func (w *World) dependsOnMode(layer *eval.Instance) bool {
	if !layer.Class.Has("_depends_on_mode") {
		return false
	}
	rate := w.in.Plain(w.in.Get(layer.Attrs, "p"))
	return rate != 0.0 && rate != int64(0) && w.in.Get(layer.Attrs, "track_running_stats") != false
}

// noteCall is told of each finished call of a module.
func (w *World) noteCall(module *eval.Instance, output value) {
	if w.in.Building == 0 && w.Log.Wants(event.Stores) {
		w.Log.Add(&event.ModelCalled{Clock: w.in.Tick(), InEvalMode: w.in.Get(module.Attrs, "training") == false})
	}
	if w.Log.Wants(event.Modes) && module.Class.Module.IsModel && w.dependsOnMode(module) {
		w.noteMode(module, module.Class.Name, w.in.Truth(w.in.Attr(module, "training")), output)
	}
}

// noteFunction is told of each finished call of a function of torch. It notices dropout that takes the mode of the running module.
func (w *World) noteFunction(name string, call args, output value) {
	if w.module == nil || w.in.InLibrary() || !w.Log.Wants(event.Modes) || !strings.HasPrefix(name, "torch.nn.functional.dropout") {
		return
	}
	if training := call.Get(2, "training"); training != nil {
		if mode := w.in.Truth(training); mode == w.in.Truth(w.in.Attr(w.module, "training")) {
			w.noteMode(w.module, "dropout", mode, output)
		}
	}
}

func (w *World) noteMode(module *eval.Instance, layer string, training guard.Guard, output value) {
	used := &event.ModeUsed{Moment: w.moment(), Module: module, Layer: layer, Training: training, GradEnabled: w.recording}
	if training != guard.True {
		used.Output = w.producers(w.knownContents(output))
	}
	w.Log.Add(used)
}

// setMode is Module.train(mode), which goes through the children's own train methods.
func (w *World) setMode(call args) value {
	var mode value = true
	if given := call.Get(1, "mode"); given != nil {
		mode = given
	}
	w.in.Each(call.At(0), func(module value) {
		if instance, ok := module.(*eval.Instance); ok {
			w.in.Put(instance.Attrs, "training", mode)
		}
	})
	if w.modeCall == nil {
		w.modeCall = new(w.moment())
		defer func() { w.modeCall = nil }()
	}
	if training := w.in.Truth(mode); w.Log.Wants(event.Modes) {
		w.Log.Add(&event.ModeSet{Guard: w.in.Path(), Module: call.At(0), Training: training, Call: w.modeCall})
	}
	for _, child := range w.members(call.At(0), children, false).found {
		w.in.Under(child.guard, func() { w.in.CallMethod(child.value, "train", eval.Positional(mode)) })
	}
	return call.At(0)
}
