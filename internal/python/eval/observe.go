package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Observer is told of what the project's own statements do.
type Observer interface {
	// Branches is told of the condition of an if statement.
	Branches(condition guard.Guard)
	// Leaves is told of the paths that skip the rest of a loop or a function, or stop the program.
	Leaves(paths guard.Guard, stops bool)
	// Stores is told of an assignment or an append. The holder is nil for a variable, and the store has no place yet.
	Stores(value, holder Value, store site.Store)

	// Converts is told of the number that int or float makes of a symbol.
	Converts(number *Symbol, from Value)
	// Lacks may stand a value in for an attribute that an instance does not have.
	Lacks(instance *Instance, name string) Value
}

func (in *Interp) noteExit(paths guard.Guard) {
	if !in.frame.isLibrary && paths != in.frame.guard {
		in.Library.Leaves(paths, false)
	}
}

// inherit gives a symbol the taints of a value that it is computed from, or of the first items of a list.
func (s *Symbol) inherit(source Value, depth int) {
	const maxItems, maxDepth = 6, 2
	var parts []Guarded
	switch source := source.(type) {
	case *Symbol:
		if s.PerRank = s.PerRank || source.PerRank; s.Origin == nil {
			s.Origin = source.Origin
		}
		if s.Loss == nil {
			s.Loss = source.Loss
		}
		if s.Batch == nil {
			s.Batch = source.Batch
		}
	case *Number:
		if source.base != nil && depth < maxDepth {
			s.inherit(source.base, depth+1)
		}
	case *Choice:
		parts = source.Alternatives
	case *List:
		parts = source.items[:min(len(source.items), maxItems)]
	}
	for i := 0; i < len(parts) && depth < maxDepth; i++ {
		s.inherit(parts[i].Value, depth+1)
	}
}

// differsByRank reports whether the answer to a question can differ between processes. Their data
// differ in value, not in type or structure.
func differsByRank(question string, subject, other Value) bool {
	if _, isText := other.(string); question != "<" && question != "bool" && question != "is" || isText || other == None {
		return false
	}
	var taints Symbol
	taints.inherit(subject, 0)
	taints.inherit(other, 0)
	return taints.PerRank
}

// Identify makes the symbols that a value can be answer a test of their truth alike, and anew.
func (in *Interp) Identify(value Value) {
	truth := guard.False
	for _, alternative := range in.Alternatives(value) {
		symbol, ok := alternative.Value.(*Symbol)
		if _, tested := in.tests[testKey{"bool", symbol, nil}]; !ok || !tested && alternative.Guard == guard.True {
			continue
		}
		if truth == guard.False {
			truth = in.Opaque()
		}
		in.tests[testKey{"bool", symbol, nil}] = truth
	}
}

// Born returns the clock's reading when an object or a container was made.
func Born(value Value) int { return birthOf(value).clock }

// IsBounded reports whether the list drops old items, as a deque with a maxlen does.
func (l *List) IsBounded() bool { return l.limit > 0 || l.trimmed }

// Last returns the item that was added last on any path, or nil.
func (l *List) Last() Value {
	if len(l.items) == 0 {
		return nil
	}
	return l.items[len(l.items)-1].Value
}
