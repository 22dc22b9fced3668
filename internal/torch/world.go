// Package torch models tensors, autograd, modules, optimizers and distributed
// training, and logs what happens for the rules. Libraries that own the control
// flow are Python models, which reach this package through the module _torch.
package torch

import (
	"maps"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/slab"
	"gradvet/internal/torch/optable"
)

type (
	value = eval.Value
	args  = eval.Args
)

// World is PyTorch's state in one run. It implements eval.Library.
type World struct {
	Log event.Log
	// Trained holds the functions whose operations a backward ran.
	Trained map[*syntax.Function]bool

	in     *eval.Interp
	guards *guard.Table
	host   *host.Host

	recording, autocasting guard.Guard
	// everAutocast says that the shipped run uses autocast, whose copies hide faults that other users would meet.
	everAutocast bool
	// unknownRequires stands for "what the analysis has lost track of requires grad".
	unknownRequires guard.Guard
	// recomputing says that a checkpoint takes what operations save, and PyTorch checks no version.
	recomputing bool
	layer       *event.Layer
	// expecting is positive while the program expects an exception, as a test may.
	expecting int
	steps     int
	// running is the backward that is under way, if any.
	running              *walk
	cluster              cluster
	gradients            gradients
	origins              origins
	holders              []holder
	module               *eval.Instance
	modeCall             *event.Moment
	hasStateDict         bool
	latestLeaf           *event.Leaf
	backwardAt, handedAt int
	callbacks            []func(*walk)
	onRead               func(operand)
	onOperation          func(*event.Operation, []operand)
	// probes is nil outside the trial of a fix.
	probes  *probes
	classes map[string]*eval.Class
	items   map[value]value
	slabs   struct {
		operands   slab.Of[operand]
		inputs     slab.Of[[]operand]
		operations slab.Of[event.Operation]
	}
}

// New attaches a model of PyTorch to an interpreter.
func New(in *eval.Interp, surroundings *host.Host) *World {
	w := &World{
		Trained: map[*syntax.Function]bool{}, in: in, guards: in.Guards, host: surroundings,
		recording: guard.True, classes: map[string]*eval.Class{}, items: map[value]value{},
	}
	w.unknownRequires = w.unproven()
	w.callbacks = append(w.callbacks, w.reduce, w.noteScaling, w.examineAttributes)
	in.Library = w
	return w
}

func (w *World) unproven() guard.Guard { return w.guards.New(guard.Atom{Kind: guard.Unproven}) }

func (w *World) class(dotted string) *eval.Class {
	if w.classes[dotted] == nil {
		w.classes[dotted], _ = w.in.Installed(dotted).(*eval.Class)
	}
	return w.classes[dotted]
}

func (w *World) moment() event.Moment {
	return event.Moment{Guard: w.in.Path(), Site: w.in.Here(), Pass: w.in.Pass(), Clock: w.in.Tick()}
}

func (w *World) operation(name, node string) *event.Operation {
	op := w.slabs.operations.New()
	op.Moment, op.Name, op.Node = w.moment(), name, node
	if w.in.InLibrary() {
		op.Layer = w.layer
	}
	return op
}

// fail logs an event that predicts an exception, if its guard can hold.
func (w *World) fail(g guard.Guard, failure any) {
	if w.expecting == 0 && w.guards.Possible(g) {
		w.Log.Add(failure)
	}
}

// set returns a condition after it was assigned on the current paths.
func (w *World) set(old, assigned guard.Guard) guard.Guard {
	return w.guards.If(w.in.Path(), assigned, old)
}

// flag reads a boolean argument that may be missing or None.
func (w *World) flag(argument value, fallback guard.Guard) guard.Guard {
	if argument == nil {
		return fallback
	}
	return w.in.Where(argument, func(argument value) guard.Guard {
		if argument == eval.None {
			return fallback
		}
		return w.in.Truth(argument)
	})
}

func (w *World) text(argument value) string {
	text, _ := w.in.Plain(argument).(string)
	return text
}

func (w *World) siteOf(argument value) *site.Site {
	at, _ := w.in.Plain(argument).(*site.Site)
	return at
}

type native func(w *World, call args) value

// natives is filled by each file's init, by the name that a program or a model calls.
var natives = map[string]native{}

func register(functions map[string]native) {
	maps.Copy(natives, functions)
}

func init() {
	register(map[string]native{
		"_torch.is_recording": func(w *World, _ args) value { return w.in.Bool(w.recording) },
		"_torch.set_recording": func(w *World, call args) value {
			w.noteRecording(w.in.Truth(call.At(0)))
			w.recording = w.set(w.recording, w.in.Truth(call.At(0)))
			return eval.None
		},
		"torch.is_autocast_enabled": func(w *World, _ args) value { return w.in.Bool(w.autocasting) },
		"_torch.set_autocasting": func(w *World, call args) value {
			w.autocasting = w.set(w.autocasting, w.in.Truth(call.At(0)))
			w.everAutocast = w.everAutocast || w.in.Certain(w.autocasting) && w.guards.Shipped(w.in.Path()) != guard.False
			return eval.None
		},
		"_torch.set_saving": func(w *World, call args) value {
			previous := !w.recomputing
			w.recomputing = call.At(0) == false
			return previous
		},
		"_torch.expect_failure": func(w *World, call args) value {
			change, _ := call.At(0).(int64)
			w.expecting += int(change)
			return eval.None
		},
		"_torch.here":     func(w *World, _ args) value { return w.in.Here() },
		"_torch.unproven": func(w *World, _ args) value { return w.in.Bool(w.unproven()) },
	})
}

// External implements eval.Library.
func (w *World) External(path string) value {
	if function := natives[path]; function != nil {
		// Models use these as methods.
		return &eval.Native{Name: path, Method: strings.HasPrefix(path, "_"), Run: func(_ *eval.Interp, call args) value { return function(w, call) }}
	}
	if !strings.HasPrefix(path, "torch.") {
		return w.host.External(path)
	}
	switch strings.TrimPrefix(path, "torch.") {
	case "float16", "half", "bfloat16", "float64", "double":
		w.cluster.mixesTypes = true
	case "channels_last", "channels_last_3d":
		w.cluster.mixesLayouts = true
	}
	if method, unbound := strings.CutPrefix(path, "torch.Tensor."); unbound {
		return &eval.Native{Name: path, Run: func(in *eval.Interp, call args) value { return in.CallMethod(call.At(0), method, call.After(1)) }}
	}
	if path == "torch.einsum" {
		return &eval.Native{Name: path, Run: func(_ *eval.Interp, call args) value { return w.einsum(call) }}
	}
	if forms := optable.Lookup(path); forms != nil {
		return &eval.Native{Name: path, Run: func(_ *eval.Interp, call args) value {
			output := w.apply(forms, call)
			w.noteFunction(forms[0].Name, call, output)
			return output
		}}
	}
	return nil
}

// alternatives copies guarded values for an event.
func alternatives(values []eval.Guarded) []event.Alternative {
	copied := make([]event.Alternative, len(values))
	for i, v := range values {
		copied[i] = event.Alternative{Guard: v.Guard, Value: v.Value}
	}
	return copied
}
