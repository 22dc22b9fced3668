package py

import (
	"gradvet/internal/precision"
	"gradvet/internal/site"
)

// Symbol is a value known by identity alone. The same question about the same
// symbol always gets the same answer, so tests of it stay consistent.
type Symbol struct {
	// Path is the dotted name of something imported from outside the project.
	Path string
	// Parent and Name say whose attribute this is.
	Parent *Symbol
	Name   string
	// Operand is the one unknown from which arithmetic with plain numbers made this one.
	Operand *Symbol
	// Key is the value of the setting by which the symbol was looked up.
	Key string
	// Class is set where the type is known.
	Class *Class
	// Facts belongs to the Library.
	Facts any
	// Prefix and Suffix are the known start and end of a string.
	Prefix, Suffix string
	NotNone        bool
	// Called says that a call which was not followed returned it.
	Called bool
	// NotEmpty says that the value is true.
	NotEmpty bool
	// IsAddress says that the value tells where an object lies in memory.
	IsAddress bool
	// Skipped says that the symbol stands for a function of the project that was not run.
	Skipped bool
	// Foreign says that an installed library without a model made the value.
	Foreign bool
	// Several says that the symbol stands for a run of items in a list, so the positions from it on are not known.
	Several bool
	// PerRank says that the processes of a job have different values. It passes to whatever is computed from it.
	PerRank bool
	// Origin and Batch belong to the Library, and pass on likewise.
	Origin, Batch any
	// Loss says why the value is unknown. It is nil for one that nobody could know, such as data.
	Loss *precision.Loss
	// Bound is the outermost assignment to a variable; Kept the first to an object or container.
	Bound, Kept *site.Store

	BoundIn *site.Pass
	Attrs   *Dict
	Residue *Residue
	// Answers starts with the latest. A copy of the symbol has the original's too, which are not its own.
	Answers *Answer
}

// Answer is the unknown that stands for something about a symbol, such as an attribute or its length.
type Answer struct {
	Question        string
	Other           any
	Subject, Result *Symbol
	Earlier         *Answer
}

// LossOf returns why a value is unknown on some path, or nil.
func LossOf(value Value) *precision.Loss {
	var taints Symbol
	taints.Inherit(value, 0)
	return taints.Loss
}

func IsInstalled(s *Symbol) bool { return InstalledName(s) != "" }

// InstalledName returns the dotted name of the library's object that a symbol is, or is an attribute of.
func InstalledName(s *Symbol) string {
	for ; s != nil; s = s.Parent {
		if s.Path != "" {
			return s.Path
		}
	}
	return ""
}

// Holds reports whether the program has stored an item in the symbol under a constant key.
func (s *Symbol) Holds(key Value) bool {
	return s.Attrs != nil && IsConstant(key) && s.Attrs.Find(PairKey{First: key}) >= 0
}

// Inherit gives a symbol the taints of a value that it is computed from, or of the first items of a list.
func (s *Symbol) Inherit(source Value, depth int) {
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
		if source.Base != nil && depth < maxDepth {
			s.Inherit(source.Base, depth+1)
		}
	case *Choice:
		parts = source.Alternatives
	case *List:
		parts = source.Items[:min(len(source.Items), maxItems)]
	}
	for i := 0; i < len(parts) && depth < maxDepth; i++ {
		s.Inherit(parts[i].Value, depth+1)
	}
}
