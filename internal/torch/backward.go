package torch

import (
	"cmp"
	"iter"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

func init() {
	register(map[string]native{
		"torch.autograd.backward": func(w *World, call args) value {
			return w.backwardMethod(call.Get(0, "tensors"), call.After(1))
		},
		"torch.autograd.grad": (*World).grad,
		// What a framework does with the loss that a hook returns.
		"_torch.backward_for_hook": func(w *World, call args) value {
			w.backward(request{roots: call.At(0), byFramework: true, assumed: call.Named("assumed") == true})
			return eval.None
		},
	})
}

// request is what a call asks of autograd.
type request struct {
	roots, inputs                value
	retain                       guard.Guard
	isGrad, byFramework, assumed bool
}

// walk is one run of autograd's engine.
type walk struct {
	*World
	*event.Backward
	visits map[*node]*visit
	// order lists the nodes from the loss downwards.
	order []*visit
	// failed holds the paths on which a failure has been logged.
	failed guard.Guard
	logged int
	writes map[*event.Write]guard.Guard
	// top is the outermost backward, which collects the accumulations of the nested ones too.
	top           *walk
	accumulations []accumulation
	// finished is set when the last node has run.
	finished *event.BackwardFinished
	// checkpoint is the reentrant function that is being recomputed.
	checkpoint *event.Checkpoint
}

type visit struct {
	*node
	reached, runs guard.Guard
	arrivals      []arrival
}

// accumulation is one gradient that a leaf gets.
type accumulation struct {
	visit *visit
	// within is the checkpoint in whose recomputation that happens, or nil.
	within *event.Checkpoint
}

// arrival is an edge into a node; from is nil for the loss.
type arrival struct {
	guard guard.Guard
	from  *visit
	edge  *edge
}

// maxFailures bounds what one backward logs: the rest would repeat the causes.
const maxFailures = 24

func (w *World) retains(call args, first int) (retain, create guard.Guard) {
	create = w.flag(call.Get(first+1, "create_graph"), guard.False)
	if retain = w.flag(call.Get(first, "retain_graph"), create); call.Open {
		retain = w.guards.Or(retain, w.unknownRequires)
	}
	// A test that cannot be decided is most often "all but the last", in terms that the analysis cannot relate to the loop.
	retain = w.guards.Exists(retain, func(test *guard.Atom) bool { return test.Kind&(guard.Opaque|guard.Schedule) != 0 && !test.Recurs })
	return w.flag(call.Named("retain_variables"), retain), create
}

func (w *World) backwardMethod(loss value, call args) value {
	retain, _ := w.retains(call, 1)
	w.backward(request{roots: loss, inputs: call.Get(3, "inputs"), retain: retain})
	return eval.None
}

func (w *World) grad(call args) value {
	retain, create := w.retains(call, 3)
	inputs := call.Get(1, "inputs")
	done := w.backward(request{roots: call.Get(0, "outputs"), inputs: inputs, retain: retain, isGrad: true})
	var n *node
	if create != guard.False {
		n = done.derivative(create)
	}
	one := func() value {
		symbol, t := w.newTensor()
		if n != nil {
			t.own().requires, t.own().history = n.live, []link{{guard.True, n}}
		}
		return symbol
	}
	if w.tensorness(inputs) == surelyTensor {
		return w.in.Tuple(one())
	}
	wanted := w.in.ToList(inputs)
	gradients := w.in.Tuple()
	for _, item := range w.in.Live(wanted) {
		gradients.Add(item.Guard, one())
	}
	gradients.Sampled, gradients.More = wanted.Sampled, one
	return gradients
}

// derivative is the graph that create_graph=True builds: it uses whatever the nodes that ran had saved.
func (k *walk) derivative(create guard.Guard) *node {
	n := &node{Operation: k.operation("grad", ""), frees: guard.True}
	// One edge to each node: a derivative of a derivative would double them otherwise.
	positions := map[*node]int{}
	use := func(e edge) {
		if at, known := positions[e.node]; known {
			n.edges[at].guard = k.guards.Or(n.edges[at].guard, e.guard)
		} else {
			positions[e.node], n.edges = len(n.edges), append(n.edges, e)
		}
	}
	for _, v := range k.order {
		for _, e := range v.edges {
			if e.saved || v.Assumed {
				e.guard = k.guards.And(e.guard, v.runs)
				use(e)
			}
		}
		for _, s := range v.saved {
			if s.isOutput {
				use(edge{link: link{v.runs, v.node}, via: s.owner.symbol, variable: s.owner})
			}
		}
	}
	n.live = k.guards.And(create, k.Requires)
	return n
}

func (w *World) backward(r request) *walk {
	w.in.CountRound()
	w.in.NoteProgress()
	roots := w.contents(r.roots)
	k := &walk{World: w, visits: map[*node]*visit{}, Backward: &event.Backward{
		Steps: w.steps, Moment: w.moment(), IsGrad: r.isGrad, Retains: r.retain, ByFramework: r.byFramework, Assumed: r.assumed,
		Requires: w.requires(roots), Complete: len(roots) > 0,
	}}
	if k.top = k; w.running != nil {
		k.top, k.Within = w.running.top, w.running.checkpoint
	}
	for _, root := range roots {
		w.confirm(root.via, root.tensor)
		k.Loss = describe(root.via, root.variable)
	}
	w.confirmSoleSource(k.Requires)
	w.Log.Add(k.Backward)

	start := &node{}
	w.connect(start, roots, guard.True)
	k.explore(start.edges)
	k.restrict(r.inputs)
	for _, v := range k.order {
		k.checkFreed(v)
		k.run(v)
	}
	k.finish(roots)
	return k
}

// confirmSoleSource takes a backward as evidence, if only one unknown module can have given the loss a graph.
func (w *World) confirmSoleSource(requires guard.Guard) {
	if w.guards.Proven(requires) == guard.False {
		w.guards.ConfirmNeeded(w.guards.Given(requires, w.unknownRequires, false))
	}
}

// survey lists what a backward from the edges would reach, without running one.
func (w *World) survey(edges []edge) []*visit {
	k := &walk{World: w, visits: map[*node]*visit{}, Backward: &event.Backward{Moment: event.Moment{Guard: guard.True}}}
	k.explore(edges)
	return k.order
}

// explore finds the nodes that the roots reach, and under which conditions.
func (k *walk) explore(roots []edge) {
	for pending := []*node{{edges: roots}}; len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		k.in.Spend(len(n.edges) / 8)
		for _, e := range n.edges {
			if k.visits[e.node] == nil {
				k.visits[e.node] = &visit{node: e.node}
				k.order = append(k.order, k.visits[e.node])
				pending = append(pending, e.node)
			}
		}
	}
	k.in.Spend(len(k.order) / 2)
	slices.SortStableFunc(k.order, func(a, b *visit) int { return cmp.Compare(b.Clock, a.Clock) })

	follow := func(from *visit, edges []edge, reached guard.Guard) {
		for i := range edges {
			if g := k.guards.And(reached, edges[i].guard); g != guard.False {
				to := k.visits[edges[i].node]
				to.reached = k.guards.Or(to.reached, g)
				to.arrivals = append(to.arrivals, arrival{g, from, &edges[i]})
			}
		}
	}
	follow(nil, roots, k.Guard)
	for _, v := range k.order {
		v.runs = k.guards.And(v.reached, v.live)
		follow(v, v.edges, v.reached)
		k.Complete = k.Complete && (v.runs == guard.False || !v.lost && !v.Assumed)
	}
}

