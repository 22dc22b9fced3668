package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/settings"
)

// replica is the state of one DistributedDataParallel.
type replica struct {
	*event.Wrapper
	module value
	// ignored lists the names of the parameters and buffers that DDP leaves alone.
	ignored value
	// managed holds the parameters that required grad when the module was wrapped.
	managed []base
	// broadcasts is the option; pending says that the next forward copies the buffers.
	broadcasts, pending guard.Guard
	// armed lists the forwards that the next backward will reduce for; at most one on each path.
	armed []armedForward
	// began is the clock's reading at the start of the latest forward.
	began int
}

type armedForward struct {
	guard guard.Guard
	*event.Forward
	output []edge
	// isPlain says that the output is one tensor, so that nothing in it can have been missed.
	isPlain bool
	began   int
}

// restoresVersions is the release from which the buffer broadcast keeps version counters.
var restoresVersions = settings.Version{Major: 2, Minor: 12}

func init() {
	onReplica := func(run func(w *World, r *replica, call args)) native {
		return func(w *World, call args) value {
			w.in.Each(call.At(0), func(v value) {
				if r, ok := v.(*replica); ok {
					run(w, r, call.After(1))
				}
			})
			return eval.None
		}
	}
	register(map[string]native{
		"_torch.replicate":      (*World).replicate,
		"_torch.before_forward": onReplica((*World).beforeForward),
		"_torch.after_forward":  onReplica((*World).afterForward),
		"_torch.set_static":     onReplica(func(w *World, r *replica, _ args) { r.Static = w.set(r.Static, guard.True) }),
	})
}

// replicate(module, broadcast_buffers, find_unused_parameters, static_graph, framework, configured_at, ignored_names).
func (w *World) replicate(call args) value {
	r := &replica{module: call.At(0), ignored: call.At(6), broadcasts: w.in.Truth(call.At(1)), pending: guard.True, Wrapper: &event.Wrapper{
		Moment: w.moment(), Searches: w.in.Truth(call.At(2)), Static: w.in.Truth(call.At(3)),
		Framework: w.text(call.At(4)), Configured: w.siteOf(call.At(5)),
	}}
	for _, m := range w.synchronised(r, parameters) {
		v := tensorOf(m.value).own()
		if v.leaf == nil {
			continue
		}
		r.managed = append(r.managed, base{w.guards.And(m.guard, v.requires), v})
		r.Parameters = append(r.Parameters, event.Gradient{Leaf: v.leaf, Guard: w.guards.And(m.guard, v.requires)})
	}
	w.meet(event.WrapCollective, guard.True)
	w.cluster.replicas = append(w.cluster.replicas, r)
	w.Log.Add(r.Wrapper)
	return r
}

// synchronised lists the members that a replica surely does not ignore.
func (w *World) synchronised(r *replica, kind memberKind) []member {
	return slices.DeleteFunc(w.members(r.module, kind, true).found, func(m member) bool {
		return w.guards.Shipped(w.in.Compare("in", m.name, r.ignored)) != guard.False
	})
}

func (w *World) beforeForward(r *replica, _ args) {
	if w.in.Possible(w.recording) {
		begins := &event.ForwardBegins{Moment: w.moment(), Wrapper: r.Wrapper, Expected: w.expecting != 0}
		begins.Guard = w.guards.And(begins.Guard, w.recording)
		w.Log.Add(begins)
	}
	r.began = w.in.Tick()
	copies := w.guards.And(r.broadcasts, r.pending)
	if !w.in.Possible(copies) {
		return
	}
	write := &event.Write{Operation: w.operation("forward", ""), Kind: event.ByBufferBroadcast, Wrapper: r.Wrapper, Recording: w.recording}
	found := w.synchronised(r, buffers)
	w.noteBroadcast(found, copies)
	for _, m := range found {
		targets := w.operands(m.value, true)
		for i := range targets {
			targets[i].guard = w.guards.All(targets[i].guard, m.guard, copies, w.host.Below("torch", restoresVersions))
			for _, s := range targets[i].storages {
				s.buffer = m.name
			}
		}
		w.bump(targets, write)
	}
}

// afterForward(output, synchronises) arms the reducer, as a training forward outside no_sync does.
func (w *World) afterForward(r *replica, call args) {
	arms := w.guards.And(w.recording, w.in.Truth(call.At(1)))
	r.pending = w.set(r.pending, arms)
	forward := &event.Forward{Moment: w.moment(), Wrapper: r.Wrapper, Recording: w.recording}
	w.Log.Add(forward)
	if arms = w.guards.And(arms, w.in.Path()); arms == guard.False {
		return
	}
	output := &node{}
	outputs := w.contents(call.At(0))
	w.connect(output, outputs, guard.True)
	w.noteOutputs(outputs)
	w.disarm(r, arms)
	r.armed = append(r.armed, armedForward{arms, forward, output.edges, w.tensorness(call.At(0)) == surelyTensor, r.began})
}

func (w *World) disarm(r *replica, g guard.Guard) {
	var kept []armedForward
	for _, forward := range r.armed {
		if forward.guard = w.guards.Unless(forward.guard, g); forward.guard != guard.False {
			kept = append(kept, forward)
		}
	}
	r.armed = kept
}

// noteBroadcast logs the collective of a forward that copies the buffers where g holds.
func (w *World) noteBroadcast(buffers []member, g guard.Guard) {
	some := guard.False
	for _, buffer := range buffers {
		some = w.guards.Or(some, buffer.guard)
	}
	w.meet(event.ForwardCollective, w.guards.And(g, some))
}

// noteOutputs marks what a training forward returns as this rank's own: the point of DDP is that the batches differ.
func (w *World) noteOutputs(outputs []operand) {
	for _, o := range outputs {
		o.via.PerRank = o.via.PerRank || w.in.Certain(w.recording) && w.module != nil && w.in.Get(w.module.Attrs, "training") != false
	}
}
