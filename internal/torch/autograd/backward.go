package autograd

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// request is what a call asks of autograd.
type request struct {
	roots, inputs                py.Value
	retain                       guard.Guard
	isGrad, byFramework, assumed bool
}

func (en *Engine) retains(call py.Args, first int) (retain, create guard.Guard) {
	create = en.Flag(call.Get(first+1, "create_graph"), guard.False)
	if retain = en.Flag(call.Get(first, "retain_graph"), create); call.Open {
		retain = en.Guards.Or(retain, en.tensors.UnknownRequiresGrad)
	}
	// A test that cannot be decided is most often "all but the last", in terms that the analysis cannot relate to the loop.
	retain = en.Guards.Exists(retain, func(test *guard.Atom) bool { return test.Kind&(guard.Opaque|guard.Schedule) != 0 && !test.Recurs })
	return en.Flag(call.Named("retain_variables"), retain), create
}

// BackwardMethod is loss.backward(gradient, retain_graph, create_graph, inputs).
func (en *Engine) BackwardMethod(loss py.Value, call py.Args) py.Value {
	retain, _ := en.retains(call, 1)
	en.execute(request{roots: loss, inputs: call.Get(3, "inputs"), retain: retain})
	return py.None
}

func (en *Engine) grad(call py.Args) py.Value {
	retain, create := en.retains(call, 3)
	inputs := call.Get(1, "inputs")
	done := en.execute(request{roots: call.Get(0, "outputs"), inputs: inputs, retain: retain, isGrad: true})
	if !call.Open {
		allowed := en.Guards.Or(en.Flag(call.Get(6, "allow_unused"), guard.False), en.Flag(call.Get(8, "materialize_grads"), guard.False))
		done.checkInputs(inputs, allowed)
	}
	var n *tensor.Node
	if create != guard.False {
		n = done.derivative(create)
	}
	one := func() py.Value {
		symbol, t := en.tensors.NewTensor()
		if n != nil {
			t.Own().RequiresGrad, t.Own().History = n.Live, []tensor.Link{{Guard: guard.True, Node: n}}
		} else {
			en.tensors.MarkCut(symbol, "a gradient taken without create_graph=True", en.tensors.KnownContents(call.Get(0, "outputs")))
		}
		return symbol
	}
	if en.tensors.KindOf(inputs) == tensor.SurelyTensor {
		return en.In.Tuple(one())
	}
	wanted := en.In.ToList(inputs)
	gradients := en.In.Tuple()
	for _, item := range en.In.Live(wanted) {
		gradients.Add(item.Guard, one())
	}
	gradients.Sampled, gradients.More = wanted.Sampled, one
	return gradients
}

// derivative is the graph that create_graph=True builds: it uses whatever the nodes that ran had saved.
func (task *GraphTask) derivative(create guard.Guard) *tensor.Node {
	n := &tensor.Node{Operation: task.NewOperation("grad", ""), Frees: guard.True}
	n.IsDerivative = true
	// One edge to each node: a derivative of a derivative would double them otherwise.
	positions := map[*tensor.Node]int{}
	use := func(e tensor.Edge) {
		if at, known := positions[e.Node]; known {
			n.Edges[at].Guard = task.Guards.Or(n.Edges[at].Guard, e.Guard)
		} else {
			positions[e.Node], n.Edges = len(n.Edges), append(n.Edges, e)
		}
	}
	for _, v := range task.order {
		for _, e := range v.Edges {
			if e.Saved || v.Assumed {
				e.Guard = task.Guards.And(e.Guard, v.Executes)
				use(e)
			}
		}
		for _, s := range v.Saved {
			if s.IsOutput {
				use(tensor.Edge{Link: tensor.Link{Guard: v.Executes, Node: v.Node}, Via: s.Owner.Symbol, Variable: s.Owner})
			}
		}
	}
	n.Live = task.Guards.And(create, task.Requires)
	return n
}

func (en *Engine) execute(r request) *GraphTask {
	en.In.CountCycle()
	en.In.NoteProgress()
	roots := en.tensors.Contents(r.roots)
	task := &GraphTask{Engine: en, visits: map[*tensor.Node]*visit{}, Backward: &event.Backward{
		Steps: en.Steps, Moment: en.Now(), IsGrad: r.isGrad, Retains: r.retain, ByFramework: r.byFramework, Assumed: r.assumed,
		Requires: en.tensors.RequiresGrad(roots), Complete: len(roots) > 0,
	}}
	if task.outermost = task; en.current != nil {
		task.outermost, task.Within = en.current.outermost, en.current.checkpoint
	}
	for _, root := range roots {
		en.tensors.Confirm(root.Via, root.Tensor)
		task.Loss = tensor.Describe(root.Via, root.Variable)
	}
	en.confirmSoleSource(task.Requires)
	en.Log.Add(task.Backward)

	start := &tensor.Node{}
	en.tensors.Connect(start, roots, guard.True)
	task.explore(start.Edges)
	task.restrict(r.inputs)
	for _, v := range task.order {
		task.checkFreed(v)
		task.run(v)
	}
	task.finish(roots)
	task.confirmConversions(roots)
	task.inferGraphs(roots)
	return task
}

// confirmSoleSource takes a backward as evidence, if only one unknown module can have given the loss a graph.
func (en *Engine) confirmSoleSource(requires guard.Guard) {
	if en.Guards.Proven(requires) == guard.False {
		en.Guards.ConfirmNeeded(en.Guards.Given(requires, en.tensors.UnknownRequiresGrad, false))
	}
}