// restrict keeps only the nodes between the roots and the inputs, if any are given.
func (k *walk) restrict(inputs value) {
	if inputs == nil || inputs == eval.None {
		return
	}
	wanted := map[*node]guard.Guard{}
	for _, o := range k.contents(inputs) {
		for _, l := range o.history {
			wanted[l.node] = k.guards.Or(wanted[l.node], k.guards.And(o.guard, l.guard))
		}
	}
	leads := map[*node]guard.Guard{}
	for _, v := range slices.Backward(k.order) {
		for _, e := range v.edges {
			leads[v.node] = k.guards.Or(leads[v.node], k.guards.And(e.guard, k.guards.Or(wanted[e.node], leads[e.node])))
		}
		if v.leaf != nil {
			v.runs = k.guards.And(v.runs, wanted[v.node])
		} else {
			v.runs = k.guards.And(v.runs, leads[v.node])
		}
	}
}

// fresh reports whether a failure adds paths to those on which this backward is known to fail.
func (k *walk) fresh(g guard.Guard) bool {
	return k.logged < maxFailures && k.guards.Possible(k.guards.Unless(g, k.failed))
}

func (k *walk) checkFreed(v *visit) {
	needed := k.guards.And(v.runs, v.frees)
	if needed == guard.False {
		return
	}
	for _, earlier := range v.node.runs {
		if g := k.guards.And(needed, earlier.freed); k.fresh(g) {
			k.fail(g, &event.GraphFreed{Guard: g, Reuse: k.reuse(v, earlier.Backward, g)})
			k.failed = k.guards.Or(k.failed, g)
			k.logged++
		}
	}
}

