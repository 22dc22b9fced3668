package tensor

import (
	"iter"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// Node is a node of the autograd graph.
type Node struct {
	*event.Operation
	// Live is the condition under which PyTorch makes the node; Frees under which a second run of it fails.
	Live, Frees guard.Guard
	Edges       []Edge
	Saved       []SavedTensor
	// Runs lists the backwards that have run the node.
	Runs []NodeRun
	// Refusals are raised when a backward runs the node.
	Refusals []*event.Refused

	// LeafVariable is set for the node that ends in a leaf.
	LeafVariable *Variable
	// Lost says that what lies behind the node is not known.
	Lost bool
	// Reentrant is the backward of a custom autograd function that calls backward itself.
	Reentrant *ReentrantBackward
}

// Edge leads from a node to the producer of one of its inputs. Via is the input as the program has it.
type Edge struct {
	Link
	Via      *py.Symbol
	Variable *Variable
	// Saved says that the user's backward reads the tensor.
	Saved bool
}

// SavedTensor is memory that a node needs for its backward, with the version counter at the time.
type SavedTensor struct {
	Guard guard.Guard
	*Storage
	Version  int
	IsOutput bool
}

// NodeRun holds the paths on which a backward ran a node, and those on which it freed what the node had saved.
type NodeRun struct {
	*event.Backward
	Ran, Freed guard.Guard
	// Results are those through which it reached a node that stands for a stack of layers.
	Results []*Variable
}

// NewNode makes the node of an operation that runs now. Class is that of PyTorch's node, or empty.
func (st *State) NewNode(name, class string) *Node {
	n := st.nodeSlab.New()
	n.Operation = st.NewOperation(name, class)
	return n
}

// Connect adds edges from a node to the producers of its operands.
func (st *State) Connect(n *Node, operands []Operand, flows guard.Guard) {
	for _, o := range operands {
		if o.RequiresGrad == guard.False {
			continue
		}
		st.In.Spend(len(o.History) / 8)
		for _, l := range o.History {
			l.Guard = st.Guards.All(flows, o.Guard, l.Guard)
			if l.LeafVariable != nil {
				l.Guard, st.latestLeaf = st.Guards.And(l.Guard, o.RequiresGrad), l.LeafVariable.Leaf
				if n.Operation != nil && st.GradEnabled != guard.False {
					l.LeafVariable.ReadAt, l.LeafVariable.Leaf.LatestUse = n.Clock, n.Operation
				}
			}
			if l.Guard = st.In.Simplify(l.Guard); l.Guard != guard.False {
				if st.mayTrain(o.RequiresGrad) {
					st.In.NoteProgress()
				}
				n.Edges = st.edgeSlab.Append(n.Edges, Edge{Link: l, Via: o.Via, Variable: o.Variable})
			}
		}
	}
}

// Produce makes a node the origin of a new variable, if an input requires grad and grad mode is on.
func (st *State) Produce(v *Variable, n *Node, requires guard.Guard) {
	if n.Live = st.In.Simplify(st.Guards.And(requires, st.GradEnabled)); n.Live != guard.False {
		st.SetOrigin(v, n)
	}
}

// SetOrigin makes a live node the origin of a new variable.
func (st *State) SetOrigin(v *Variable, n *Node) {
	v.RequiresGrad, v.History = n.Live, st.linkSlab.Clone(Link{guard.True, n})
}

// Op implements event.Node.
func (n *Node) Op() *event.Operation { return n.Operation }

// Next implements event.Node.
func (n *Node) Next() iter.Seq[event.Edge] {
	return func(yield func(event.Edge) bool) {
		for _, e := range n.Edges {
			if !yield(event.Edge{Guard: e.Guard, Node: e.Node}) {
				return
			}
		}
	}
}

// Accumulates implements event.Node.
func (n *Node) Accumulates() *event.Leaf {
	if n.LeafVariable == nil {
		return nil
	}
	return n.LeafVariable.Leaf
}

// HidesLeaves implements event.Node.
func (n *Node) HidesLeaves() bool { return n.Assumed || n.Lost && len(n.Edges) == 0 }

// Producers lists the nodes, other than those of leaves, that have made the operands.
func (st *State) Producers(operands []Operand) (found []event.Edge) {
	for _, o := range operands {
		for _, l := range o.History {
			if g := st.Guards.All(o.Guard, l.Guard, l.Live); l.LeafVariable == nil && !l.Lost && g != guard.False {
				found = append(found, event.Edge{Guard: g, Node: l.Node})
			}
		}
	}
	return found
}

// ReentrantBackward is the backward of a custom autograd function that runs a backward of its own.
type ReentrantBackward struct {
	Class   *py.Class
	Context py.Value
	Outputs int
	Enabled *site.Site
}
