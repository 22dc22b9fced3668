package autograd

import (
	"cmp"
	"iter"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/slab"
	"gradvet/internal/torch/tensor"
)

// GraphTask is one run of autograd's engine.
type GraphTask struct {
	*Engine
	*event.Backward
	visits map[*tensor.Node]*visit
	// order lists the nodes from the loss downwards.
	order []*visit
	// failed holds the paths on which a failure has been logged.
	failed guard.Guard
	logged int
	writes map[*event.Write]guard.Guard
	// outermost is the outermost backward, which collects the accumulations of the nested ones too.
	outermost     *GraphTask
	Accumulations []accumulation
	// restricted says that only the gradients of chosen inputs are computed.
	restricted bool
	// Finished is set when the last node has run, and Roots are the tensors that it began with.
	Finished *event.BackwardFinished
	Roots    []tensor.Operand
	// checkpoint is the reentrant function that is being recomputed.
	checkpoint *event.Checkpoint
}

type visit struct {
	*tensor.Node
	reached, Executes guard.Guard
	Arrivals          []Arrival
}

// Arrival is an edge into a node; From is nil for the loss.
type Arrival struct {
	Guard guard.Guard
	From  *visit
	edge  *tensor.Edge
}

// accumulation is one gradient that a leaf gets.
type accumulation struct {
	Visit *visit
	// Within is the checkpoint in whose recomputation that happens, or nil.
	Within *event.Checkpoint
}

// ReachedFrom lists what a backward from the edges would reach, without running one.
func (en *Engine) ReachedFrom(edges []tensor.Edge) []*visit {
	task := &GraphTask{Engine: en, visits: map[*tensor.Node]*visit{}, Backward: &event.Backward{Moment: event.Moment{Guard: guard.True}}}
	task.explore(edges)
	return task.order
}

// explore finds the nodes that the roots reach, and under which conditions.
func (task *GraphTask) explore(roots []tensor.Edge) {
	visits, arrivals := slab.In[visit](task.In.Arena), slab.In[Arrival](task.In.Arena)
	for pending := []*tensor.Node{{Edges: roots}}; len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		task.In.Spend(len(n.Edges) / 8)
		for _, e := range n.Edges {
			if task.visits[e.Node] == nil {
				v := visits.Copy(visit{Node: e.Node})
				task.visits[e.Node], task.order = v, append(task.order, v)
				pending = append(pending, e.Node)
			}
		}
	}
	task.In.Spend(len(task.order) / 2)
	slices.SortStableFunc(task.order, func(a, b *visit) int { return cmp.Compare(b.Clock, a.Clock) })

	follow := func(from *visit, edges []tensor.Edge, reached guard.Guard) {
		for i := range edges {
			if g := task.Guards.And(reached, edges[i].Guard); g != guard.False {
				to := task.visits[edges[i].Node]
				to.reached = task.Guards.Or(to.reached, g)
				to.Arrivals = arrivals.Append(to.Arrivals, Arrival{g, from, &edges[i]})
			}
		}
	}
	follow(nil, roots, task.Guard)
	for _, v := range task.order {
		v.Executes = task.Guards.And(v.reached, v.Live)
		follow(v, v.Edges, v.reached)
		if v.Executes != guard.False && (v.Lost || v.Assumed) {
			task.Complete = false
			if task.Lost == nil && !v.Inferred && (!v.Loss.IsData() || v.Assumed || task.leadsToGraph(v)) {
				task.Lost = v.Loss
			}
		}
	}
}

// leadsToGraph reports whether something below a node is known to have a graph.
func (task *GraphTask) leadsToGraph(v *visit) bool {
	return slices.ContainsFunc(v.Edges, func(e tensor.Edge) bool { return task.Guards.Proven(e.Live) != guard.False })
}

// restrict keeps only the nodes between the roots and the inputs, if any are given.
func (task *GraphTask) restrict(inputs py.Value) {
	if inputs == nil || inputs == py.None {
		return
	}
	task.restricted = true
	wanted := map[*tensor.Node]guard.Guard{}
	for _, o := range task.tensors.Contents(inputs) {
		for _, l := range o.History {
			wanted[l.Node] = task.Guards.Or(wanted[l.Node], task.Guards.And(o.Guard, l.Guard))
		}
	}
	leads := map[*tensor.Node]guard.Guard{}
	for _, v := range slices.Backward(task.order) {
		for _, e := range v.Edges {
			leads[v.Node] = task.Guards.Or(leads[v.Node], task.Guards.And(e.Guard, task.Guards.Or(wanted[e.Node], leads[e.Node])))
		}
		if v.LeafVariable != nil {
			v.Executes = task.Guards.And(v.Executes, wanted[v.Node])
		} else {
			v.Executes = task.Guards.And(v.Executes, leads[v.Node])
		}
	}
}

