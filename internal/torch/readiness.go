package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// use is one gradient that a parameter gets during a backward.
type use struct {
	guard guard.Guard
	event.Use
	// readers are the operations through which the gradient comes.
	readers []arrival
}

// reduction is the work of the reducers in one backward.
type reduction struct {
	*World
	*event.Backward
	uses map[*variable][]use
}

// reduce plays DDP's autograd hooks for a finished backward.
func (w *World) reduce(task *walk) {
	if len(w.cluster.replicas) == 0 || !task.Backward.Trains() {
		return
	}
	k, ready := &reduction{w, task.Backward, map[*variable][]use{}}, map[*event.Leaf][]guard.Guard{}
	for _, a := range task.accumulations {
		v := a.visit
		u := use{v.runs, event.Use{Checkpoint: a.within}, v.arrivals}
		// The earliest reader is the likeliest to lie outside the last forward.
		if reader := v.arrivals[len(v.arrivals)-1].from; reader != nil {
			u.Operation = reader.Operation
		}
		k.uses[v.leaf], ready[v.leaf.leaf] = append(k.uses[v.leaf], u), append(ready[v.leaf.leaf], v.runs)
	}
	for _, r := range w.cluster.replicas {
		k.run(r, &event.Reduction{
			BackwardFinished: task.finished, Wrapper: r.Wrapper, Static: r.Static, Ready: ready, EscapedAt: w.handedAt, Expected: w.expecting != 0,
		})
	}
}

// run plays one reducer, and completes and logs its event.
func (k *reduction) run(r *replica, seen *event.Reduction) {
	for _, p := range r.managed {
		for _, u := range k.uses[p.variable] {
			seen.Fired = k.guards.Or(seen.Fired, u.guard)
		}
	}
	reduces := guard.False
	for _, forward := range r.armed {
		fires := k.guards.And(forward.guard, seen.Fired)
		if reduces = k.guards.Or(reduces, fires); k.guards.Possible(k.guards.Unless(fires, r.Static)) {
			k.checkReady(r, forward, k.guards.Unless(forward.guard, r.Static))
		}
		output := slices.Collect((&node{edges: forward.output}).Next())
		seen.Prepared = append(seen.Prepared, event.Prepared{Guard: forward.guard, Forward: forward.Forward, Began: forward.began, Output: output})
	}
	k.Log.Add(seen)
	k.meet(event.BackwardCollective, reduces)
	k.disarm(r, seen.Fired)
}

func (k *reduction) checkReady(r *replica, forward armedForward, armed guard.Guard) {
	const maxUses = 6
	var found map[*variable]guard.Guard
	if r.Searches != guard.False {
		found = k.reachable(forward)
	}
	// One event for each place and path is enough; a model has many parameters.
	logged := map[any]guard.Guard{}
	report := func(g guard.Guard, p base, first use, other *event.Use) {
		e := &event.ReadyTwice{Guard: g, Leaf: p.leaf, Backward: k.Backward, Forward: forward.Forward, Use: first.Use, Other: other}
		var place any
		if checkpoint := e.Checkpoint(); checkpoint != nil && checkpoint.Site != nil {
			place = checkpoint.Site.Node
		} else if first.Operation != nil && first.Operation.Site != nil {
			at, _ := site.Diverge(first.Operation.Site, forward.Site)
			place = at.Node
		}
		if k.guards.Possible(k.guards.Unless(g, logged[place])) {
			logged[place] = k.guards.Or(logged[place], g)
			k.fail(g, e)
		}
	}
	listening := map[int]guard.Guard{}
	listens := func(u use) guard.Guard {
		if _, known := listening[u.clock()]; !known {
			listening[u.clock()] = k.stillReducing(r, found, u)
		}
		return listening[u.clock()]
	}
	for _, p := range r.managed {
		uses := k.uses[p.variable]
		uses = uses[:min(len(uses), maxUses)]
		for i, u := range uses {
			g := k.guards.All(armed, p.guard, u.guard)
			for _, other := range uses[:i] {
				second := u
				if other.clock() < u.clock() {
					second = other
				}
				report(k.guards.All(g, other.guard, listens(second)), p, u, &other.Use)
			}
			// If lost code did read a checkpointed parameter, that would be a second use, and fail as well.
			if u.Checkpoint == nil {
				g = k.guards.Unless(g, found[nil])
			}
			if g = k.guards.All(g, r.Searches, k.guards.Not(found[p.variable])); g == guard.False {
				continue
			}
			g = k.guards.And(g, listens(u))
			for _, reader := range u.readers[max(0, len(u.readers)-maxUses):] {
				if reader.from != nil {
					u.Operation = reader.from.Operation
				}
				report(k.guards.And(g, reader.guard), p, u, nil)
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
func (k *reduction) stillReducing(r *replica, found map[*variable]guard.Guard, late use) guard.Guard {
	var previous *event.Checkpoint
	for _, p := range r.managed {
		for _, u := range k.uses[p.variable] {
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
		ready := k.guards.Unless(r.Searches, found[p.variable])
		for _, u := range k.uses[p.variable] {
			if u.clock() >= previous.Clock {
				ready = k.guards.Or(ready, u.guard)
			}
		}
		if waiting = k.guards.Or(waiting, k.guards.Unless(p.guard, ready)); waiting == guard.True {
			break
		}
	}
	return waiting
}

// reachable is DDP's search from a forward's output. The nil key holds the paths on which it may find anything.
func (w *World) reachable(forward armedForward) map[*variable]guard.Guard {
	found := map[*variable]guard.Guard{}
	if len(forward.output) == 0 && !forward.isPlain {
		found[nil] = w.unknownRequires
	}
	for _, v := range w.survey(forward.output) {
		if v.leaf != nil {
			found[v.leaf] = w.guards.Or(found[v.leaf], v.runs)
		} else if v.lost && v.Clock > forward.began {
			found[nil] = w.guards.Or(found[nil], w.guards.And(v.runs, w.unknownRequires))
		}
	}
	return found
}
