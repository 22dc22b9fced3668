package distributed

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/tensor"
)

// use is one gradient that a parameter gets during a backward.
type use struct {
	guard guard.Guard
	event.Use
	// readers are the operations through which the gradient comes.
	readers []autograd.Arrival
}

// reduction is the work of the reducers in one backward.
type reduction struct {
	*Group
	*event.Backward
	uses map[*tensor.Variable][]use
}

// reduce plays DDP's autograd hooks for a finished backward.
func (pg *Group) reduce(task *autograd.GraphTask) {
	if len(pg.reducers) == 0 || !task.Trains() {
		return
	}
	red, ready := &reduction{pg, task.Backward, map[*tensor.Variable][]use{}}, map[*event.Leaf][]guard.Guard{}
	for _, a := range task.Accumulations {
		v := a.Visit
		u := use{v.Executes, event.Use{Checkpoint: a.Within}, v.Arrivals}
		// The earliest reader is the likeliest to lie outside the last forward.
		if reader := v.Arrivals[len(v.Arrivals)-1].From; reader != nil {
			u.Operation = reader.Operation
		}
		red.uses[v.LeafVariable], ready[v.LeafVariable.Leaf] = append(red.uses[v.LeafVariable], u), append(ready[v.LeafVariable.Leaf], v.Executes)
	}
	for _, r := range pg.reducers {
		red.run(r, &event.Reduction{
			BackwardFinished: task.Finished, Wrapper: r.Wrapper, Static: r.Static, Ready: ready, Expected: pg.ExpectsError(),
		})
	}
}

// run plays one reducer, and completes and logs its event.
func (red *reduction) run(r *reducer, seen *event.Reduction) {
	for _, p := range r.managed {
		for _, u := range red.uses[p.Variable] {
			seen.Fired = red.Guards.Or(seen.Fired, u.guard)
		}
	}
	reduces := guard.False
	for _, forward := range r.prepared {
		fires := red.Guards.And(forward.guard, seen.Fired)
		if reduces = red.Guards.Or(reduces, fires); red.Guards.Possible(red.Guards.Unless(fires, r.Static)) {
			red.checkReady(r, forward, red.Guards.Unless(forward.guard, r.Static))
		}
		output := slices.Collect((&tensor.Node{Edges: forward.output}).Next())
		seen.Prepared = append(seen.Prepared, event.Prepared{Guard: forward.guard, Forward: forward.Forward, Began: forward.began, Output: output})
	}
	if len(r.prepared) > 0 && r.FindsUnused != guard.True {
		red.noteHiddenUses(r, seen)
	}
	red.Log.Add(seen)
	red.logCollective(event.BackwardCollective, reduces)
	red.dropPrepared(r, seen.Fired)
}

func (red *reduction) checkReady(r *reducer, forward preparedForward, prepared guard.Guard) {
	var found map[*tensor.Variable]guard.Guard
	if r.FindsUnused != guard.False {
		found = red.reachable(forward)
	}
	// One event for each place and path is enough; a model has many parameters.
	logged := map[any]guard.Guard{}
	report := func(g guard.Guard, p tensor.Base, first use, other *event.Use) {
		e := &event.ReadyTwice{Guard: g, Leaf: p.Leaf, Backward: red.Backward, Forward: forward.Forward, Use: first.Use, Other: other}
		var place any
		if checkpoint := e.Checkpoint(); checkpoint != nil && checkpoint.Site != nil {
			place = checkpoint.Site.Node
		} else if first.Operation != nil && first.Operation.Site != nil {
			at, _ := site.Diverge(first.Operation.Site, forward.Site)
			place = at.Node
		}
		if red.Guards.Possible(red.Guards.Unless(g, logged[place])) {
			logged[place] = red.Guards.Or(logged[place], g)
			red.LogFailure(g, e)
		}
	}
	listening := map[int]guard.Guard{}
	listens := func(u use) guard.Guard {
		if _, known := listening[u.clock()]; !known {
			listening[u.clock()] = red.stillReducing(r, found, u)
		}
		return listening[u.clock()]
	}
	for _, p := range r.managed {
		uses := red.uses[p.Variable]
		uses = uses[:min(len(uses), red.Limits.ReducerUses)]
		for i, u := range uses {
			g := red.Guards.All(prepared, p.Guard, u.guard)
			for _, other := range uses[:i] {
				second := u
				if other.clock() < u.clock() {
					second = other
				}
				report(red.Guards.All(g, other.guard, listens(second)), p, u, &other.Use)
			}
			// If lost code did read a checkpointed parameter, that would be a second use, and fail as well.
			if u.Checkpoint == nil {
				g = red.Guards.Unless(g, found[nil])
			}
			if g = red.Guards.All(g, r.FindsUnused, red.Guards.Not(found[p.Variable])); g == guard.False {
				continue
			}
			g = red.Guards.And(g, listens(u))
			for _, reader := range u.readers[max(0, len(u.readers)-red.Limits.ReducerUses):] {
				if reader.From != nil {
					u.Operation = reader.From.Operation
				}
				report(red.Guards.And(g, reader.Guard), p, u, nil)
			}
		}
	}
}

// clock says when a use happened in the forward. The backward meets the latest first.
func (u use) clock() int {
	switch {
	case u.Checkpoint != nil:
		return u.Checkpoint.Clock
	case u.Operation != nil:
		return u.Operation.Clock
	}
	return 0
}

// stillReducing is the condition that DDP still listens when a gradient comes. It finishes as soon as an inner
// backward ends with every parameter ready: given a gradient, or not found by its search.
func (red *reduction) stillReducing(r *reducer, found map[*tensor.Variable]guard.Guard, late use) guard.Guard {
	var previous *event.Checkpoint
	for _, p := range r.managed {
		for _, u := range red.uses[p.Variable] {
			if u.Checkpoint != nil && u.clock() > late.clock() && (previous == nil || u.clock() < previous.Clock) {
				previous = u.Checkpoint
			}
		}
	}
	// A summary stands for many layers, and each has a checkpoint of its own.
	if previous == nil || previous.Enabled != nil {
		return guard.True
	}
	waiting := guard.False
	for _, p := range r.managed {
		ready := red.Guards.Unless(r.FindsUnused, found[p.Variable])
		for _, u := range red.uses[p.Variable] {
			if u.clock() >= previous.Clock {
				ready = red.Guards.Or(ready, u.guard)
			}
		}
		if waiting = red.Guards.Or(waiting, red.Guards.Unless(p.Guard, ready)); waiting == guard.True {
			break
		}
	}
	return waiting
}

// reachable is DDP's search from a forward's output. The nil key holds the paths on which it may find anything.
func (pg *Group) reachable(forward preparedForward) map[*tensor.Variable]guard.Guard {
	found := map[*tensor.Variable]guard.Guard{}
	if len(forward.output) == 0 && !forward.isPlain {
		found[nil] = pg.tensors.UnknownRequiresGrad
	}
	for _, v := range pg.engine.ReachedFrom(forward.output) {
		if v.LeafVariable != nil {
			found[v.LeafVariable] = pg.Guards.Or(found[v.LeafVariable], v.Executes)
		} else if v.Lost && v.Clock > forward.began {
			found[nil] = pg.Guards.Or(found[nil], pg.Guards.And(v.Executes, pg.tensors.UnknownRequiresGrad))
		}
	}
	return found
}
