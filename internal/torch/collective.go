package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/settings"
)

// cluster is what the program has said about its processes and devices.
type cluster struct {
	initialized guard.Guard
	// backends holds the names that init_process_group was given; "" is an unknown one.
	backends map[string]bool
	replicas []*replica
	// usesDevice says that something was moved to a device that may be a GPU.
	usesDevice bool
	// mixesTypes says that the program uses another precision than float32; mixesLayouts that it uses channels_last.
	mixesTypes, mixesLayouts bool
	// seedsDiffer says that each rank draws random numbers of its own.
	seedsDiffer bool
	// uneven holds the paths that are inside a join block.
	uneven guard.Guard
}

// obeysNoGrad is the release from which gloo's worker threads take over the caller's grad mode.
var obeysNoGrad = settings.Version{Major: 2, Minor: 6}

func init() {
	register(map[string]native{
		"_torch.join":       (*World).join,
		"_torch.has_joined": func(w *World, _ args) value { return w.in.Bool(w.cluster.initialized) },
		"_torch.collective": (*World).collective,
	})
}

// Midway starts a run in the middle of a program: its caller may have set up anything.
func (w *World) Midway(trains bool) {
	w.cluster.initialized, w.cluster.usesDevice = w.host.Launched(), true
	if w.recording = guard.True; !trains {
		w.recording = w.unproven()
	}
}

// notePlacement looks at the arguments of to() or cuda().
func (w *World) notePlacement(call args) {
	values := call.Values()
	w.cluster.usesDevice = w.cluster.usesDevice || len(values) == 0 || slices.ContainsFunc(values, func(argument value) bool {
		return slices.ContainsFunc(w.in.Alternatives(argument), func(a eval.Guarded) bool {
			return w.in.Concrete(a.Value) != "cpu" && dtypeName(a.Value) == "" && eval.ClassOf(a.Value) != eval.Builtin("bool")
		})
	})
}

// join(backend) is init_process_group.
func (w *World) join(call args) value {
	w.cluster.initialized = w.set(w.cluster.initialized, guard.True)
	if w.cluster.backends == nil {
		w.cluster.backends = map[string]bool{}
	}
	for _, alternative := range w.in.Alternatives(call.At(0)) {
		if option, ok := alternative.Value.(*eval.Option); ok && len(option.Choices) != 1 {
			w.cluster.backends[""] = true
		}
		w.cluster.backends[strings.ToLower(w.text(alternative.Value))] = true
	}
	return eval.None
}

// gloo is the condition that gloo is the backend. Where a program chooses among
// several, its users edit that choice, so it is not tied to the program's own test.
func (w *World) gloo() guard.Guard {
	switch backends := w.cluster.backends; {
	case len(backends) == 1 && backends["gloo"], w.host.Crash.Gloo:
		return guard.True
	case len(backends) > 0 && !backends["gloo"] && !w.host.Crash.Overrules:
		return guard.False
	}
	return w.host.Condition("the gloo backend", "")
}

// collective(name, outputs, copies, group) is a collective that writes its outputs. Copies says
// how gloo does so: "never" in a way that autograd sees, "inline", on a "worker" thread,
// or on a worker thread for a "device" tensor alone.
func (w *World) collective(call args) value {
	outputs := w.contents(call.At(1))
	write := &event.Write{Operation: w.operation(w.text(call.At(0)), ""), Kind: event.ByCollective, Recording: w.recording}
	w.agree(call.At(1), outputs)
	// Which ranks a subgroup has is not known.
	everyone := w.in.Where(call.At(3), func(group value) guard.Guard { return guard.Of(group == eval.None) })
	w.meet(write.Name, everyone)
	if w.touchesWeights(outputs) {
		w.Log.Add(&event.WeightsExchanged{Moment: write.Moment})
	}
	copies := w.text(call.At(2))
	if write.Name == "all_gather" {
		w.in.Under(w.gloo(), func() { w.bump(outputs, &event.Write{Operation: w.operation(write.Name, "")}) })
	}
	if w.guards.Given(w.requires(outputs), w.unknownRequires, false) == guard.False {
		return nil
	}
	records := w.guards.And(w.gloo(), guard.Of(copies != "never"))
	if copies == "inline" {
		records = w.guards.And(records, w.recording)
	} else {
		records = w.guards.And(records, w.guards.Or(w.recording, w.host.Below("torch", obeysNoGrad)))
	}
	if copies == "device" {
		records = w.guards.All(records, guard.Of(w.cluster.usesDevice), w.host.Condition("the tensor is on a GPU", ""))
	}
	w.checkLeaves(outputs, write, records)
	return nil
}