func (k *walk) run(v *visit) {
	if v.runs == guard.False {
		return
	}
	if v.leaf != nil {
		k.accumulate(v)
		return
	}
	if len(v.node.runs) == 0 && k.guards.Shipped(v.runs) != guard.False && !k.everAutocast {
		for at := v.Site; at != nil && !k.Trained[at.Function]; at = at.Caller {
			k.Trained[at.Function] = true
		}
	}
	for _, s := range v.saved {
		k.checkVersion(v, s)
	}
	const maxRuns = 8
	if len(v.node.runs) < maxRuns {
		v.node.runs = append(v.node.runs, run{k.Backward, v.runs, k.guards.Unless(v.runs, k.Retains)})
	}
	if v.function != nil && !k.IsGrad {
		k.reenter(v)
	}
}

func (k *walk) checkVersion(v *visit, s saved) {
	covered := guard.False
	for _, write := range s.writes[s.version:] {
		g := k.guards.Unless(k.guards.All(v.runs, s.guard, write.guard), covered)
		if !k.fresh(g) || k.reported(write.Write, g) {
			continue
		}
		// Only the first write is the cause; it may take a later one on other paths.
		covered = k.guards.Or(covered, g)
		changed := &event.SavedChanged{
			Guard: k.guards.Unless(g, k.guards.Proven(k.failed)), Saver: v.Operation, IsOutput: s.isOutput,
			Leaf: s.owner.leaf, Buffer: s.buffer, Write: write.Write, Backward: k.Backward,
		}
		for _, earlier := range v.node.runs {
			if k.guards.Possible(k.guards.And(g, earlier.ran)) {
				reuse := k.reuse(v, earlier.Backward, g)
				changed.Retained = &reuse
				break
			}
		}
		k.fail(changed.Guard, changed)
		k.logged++
	}
}

// reported keeps one optimizer step or one broadcast from being logged for each tensor that it changes.
func (k *walk) reported(write *event.Write, g guard.Guard) bool {
	if k.writes == nil {
		k.writes = map[*event.Write]guard.Guard{}
	}
	known := k.writes[write]
	k.writes[write] = k.guards.Or(known, g)
	return k.writes[write] == known
}

// reuse traces the way from the loss down to a node, on paths where g can hold.
func (k *walk) reuse(v *visit, first *event.Backward, g guard.Guard) event.Reuse {
	var path []event.Hop
	for v != nil {
		best := v.arrivals[0]
		if at := slices.IndexFunc(v.arrivals, func(a arrival) bool { return k.guards.Possible(k.guards.And(g, a.guard)) }); at >= 0 {
			best = v.arrivals[at]
		}
		hop := event.Hop{Tensor: describe(best.edge.via, best.edge.variable), Producer: v.Operation}
		hop.Visited = slices.ContainsFunc(v.node.runs, func(r run) bool { return r.Backward == first })
		if best.from != nil {
			hop.User = best.from.Operation
		}
		path, v = append(path, hop), best.from
	}
	slices.Reverse(path)
	return event.Reuse{First: first, Second: k.Backward, Path: path}
}

func (k *walk) accumulate(v *visit) {
	variable := v.leaf
	if variable.restarted {
		return
	}
	k.Gradients = append(k.Gradients, event.Gradient{Leaf: variable.leaf, Guard: v.runs})
	if reader := v.arrivals[0].from; reader != nil {
		k.LatestLeafUse = max(k.LatestLeafUse, reader.Clock)
		k.Gradients[len(k.Gradients)-1].Reader = reader.Operation
	}
	if k.IsGrad {
		return
	}
	variable.hasGrad = k.guards.Or(variable.hasGrad, v.runs)
	k.top.accumulations = append(k.top.accumulations, accumulation{v, k.Within})
}

// Ran implements event.Graph.
func (k *walk) Ran(nodes []event.Edge) guard.Guard {
	ran := guard.False
	for _, e := range nodes {
		if v := k.visits[e.Node.(*node)]; v != nil {
			ran = k.guards.Or(ran, v.runs)
		}
	}
	return ran
}

// Nodes implements event.Graph.
func (k *walk) Nodes() iter.Seq[event.Edge] {
	return func(yield func(event.Edge) bool) {
		for _, v := range k.order {
			if !yield(event.Edge{Guard: v.runs, Node: v.node}) {
				return
			}
		}
	}
}

// finish logs the end of the backward, and runs the final callbacks.
func (k *walk) finish(roots []operand) {
	k.finished = &event.BackwardFinished{Backward: k.Backward, Graph: k}
	k.noteLossOrigins(roots)
	k.Log.Add(k.finished)
	for _, callback := range k.callbacks {
		callback(k)
	}
	if k.Backward.Trains() {
		k.backwardAt = k.Clock
	}
}
