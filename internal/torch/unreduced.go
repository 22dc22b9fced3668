package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
)

// awaited is a parameter whose gradient DDP still waits for.
type awaited struct {
	*event.Unreduced
	parameter *variable
	// uses are those of the backward that left it out.
	uses map[*variable][]use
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
		o.via.PerRank = o.via.PerRank || w.in.Certain(w.recording) && w.modes.running != nil && w.in.Get(w.modes.running.Attrs, "training") != false
	}
}

// used returns the condition under which the backward may have given a parameter a gradient.
func (k *walk) used(parameter *variable) guard.Guard {
	used := guard.False
	for _, u := range k.uses[parameter] {
		used = k.guards.Or(used, u.guard)
	}
	return used
}

// usedAgain returns the condition under which the backward reaches a parameter that an earlier one made ready.
func (k *walk) usedAgain(r *replica, earlier map[*variable][]use) guard.Guard {
	again := guard.False
	for i := 0; i < len(r.managed) && again != guard.True; i++ {
		if p := r.managed[i]; len(earlier[p.variable]) > 0 {
			again = k.guards.Or(again, k.guards.All(p.guard, earlier[p.variable][0].guard, k.used(p.variable)))
		}
	}
	return again
}

// entered returns the condition under which the backward passes through a forward's output.
func (k *walk) entered(forward armedForward) guard.Guard {
	entered := guard.False
	for _, e := range forward.output {
		if v := k.visits[e.node]; v != nil {
			entered = k.guards.Or(entered, v.runs)
		}
	}
	return entered
}

// noteReduction is told of a backward that gives one of a replica's parameters a gradient where fired holds.
func (k *walk) noteReduction(r *replica, fired guard.Guard) {
	for _, waiting := range r.awaited {
		if g := k.guards.Unless(k.guards.And(waiting.Guard, k.usedAgain(r, waiting.uses)), r.Static); g != guard.False {
			again := *waiting.Unreduced
			again.Guard, again.Next, again.Again = g, k.Moment, true
			k.fail(g, &again)
		}
		waiting.Guard = k.guards.Unless(waiting.Guard, k.guards.Sometimes(k.used(waiting.parameter), guard.Opaque|guard.Rank))
	}
	// Where the project ships with the search on, turning it off is the user's own doing.
	reduces, searches := guard.False, k.guards.Or(r.Searches, k.guards.Shipped(r.Searches))
	for _, forward := range r.armed {
		g := k.guards.And(forward.guard, fired)
		reduces = k.guards.Or(reduces, g)
		if g = k.guards.Unless(g, searches); k.guards.Possible(g) && k.handedAt < forward.began && !k.isBlind(forward.began) {
			k.findUnused(r, forward, g)
		}
	}
	k.meet(event.BackwardCollective, reduces)
}

func (k *walk) findUnused(r *replica, forward armedForward, reduces guard.Guard) {
	const maxAwaited = 16
	var inOutput map[*variable]guard.Guard
	sampled := slices.ContainsFunc(k.order, func(v *visit) bool { return inSample(v.Pass, forward.began) })
	dynamic := guard.Opaque | guard.Rank
	if sampled {
		dynamic |= guard.Schedule // a test of a layer's index may hold in a pass that was left out
	}
	for _, p := range r.managed {
		used := k.used(p.variable)
		if used == reduces || len(r.awaited) >= maxAwaited || !k.isExact(r, p.leaf, sampled) {
			continue
		}
		// What data decides is reached dynamically, and what the shipped settings use is no mistake.
		used = k.guards.Sometimes(k.guards.Or(used, k.guards.Shipped(used)), dynamic)
		g := k.guards.Proven(k.guards.Unless(k.guards.And(reduces, k.guards.Always(p.guard, guard.Opaque)), used))
		if !k.guards.Possible(g) {
			continue
		}
		if inOutput == nil {
			inOutput = k.reachable(forward)
		}
		// A static graph may leave a layer out, but not an output. It reduces only when the backward enters one.
		g = k.guards.Unless(g, k.guards.Unless(r.Static, k.guards.And(inOutput[p.variable], k.entered(forward))))
		r.awaited = append(r.awaited, awaited{parameter: p.variable, uses: k.uses, Unreduced: &event.Unreduced{
			Guard: g, Leaf: p.leaf, Forward: forward.Forward, Backward: k.Backward, Dropped: inOutput[p.variable] != guard.False,
		}})
	}
}

// isExact reports whether the lack of a use in the graph shows that a leaf has none. A library's network has parts
// that no model names, and an item of a container may lie in the part of a loop that the sample left out.
func (k *walk) isExact(r *replica, leaf *event.Leaf, sampledForward bool) bool {
	if leaf.Summary && !strings.HasSuffix(leaf.Name, "._weights") {
		return false
	}
	block := leaf.Name[:strings.LastIndexAny(leaf.Name, "0123456789")+1]
	if !leaf.Sampled && (!sampledForward || block == "") {
		return true
	}
	return block != "" && slices.ContainsFunc(r.managed, func(p base) bool {
		return strings.HasPrefix(p.leaf.Name, block+".") && len(k.uses[p.variable]) > 0
	})
}

// checkReduced is DDP's check, at the start of a forward, that the previous reduction has finished.
func (w *World) checkReduced(r *replica) {
	if !w.in.Possible(w.recording) {
		return
	}
	for _, waiting := range r.awaited {
		waiting.Next = w.moment()
		waiting.Guard = w.guards.All(waiting.Guard, waiting.Next.Guard, w.recording)
		w.fail(waiting.Guard, waiting.Unreduced)
	}
	r.awaited = nil
}
