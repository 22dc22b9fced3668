package ddpunusedparameter

import (
	"iter"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// unusedParameter is a parameter whose gradient DDP's reducer waits for.
type unusedParameter struct {
	Guard guard.Guard
	Leaf  *event.Leaf
	// Forward and Backward are those of the step that left it out.
	Forward  *event.Forward
	Backward *event.Backward
	// Next is the call that fails. Again says that it is a second backward, which comes before any forward.
	Next  event.Moment
	Again bool
	// Dropped says that the forward's output does depend on the parameter.
	Dropped bool
	// UsedEarlier says that the step has several forwards, and that the last one alone leaves the parameter out.
	UsedEarlier bool
	// ByChance says that a random draw decides whether the parameter is used.
	ByChance bool

	reduction *event.Reduction
}

// reducers follows what the reducer of each wrapper waits for.
type reducers struct {
	pass    *analysis.Pass
	guards  *guard.Table
	awaited map[*event.Wrapper][]*unusedParameter
	failed  []*unusedParameter
}

// unfinishedReductions lists the parameters that a reducer still waits for when the next step begins.
func unfinishedReductions(pass *analysis.Pass) []*unusedParameter {
	r := &reducers{pass: pass, guards: pass.Guards, awaited: map[*event.Wrapper][]*unusedParameter{}}
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.Reduction:
			r.checkRepeated(e)
			r.reduce(e)
		case *event.ForwardBegins:
			r.checkForward(e)
		}
	}
	return r.failed
}

// checkForward handles the start of a forward. On the paths that do not come by it, the reducer goes on waiting.
func (r *reducers) checkForward(next *event.ForwardBegins) {
	for _, waiting := range r.awaited[next.Wrapper] {
		if !next.Expected {
			r.fail(*waiting, next.Guard, next.Moment, false)
		}
		waiting.Guard = r.guards.Unless(waiting.Guard, r.guards.Sometimes(next.Guard, guard.Opaque))
	}
	r.awaited[next.Wrapper] = slices.DeleteFunc(r.awaited[next.Wrapper], func(waiting *unusedParameter) bool { return !r.guards.Possible(waiting.Guard) })
}

func (r *reducers) fail(waiting unusedParameter, g guard.Guard, next event.Moment, again bool) {
	if waiting.Guard, waiting.Next, waiting.Again = r.guards.And(waiting.Guard, g), next, again; r.guards.Possible(waiting.Guard) {
		r.failed = append(r.failed, &waiting)
	}
}

// used returns the condition under which a backward may have given a parameter a gradient.
func (r *reducers) used(reduction *event.Reduction, leaf *event.Leaf) guard.Guard {
	used := guard.False
	for _, g := range reduction.Ready[leaf] {
		used = r.guards.Or(used, g)
	}
	return used
}

// checkRepeated handles a backward that comes while the reducer still waits.
func (r *reducers) checkRepeated(now *event.Reduction) {
	for _, waiting := range r.awaited[now.Wrapper] {
		if !now.Expected {
			r.fail(*waiting, r.guards.Unless(r.readyAgain(waiting.reduction, now), now.Static), now.Moment, true)
		}
		waiting.Guard = r.guards.Unless(waiting.Guard, r.guards.Sometimes(r.used(now, waiting.Leaf), guard.Opaque|guard.Rank))
	}
}

// readyAgain returns the condition under which a backward reaches a parameter that an earlier one made ready.
func (r *reducers) readyAgain(earlier, now *event.Reduction) guard.Guard {
	again := guard.False
	for _, p := range now.Wrapper.Parameters {
		if ready := earlier.Ready[p.Leaf]; len(ready) > 0 && again != guard.True {
			again = r.guards.Or(again, r.guards.All(p.Guard, ready[0], r.used(now, p.Leaf)))
		}
	}
	return again
}

func (r *reducers) reduce(reduction *event.Reduction) {
	// Where the project ships with the search on, turning it off is the user's own doing.
	searches := r.guards.Or(reduction.Wrapper.FindsUnused, r.guards.Shipped(reduction.Wrapper.FindsUnused))
	for _, forward := range reduction.Prepared {
		g := r.guards.Unless(r.guards.And(forward.Guard, reduction.Fired), searches)
		if r.guards.Possible(g) {
			r.findUnused(reduction, forward, g)
		}
	}
}

