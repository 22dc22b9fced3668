// Package event defines what the model of PyTorch tells the rules.
package event

import (
	"cmp"
	"iter"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/site"
)

// Moment says when something happened, where, and on which paths.
type Moment struct {
	Guard guard.Guard
	Site  *site.Site
	Pass  *site.Pass
	// Clock orders the moments of a run.
	Clock int
}

// Log holds the events of one run, in order. Each is a pointer to one of this package's types.
type Log struct {
	events []any
	// whole is the log of which this is the beginning, or nil.
	whole     *Log
	requested Request
}

// Add appends an event.
func (l *Log) Add(event any) { l.events = append(l.events, event) }

// SoFar returns a log of the events up to now.
func (l *Log) SoFar() *Log { return &Log{events: l.events[:len(l.events):len(l.events)], whole: l} }

// Whole returns the log of the whole run, also where SoFar made this one.
func (l *Log) Whole() *Log { return cmp.Or(l.whole, l) }

// All returns every event.
func (l *Log) All() []any { return l.events }

// Of yields the events of one type.
func Of[T any](l *Log) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, event := range l.events {
			if wanted, ok := event.(*T); ok && !yield(wanted) {
				return
			}
		}
	}
}

// Any reports whether some event of one type is wanted.
func Any[T any](l *Log, wanted func(*T) bool) bool {
	for event := range Of[T](l) {
		if wanted(event) {
			return true
		}
	}
	return false
}

// Layer is a library's module, such as nn.ReLU, whose work has no place of its own in the project.
type Layer struct {
	Class string
	Built *site.Site
}

// Operation is one computation on tensors.
type Operation struct {
	Moment
	// Name is short, as the user would say it: relu, *, masked_fill.
	Name string
	// Node is the class of the autograd node, where it is known.
	Node  string
	Layer *Layer
	// Assumed says that the operation is a call which could not be followed, taken for a trainable module.
	Assumed bool
	// IsSummary says that the operation stands for a whole stack of layers, whose results cannot be told apart.
	IsSummary bool
	// IsDerivative says that it stands for the graph that create_graph=True builds, of which not every edge is known.
	IsDerivative bool
	// Inferred says that the operation stands for the unknown graph of a loss, which a backward has shown to have one.
	Inferred bool
	// Loss says why what lies behind the operation is not known, if that is so.
	Loss *precision.Loss
	// Guessed says that nothing shows such a call to be a module at all.
	Guessed bool
	// MayBeMethod says that such a call may as well be a method of an unknown object, which can run any of its networks.
	MayBeMethod bool
	// HasOptions says that such a call is given a flag, a whole number or a string, by which it may choose what to do.
	HasOptions bool
}

// IsFailedLookup reports whether the operation stands for what a name or a key gave that is not known.
func (op *Operation) IsFailedLookup() bool {
	return op.Loss != nil && (op.Loss.Reason == precision.UnknownName || op.Loss.Reason == precision.MissingKey)
}

// IsLeftOut reports whether the operation stands for an item that the sample of a list lacks.
func (op *Operation) IsLeftOut() bool { return op.Loss != nil && op.Loss.Reason == precision.Sampled }

// Leaf is a tensor that receives gradients.
type Leaf struct {
	// Name is a parameter's dotted name in the largest module that has listed it.
	Name string
	// Path is that name as the project would spell it, from the variable that holds the module.
	Path        string
	Made        *site.Site
	IsParameter bool
	// Summary says that the leaf stands for the parameters of a module that could not be followed.
	Summary bool
	// Exact says that a summary stands for just what its layer uses, and that the program reaches those parameters in no other way.
	Exact bool
	// Assumed says that the module is not even known to be trained, or frozen.
	Assumed bool
	// Sampled says that it was made in a loop whose passes stand for more.
	Sampled bool
	// Listed says that a module has given it out as a parameter; Optimized that an optimizer has taken it.
	Listed, Optimized bool
	// Born is the clock's reading when a parameter was made; IsCopy says that deepcopy made it.
	Born   int
	IsCopy bool
	// LatestUse is the latest operation that put the leaf in a graph, or nil.
	LatestUse *Operation
	// Cut is how the tensor lost its graph before it was made a leaf, if it had one.
	Cut *Cut
}

// Tensor says where the project made and kept a tensor.
type Tensor struct {
	Made        *site.Site
	Bound, Kept *site.Store
}

// Alternative is one of the things that a value can be. Rules may compare it with another, and no more.
type Alternative struct {
	Guard guard.Guard
	Value any
}
