package distributed

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// reducer is the state of one DistributedDataParallel.
type reducer struct {
	*event.Wrapper
	module py.Value
	// ignored lists the names of the parameters and buffers that DDP leaves alone.
	ignored py.Value
	// managed holds the parameters that required grad when the module was wrapped.
	managed []tensor.Base
	// broadcasts is the option; pending says that the next forward copies the buffers.
	broadcasts, pending guard.Guard
	// prepared lists the forwards that the next backward will reduce for; at most one on each path.
	prepared []preparedForward
	// began is the clock's reading at the start of the latest forward.
	began int
}

type preparedForward struct {
	guard guard.Guard
	*event.Forward
	output []tensor.Edge
	// isPlain says that the output is one tensor, so that nothing in it can have been missed.
	isPlain bool
	began   int
}

// restoresVersions is the release from which the buffer broadcast keeps version counters.
var restoresVersions = settings.Version{Major: 2, Minor: 12}

// newReducer(module, broadcast_buffers, find_unused_parameters, static_graph, framework, configured_at, ignored_names).
func (pg *Group) newReducer(call py.Args) py.Value {
	r := &reducer{module: call.At(0), ignored: call.At(6), broadcasts: pg.In.Truth(call.At(1)), pending: guard.True, Wrapper: &event.Wrapper{
		Moment: pg.Now(), FindsUnused: pg.In.Truth(call.At(2)), Static: pg.In.Truth(call.At(3)),
		Framework: pg.Text(call.At(4)), Configured: pg.SiteOf(call.At(5)),
	}}
	for _, m := range pg.synchronised(r, nn.Parameters) {
		v := tensor.Of(m.Value).Own()
		if v.Leaf == nil {
			continue
		}
		r.managed = append(r.managed, tensor.Base{Guard: pg.Guards.And(m.Guard, v.RequiresGrad), Variable: v})
		r.Parameters = append(r.Parameters, event.Gradient{Leaf: v.Leaf, Guard: pg.Guards.And(m.Guard, v.RequiresGrad)})
	}
	pg.logCollective(event.WrapCollective, guard.True)
	pg.reducers, pg.Wrapped = append(pg.reducers, r), true
	pg.Log.Add(r.Wrapper)
	return r
}

// synchronised lists the members that a reducer surely does not ignore.
func (pg *Group) synchronised(r *reducer, kind nn.MemberKind) []nn.Member {
	return slices.DeleteFunc(pg.modules.Members(r.module, kind, true), func(m nn.Member) bool {
		return pg.Guards.Shipped(pg.In.Compare("in", m.Name, r.ignored)) != guard.False
	})
}

// expectFinished logs that the reducer must have finished, where g holds and grad mode is on.
func (pg *Group) expectFinished(r *reducer, g guard.Guard) {
	if g = pg.Guards.And(g, pg.tensors.GradEnabled); pg.In.Possible(g) {
		begins := &event.ForwardBegins{Moment: pg.Now(), Wrapper: r.Wrapper, Expected: pg.ExpectsError()}
		begins.Guard = pg.Guards.And(begins.Guard, g)
		pg.Log.Add(begins)
	}
}

// prepareReduction(loss, synchronises) prepares the reducer anew within a forward, as Lightning's manual_backward does.
func (pg *Group) prepareReduction(r *reducer, call py.Args) {
	r.IsManual = true
	pg.expectFinished(r, pg.In.Truth(call.At(1)))
	pg.afterForward(r, call)
}

func (pg *Group) beforeForward(r *reducer, _ py.Args) {
	pg.expectFinished(r, guard.True)
	r.began = pg.In.Tick()
	copies := pg.Guards.And(r.broadcasts, r.pending)
	if !pg.In.Possible(copies) {
		return
	}
	write := &event.Write{Operation: pg.NewOperation("forward", ""), Kind: event.ByBufferBroadcast, Wrapper: r.Wrapper}
	found := pg.synchronised(r, nn.Buffers)
	pg.noteBroadcast(found, copies)
	for _, m := range found {
		targets := pg.tensors.Operands(m.Value, true)
		for i := range targets {
			targets[i].Guard = pg.Guards.All(targets[i].Guard, m.Guard, copies, pg.Host.Below("torch", restoresVersions))
			for _, s := range targets[i].Storages {
				s.Buffer = m.Name
			}
		}
		pg.tensors.BumpVersion(targets, write)
	}
}

// afterForward(output, synchronises) prepares the reducer, as a training forward outside no_sync does.
func (pg *Group) afterForward(r *reducer, call py.Args) {
	prepares := pg.Guards.And(pg.tensors.GradEnabled, pg.In.Truth(call.At(1)))
	r.pending = pg.Assign(r.pending, prepares)
	forward := &event.Forward{Moment: pg.Now(), Wrapper: r.Wrapper, GradEnabled: pg.tensors.GradEnabled}
	pg.Log.Add(forward)
	if prepares = pg.Guards.And(prepares, pg.In.Paths); prepares == guard.False {
		return
	}
	output := &tensor.Node{}
	outputs := pg.tensors.Contents(call.At(0))
	pg.tensors.Connect(output, outputs, guard.True)
	pg.noteOutputs(outputs)
	pg.dropPrepared(r, prepares)
	r.prepared = append(r.prepared, preparedForward{prepares, forward, output.Edges, pg.tensors.KindOf(call.At(0)) == tensor.SurelyTensor, r.began})
}

func (pg *Group) dropPrepared(r *reducer, g guard.Guard) {
	var kept []preparedForward
	for _, forward := range r.prepared {
		if forward.guard = pg.Guards.Unless(forward.guard, g); forward.guard != guard.False {
			kept = append(kept, forward)
		}
	}
	r.prepared = kept
}

// noteBroadcast logs the collective of a forward that copies the buffers where g holds.
func (pg *Group) noteBroadcast(buffers []nn.Member, g guard.Guard) {
	some := guard.False
	for _, buffer := range buffers {
		some = pg.Guards.Or(some, buffer.Guard)
	}
	pg.logCollective(event.ForwardCollective, pg.Guards.And(g, some))
}

// noteOutputs marks what a training forward returns as this rank's own: the point of DDP is that the batches differ.
func (pg *Group) noteOutputs(outputs []tensor.Operand) {
	for _, o := range outputs {
		o.Via.PerRank = o.Via.PerRank || pg.In.Certain(pg.tensors.GradEnabled) && pg.modules.Running != nil && pg.In.Get(pg.modules.Running.Attrs, "training") != false
	}
}

// onReducer makes a native whose first argument is a reducer.
func onReducer(run func(pg *Group, r *reducer, call py.Args)) core.Native[*Group] {
	return func(pg *Group, call py.Args) py.Value {
		pg.In.Each(call.At(0), func(v py.Value) {
			if r, ok := v.(*reducer); ok {
				run(pg, r, call.After(1))
			}
		})
		return py.None
	}
}
