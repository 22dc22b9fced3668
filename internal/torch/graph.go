package torch

import (
	"iter"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// node is a node of the autograd graph.
type node struct {
	*event.Operation
	// live is the condition under which PyTorch makes the node; frees under which a second run of it fails.
	live, frees guard.Guard
	edges       []edge
	saved       []saved
	// runs lists the backwards that have run the node.
	runs []run

	// leaf is set for the node that ends in a leaf.
	leaf *variable
	// lost says that what lies behind the node is not known.
	lost bool
	// function is the backward of a custom autograd function that calls backward itself.
	function *reentry
}

type edge struct {
	link
	via      *eval.Symbol
	variable *variable
	// saved says that the user's backward reads the tensor.
	saved bool
}

type saved struct {
	guard guard.Guard
	*storage
	version  int
	isOutput bool
}

type run struct {
	*event.Backward
	ran, freed guard.Guard
}

// connect adds edges from a node to the producers of its operands.
func (w *World) connect(n *node, operands []operand, flows guard.Guard) {
	for _, o := range operands {
		if o.requires == guard.False {
			continue
		}
		w.in.Spend(len(o.history) / 8)
		for _, l := range o.history {
			l.guard = w.guards.All(flows, o.guard, l.guard)
			if l.leaf != nil {
				l.guard, w.latestLeaf = w.guards.And(l.guard, o.requires), l.leaf.leaf
			}
			if l.guard = w.in.Simplify(l.guard); l.guard != guard.False {
				if w.mayTrain(o.requires) {
					w.in.NoteProgress()
				}
				if n.edges == nil {
					n.edges = make([]edge, 0, 2)
				}
				n.edges = append(n.edges, edge{link: l, via: o.via, variable: o.variable})
			}
		}
	}
}

// produce makes a node the origin of a new variable, if an input requires grad and PyTorch is recording.
func (w *World) produce(v *variable, n *node, requires guard.Guard) {
	if n.live = w.in.Simplify(w.guards.And(requires, w.recording)); n.live != guard.False {
		v.requires, v.history = n.live, []link{{guard.True, n}}
	}
}

// save records the current versions of the operands' memory, where g holds.
func (w *World) save(n *node, operands []operand, g guard.Guard, isOutput bool) {
	for _, o := range operands {
		for _, s := range o.storages {
			w.saveStorage(n, s.storage, w.guards.All(g, o.guard, s.guard), isOutput)
		}
		for i := range n.edges {
			n.edges[i].saved = n.edges[i].saved || n.edges[i].variable == o.variable
		}
	}
}

func (w *World) saveStorage(n *node, s *storage, g guard.Guard, isOutput bool) {
	if g == guard.False || w.recomputing {
		return
	}
	s.savedBy = n
	for i := range n.saved {
		if known := &n.saved[i]; known.storage == s && known.version == len(s.writes) {
			known.guard = w.guards.Or(known.guard, g)
			return
		}
	}
	n.saved = append(n.saved, saved{g, s, len(s.writes), isOutput})
}

// bump raises the version of the operands' memory.
func (w *World) bump(operands []operand, write *event.Write) {
	clear(w.items)
	for _, o := range operands {
		if !o.sure {
			continue
		}
		write.Through = write.Through || o.isView || o.aliased
		for _, s := range o.storages {
			if s.savedBy != nil {
				s.writes = append(s.writes, guardedWrite{w.guards.All(write.Guard, o.guard, s.guard), write})
			}
		}
	}
}

// checkLeaves logs a write that PyTorch refuses, where it is recording.
func (w *World) checkLeaves(operands []operand, write *event.Write, recording guard.Guard) {
	for _, o := range operands {
		if o.leaf == nil || o.leaf.Assumed || !o.sure {
			continue
		}
		g := w.guards.All(write.Guard, o.guard, recording, o.requires, w.isLeaf(o.variable))
		w.fail(g, &event.LeafWritten{Guard: g, Leaf: o.leaf, Write: write})
	}
}

// mutate is an in-place operation on the targets. The node is nil if none is recorded.
func (w *World) mutate(targets []operand, op *event.Operation, n *node) {
	write := &event.Write{Operation: op, Recording: w.recording}
	w.bump(targets, write)
	w.in.CountUpdate()
	w.writeGradients(targets, op)
	if n == nil {
		return
	}
	w.checkLeaves(targets, write, w.recording)
	for _, o := range targets {
		// A refused write leaves the leaf as it was, so that one fault does not set off others.
		refused := guard.False
		if o.leaf != nil {
			refused = w.guards.And(o.requires, w.isLeaf(o.variable))
		}
		g := w.scope(o.variable, w.guards.Unless(o.guard, refused))
		if n.live == guard.False {
			continue
		}
		if !w.in.Certain(w.recording) {
			g = w.guards.And(g, w.recording)
		}
		w.rebase(o.variable, g, n)
		o.requires = w.guards.Or(o.requires, w.guards.And(g, n.live))
	}
}

// Op implements event.Node.
func (n *node) Op() *event.Operation { return n.Operation }

// Next implements event.Node.
func (n *node) Next() iter.Seq[event.Edge] {
	return func(yield func(event.Edge) bool) {
		for _, e := range n.edges {
			if !yield(event.Edge{Guard: e.guard, Node: e.node}) {
				return
			}
		}
	}
}

// Accumulates implements event.Node.
func (n *node) Accumulates() *event.Leaf {
	if n.leaf == nil {
		return nil
	}
	return n.leaf.leaf
}

// HidesLeaves implements event.Node.
func (n *node) HidesLeaves() bool { return n.Assumed || n.lost && len(n.edges) == 0 }

// producers lists the nodes, other than those of leaves, that have made the operands.
func (w *World) producers(operands []operand) (found []event.Edge) {
	for _, o := range operands {
		for _, l := range o.history {
			if g := w.guards.All(o.guard, l.guard, l.live); l.leaf == nil && !l.lost && g != guard.False {
				found = append(found, event.Edge{Guard: g, Node: l.node})
			}
		}
	}
	return found
}
