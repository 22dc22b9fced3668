package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/site"
	"gradvet/internal/torch/optable"
)

// modes tracks the layers that behave differently in training and in evaluation.
type modes struct {
	layers map[*eval.Instance]*modeState
	// running is the innermost module that is being called.
	running *eval.Instance
	// switched is the outermost call of train or eval that is under way or was made last; depth counts the nested ones.
	switched event.Moment
	depth    int
	// suspects wait for a backward to show that their forward is one of training.
	suspects []suspect
}

type modeState struct {
	// trainedAt lists the calls that have run the layer in training mode, with gradients on.
	trainedAt []event.Moment
	// evaluated holds the paths on which the layer has run for an evaluation since its mode was set.
	evaluated            guard.Guard
	switched, evaluation event.Moment
}

type suspect struct {
	*event.TrainedInEval
	output []link
}

// beginSwitch notes that a module's mode is being set. The caller lowers the depth when the children are done.
func (w *World) beginSwitch(module value, training guard.Guard) {
	if w.modes.depth++; w.modes.depth == 1 {
		w.modes.switched = w.moment()
	}
	instance, _ := module.(*eval.Instance)
	if state := w.modes.layers[instance]; state != nil {
		if state.evaluated = w.guards.Unless(state.evaluated, w.in.Path()); training != guard.True {
			state.switched = w.modes.switched
		}
	}
}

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
	if w.in.Building == 0 {
		w.noteModelCall(module)
	}
	if module.Class.Module.IsModel && w.dependsOnMode(module) {
		w.noteMode(module, module.Class.Name, w.in.Truth(w.in.Attr(module, "training")), output)
	}
}

// applyFunction is apply for a function of the torch package. It notices dropout that takes the mode of the running module.
func (w *World) applyFunction(forms []*optable.Op, call args) value {
	output := w.apply(forms, call)
	if w.modes.running == nil || w.in.InLibrary() || !strings.HasPrefix(forms[0].Name, "torch.nn.functional.dropout") {
		return output
	}
	if training := call.Get(2, "training"); training != nil {
		if mode := w.in.Truth(training); mode == w.in.Truth(w.in.Attr(w.modes.running, "training")) {
			w.noteMode(w.modes.running, "dropout", mode, output)
		}
	}
	return output
}

func (w *World) noteMode(module *eval.Instance, name string, training guard.Guard, output value) {
	const maxCalls, maxSuspects = 4, 4
	state := w.modes.layers[module]
	if state == nil {
		if w.modes.layers == nil {
			w.modes.layers = map[*eval.Instance]*modeState{}
		}
		state = &modeState{}
		w.modes.layers[module] = state
	}
	now := w.moment()
	at := slices.IndexFunc(state.trainedAt, func(earlier event.Moment) bool { return site.Same(earlier.Site, now.Site) })
	if trains := w.guards.All(now.Guard, training, w.recording); trains != guard.False && at < 0 && len(state.trainedAt) < maxCalls {
		state.trainedAt = append(state.trainedAt, event.Moment{Guard: trains, Site: now.Site})
	}
	now.Guard = w.guards.Unless(now.Guard, training)
	if at >= 0 && len(w.modes.suspects) < maxSuspects {
		trained := w.guards.Sometimes(state.trainedAt[at].Guard, guard.Opaque|guard.Schedule)
		found := &event.TrainedInEval{Moment: now, Layer: name, Switched: state.switched, Evaluated: state.evaluation}
		if found.Guard = w.guards.All(now.Guard, w.recording, state.evaluated, trained); w.guards.Possible(found.Guard) {
			w.modes.suspects = append(w.modes.suspects, suspect{found, w.producers(w.contents(output))})
		}
	}
	if at >= 0 {
		now.Guard = w.guards.Unless(now.Guard, w.recording)
	}
	if now.Guard != guard.False {
		state.evaluated, state.evaluation = w.guards.Or(state.evaluated, now.Guard), now
	}
}

func (k *walk) noteTrainedModes() {
	for _, s := range k.modes.suspects {
		s.Guard, s.Backward = k.guards.And(s.Guard, k.ran(s.output)), k.Backward
		k.fail(s.Guard, s.TrainedInEval)
	}
	k.modes.suspects = nil
}