func (r *reducers) findUnused(reduction *event.Reduction, forward event.Prepared, reduces guard.Guard) {
	const maxAwaited = 16
	guards, wrapper := r.guards, reduction.Wrapper
	sampled, dynamic := isSampled(reduction, forward.Began), guard.Opaque|guard.Rank
	if sampled {
		dynamic |= guard.Schedule // a test of a layer's index may hold in a pass that was left out
	}
	unknowns := unknownsOf(r.pass, reduction, forward)
	for _, p := range wrapper.Parameters {
		used := r.used(reduction, p.Leaf)
		if used == reduces || len(r.awaited[wrapper]) >= maxAwaited || !isExact(reduction, p.Leaf, forward.Began, sampled) {
			continue
		}
		// What data decides is reached dynamically, and what the shipped settings use is no mistake.
		used = guards.Or(used, guards.Shipped(used))
		draw := r.soleDraw(guards.Restrict(used, reduces))
		used = guards.Exists(used, func(test *guard.Atom) bool { return test.Kind&dynamic != 0 && test != draw })
		g := guards.Proven(guards.Unless(guards.And(reduces, guards.Always(p.Guard, guard.Opaque)), guards.Or(used, unknowns.offShipped)))
		if !guards.Possible(g) {
			continue
		}
		if unknown, mayUse := unknowns.mayUse(p.Leaf); mayUse {
			if r.pass.Holds(analysis.Claim{Guard: g, Leads: []guard.Guard{reduction.Guard}}) {
				r.pass.Withhold(reduction.Site, unknown.Span())
			}
			continue
		}
		inOutput := r.reaches(slices.Values(forward.Output), p.Leaf, map[event.Node]guard.Guard{})
		// A static graph may leave a layer out, but not an output. It reduces only when the backward enters one.
		g = guards.Unless(g, guards.Unless(reduction.Static, guards.And(inOutput, reduction.Ran(forward.Output))))
		r.awaited[wrapper] = append(r.awaited[wrapper], &unusedParameter{
			Guard: g, Leaf: p.Leaf, Forward: forward.Forward, Backward: reduction.Backward, Dropped: inOutput != guard.False, reduction: reduction,
			UsedEarlier: unknowns.wasRead(p.Leaf) && reduction.ReadAt[p.Leaf] < forward.Began,
			ByChance:    guards.Possible(guards.And(used, guards.Sometimes(g, guard.Opaque))) && draw != nil,
		})
	}
}

// soleDraw returns the one random draw that a condition depends on, or nil. Of several draws, one may well succeed in every step.
func (r *reducers) soleDraw(g guard.Guard) (draw *guard.Atom) {
	for _, literal := range r.guards.Literals(g) {
		if literal.ByChance && literal.Atom != draw {
			if draw != nil {
				return nil
			}
			draw = literal.Atom
		}
	}
	return draw
}

// reaches returns the condition under which one of the edges leads to a leaf.
func (r *reducers) reaches(edges iter.Seq[event.Edge], leaf *event.Leaf, known map[event.Node]guard.Guard) guard.Guard {
	some := guard.False
	for e := range edges {
		below, seen := known[e.Node]
		if !seen {
			if below = guard.True; e.Accumulates() != leaf {
				below = r.reaches(e.Next(), leaf, known)
			}
			known[e.Node] = below
		}
		some = r.guards.Or(some, r.guards.And(e.Guard, below))
	}
	return some
}

// isSampled reports whether a graph has a node from a sampled loop that began after the clock's reading.
func isSampled(graph event.Graph, since int) bool {
	for node := range graph.Nodes() {
		if site.InSample(node.Op().Pass, since) {
			return true
		}
	}
	return false
}

// isExact reports whether the lack of a use in the graph shows that a leaf has none. A library's network has parts
// that no model names, and an item of a container may lie in the part of a loop that the sample left out.
func isExact(reduction *event.Reduction, leaf *event.Leaf, began int, sampledForward bool) bool {
	if leaf.Summary && !leaf.Exact {
		return false
	}
	parts := strings.Split(leaf.Name, ".")
	block := lastItem(strings.Join(parts[:max(0, len(parts)-reduction.Spelt[leaf])], "."))
	if !leaf.Sampled && (!sampledForward || block == "") {
		return true
	}
	// An item of which some parameter reaches the loss was not left out. Nor was one that read the leaf, if the item around it was not.
	for ran := reduction.ReadAt[leaf] > began; block != ""; block = lastItem(strings.TrimRight(block, digits)) {
		reachesLoss := slices.ContainsFunc(reduction.Wrapper.Parameters, func(p event.Gradient) bool {
			return strings.HasPrefix(p.Leaf.Name, block+".") && len(reduction.Ready[p.Leaf]) > 0
		})
		if reachesLoss || !ran {
			return reachesLoss
		}
	}
	return false
}

const digits = "0123456789"

// lastItem cuts a dotted name off after its last number.
func lastItem(name string) string { return name[:strings.LastIndexAny(name, digits)+1] }