func (task *GraphTask) run(v *visit) {
	if v.Executes == guard.False {
		return
	}
	if v.LeafVariable != nil {
		task.accumulate(v)
		return
	}
	if len(v.Runs) == 0 && task.Guards.Shipped(v.Executes) != guard.False {
		trained := task.Trained
		if task.tensors.ShipsAutocast {
			trained = task.TrainedWithAutocast
		}
		for at := v.Site; at != nil && !trained[at.Function]; at = at.Caller {
			trained[at.Function] = true
		}
	}
	for _, s := range v.Saved {
		task.checkVersion(v, s)
	}
	for _, pending := range v.Refusals {
		refusal := *pending
		refusal.When, refusal.Backward = task.Guards.And(refusal.When, v.Executes), task.Backward
		task.LogFailure(refusal.When, &refusal)
	}
	if len(v.Runs) < task.Limits.NodeRuns {
		run := tensor.NodeRun{Backward: task.Backward, Ran: v.Executes, Freed: task.Guards.Unless(v.Executes, task.Retains)}
		for i := 0; v.IsSummary && i < len(v.Arrivals); i++ {
			run.Results = append(run.Results, v.Arrivals[i].edge.Variable)
		}
		v.Runs = append(v.Runs, run)
	}
	if v.Reentrant == nil {
		return
	}
	if task.checkReentry(v); !task.IsGrad {
		task.reenter(v)
	}
}

func (task *GraphTask) accumulate(v *visit) {
	variable := v.LeafVariable
	if variable.IsCheckpointInput {
		return
	}
	task.Gradients = append(task.Gradients, event.Gradient{Leaf: variable.Leaf, Guard: v.Executes})
	if reader := v.Arrivals[0].From; reader != nil {
		task.LatestLeafUse = max(task.LatestLeafUse, reader.Clock)
		task.Gradients[len(task.Gradients)-1].Reader = reader.Operation
	}
	if task.IsGrad {
		return
	}
	variable.HasGrad = task.Guards.Or(variable.HasGrad, v.Executes)
	task.outermost.Accumulations = append(task.outermost.Accumulations, accumulation{v, task.Within})
}

// finish logs the end of the backward, and runs the final callbacks.
func (task *GraphTask) finish(roots []tensor.Operand) {
	task.Roots = roots
	task.Finished = &event.BackwardFinished{Backward: task.Backward, Graph: task}
	task.MeantToFail = task.ExpectsError()
	task.noteLossOrigins(roots)
	task.Log.Add(task.Finished)
	for _, callback := range task.finalCallbacks {
		callback(task)
	}
	if task.Trains() {
		task.BackwardAt = task.Clock
	}
}

func (task *GraphTask) noteLossOrigins(roots []tensor.Operand) {
	for _, root := range roots {
		if pass, ok := root.Via.Batch.(*event.Shuffle); ok {
			task.Finished.Shuffles = append(task.Finished.Shuffles, pass)
		}
		if root.Constant != nil && !task.MeantToFail {
			task.Constants = append(task.Constants, root.Constant)
		}
		switch origin := root.Via.Origin.(type) {
		case *event.Cut:
			if !task.MeantToFail {
				task.Cut, task.CutOn = origin, task.Guards.Or(task.CutOn, task.Guards.And(root.Guard, origin.Guard))
				task.CutLast = len(roots) == 1 && root.Made != nil && site.Same(root.Made, origin.Site)
			}
		case *tensor.Gathering:
			task.Finished.Gathered = append(task.Finished.Gathered, event.Gathered{Guard: root.Guard, Gather: origin.Gather, Use: origin.Use, IsTerm: origin.IsTerm})
		}
	}
}

// Ran implements event.Graph.
func (task *GraphTask) Ran(nodes []event.Edge) guard.Guard {
	ran := guard.False
	for _, e := range nodes {
		if v := task.visits[e.Node.(*tensor.Node)]; v != nil {
			ran = task.Guards.Or(ran, v.Executes)
		}
	}
	return ran
}

// Nodes implements event.Graph.
func (task *GraphTask) Nodes() iter.Seq[event.Edge] {
	return func(yield func(event.Edge) bool) {
		for _, v := range task.order {
			if !yield(event.Edge{Guard: v.Executes, Node: v.Node}) {
				return
			}
		}
	}
}
