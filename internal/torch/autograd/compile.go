package autograd

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/site"
	"gradvet/internal/torch/tensor"
)

// graphBreaks are calls at which torch.compile ends one graph and begins the next.
var graphBreaks = []string{"print", "item", "tolist", "numpy", "nonzero", "unique", "backward", "grad", "graph_break", "float", "int", "bool", "any", "all"}

// fuse(result, began) ends a compiled call. That is one autograd node, so a backward through one of its results frees them all.
func (en *Engine) fuse(call py.Args) py.Value {
	began, _ := en.In.Plain(call.At(1)).(int64)
	var last []*tensor.Node
	for _, o := range en.tensors.KnownContents(call.At(0)) {
		for _, l := range o.History {
			if l.LeafVariable == nil && l.Clock > int(began) && !slices.Contains(last, l.Node) {
				last = append(last, l.Node)
			}
		}
	}
	if len(last) < 2 {
		return py.None
	}
	frees, isWhole := en.inspectCompiled(last, int(began))
	if !isWhole {
		return py.None
	}
	shared := &tensor.Node{Operation: en.NewOperation("the compiled graph", "CompiledFunctionBackward"), Live: guard.True, Frees: frees}
	shared.Clock = int(began) // a backward runs nodes from the latest to the earliest
	for _, n := range last {
		if len(n.Edges) > 0 {
			n.Edges = append(n.Edges, tensor.Edge{Link: tensor.Link{Guard: en.In.Paths, Node: shared}, Via: n.Edges[0].Via, Variable: n.Edges[0].Variable})
		}
	}
	return py.None
}

// inspectCompiled gives the condition that the nodes of a compiled call save something, and reports whether they surely form one graph.
func (en *Engine) inspectCompiled(last []*tensor.Node, began int) (frees guard.Guard, isWhole bool) {
	seen, caller := map[*tensor.Node]bool{}, en.In.Here()
	for pending := slices.Clone(last); len(pending) > 0; {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[n] || n.LeafVariable != nil || n.Clock <= began {
			continue
		}
		seen[n] = true
		en.In.Spend(1)
		if n.Lost || n.IsSummary || n.Reentrant != nil || en.Guards.Mentions(en.Guards.Restrict(n.Guard, en.In.Paths), guard.Opaque) || en.breaksGraph(n.Site, caller) {
			return guard.False, false
		}
		frees = en.Guards.Or(frees, n.Frees)
		for _, e := range n.Edges {
			pending = append(pending, e.Node)
		}
	}
	return frees, true
}

// breaksGraph looks at the functions between the compiled call and one of its operations.
func (en *Engine) breaksGraph(at, caller *site.Site) bool {
	for ; at != nil && at.Function != nil && (caller == nil || at.Depth > caller.Depth); at = at.Caller {
		if summary.Of(at.Function).Calls.HasAny(graphBreaks...) {
			return true
		}
	}
	return false
}
