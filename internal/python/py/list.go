package py

import (
	"slices"

	"gradvet/internal/guard"
)

// SequenceKind tells lists, tuples and sets apart.
type SequenceKind uint8

// The kinds of List.
const (
	ListKind SequenceKind = iota
	TupleKind
	SetKind
)

// List is a list, tuple or set. Each item is there on the paths where its guard holds.
type List struct {
	Kind  SequenceKind
	Items []Guarded
	// Sampled says that the items stand for more of their like.
	Sampled bool
	// More makes an item that the sample lacks; nil gives an unknown.
	More func() Value
	// Fields names the items of a named tuple.
	Fields []string

	Birth  Birth
	Length *Symbol
	// Filled is true if the list has any item. It is nil unless all came from a loop over data that may be empty.
	Filled *Symbol
	// Limit is a deque's maxlen, or 0.
	Limit int
	// Trimmed says that the program drops old items, by a slice of the end or a removal at the start.
	Trimmed bool
}

// MaxItems bounds a list; further items are dropped and the list becomes a sample.
const MaxItems = 4096

// Add puts an item at the end of a list that is being built, on the paths where g holds.
func (l *List) Add(g guard.Guard, value Value) {
	if len(l.Items) >= MaxItems {
		l.Sampled = true
	} else if g != guard.False && value != nil {
		l.Items = append(l.Items, Guarded{g, value})
	}
}

func AllCertain(items []Guarded) bool {
	return !slices.ContainsFunc(items, func(item Guarded) bool { return item.Guard != guard.True })
}

// Values lists the items of every path.
func (l *List) Values() []Value {
	values := make([]Value, len(l.Items))
	for i, item := range l.Items {
		values[i] = item.Value
	}
	return values
}

// IsBounded reports whether the list drops old items, as a deque with a maxlen does.
func (l *List) IsBounded() bool { return l.Limit > 0 || l.Trimmed }

// Last returns the item that was added last on any path, or nil.
func (l *List) Last() Value {
	if len(l.Items) == 0 {
		return nil
	}
	return l.Items[len(l.Items)-1].Value
}
