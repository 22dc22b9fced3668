package unknown

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// holdings lists the objects that unknowns were given, and may have kept. All the unknowns with one cause
// share a list, since a library's object, its parts and its results cannot be told apart.
type holdings map[syntax.Node][]py.Value

func causeOf(loss *precision.Loss) syntax.Node {
	if loss == nil || loss.At == nil {
		return nil
	}
	return loss.At.Node
}

func (h holdings) add(holder *precision.Loss, given []py.Value) {
	cause := causeOf(holder)
	for _, v := range given {
		if mayHoldObjects(v) && !slices.Contains(h[cause], v) {
			h[cause] = append(h[cause], v)
		}
	}
}

// mayHoldObjects is false for plain data, and for a computed tensor, whose past the autograd graph has.
func mayHoldObjects(v py.Value) bool {
	switch v := v.(type) {
	case *py.Instance, *py.Method, *py.Function, *py.Dict:
		return true
	case *py.List:
		return len(v.Items) == 0 || slices.ContainsFunc(v.Items, func(item py.Guarded) bool { return py.AsList(item.Value) != nil || mayHoldObjects(item.Value) })
	case *py.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return mayHoldObjects(a.Value) })
	case *py.Symbol:
		if t := tensor.Of(v); t != nil && t.IsCertain {
			return slices.ContainsFunc(t.Bases, func(b tensor.Base) bool { return b.Leaf != nil })
		}
		return v.Class == nil && v.Loss != nil
	}
	return false
}

// NoteGiven is told of the values that are stored in an object, or passed to one of its methods.
func (uc *Calls) NoteGiven(object py.Value, given ...py.Value) {
	switch object := object.(type) {
	case *py.Symbol:
		if object.Class == nil && object.Loss != nil {
			uc.holdings.add(object.Loss, given)
		}
	case *py.Choice:
		for _, alternative := range object.Alternatives {
			uc.NoteGiven(alternative.Value, given...)
		}
	}
}

// reach returns what code can get at from some values. That is worth a search only once training has begun.
func (uc *Calls) reach(from ...py.Value) event.Reach {
	if uc.engine.BackwardAt == 0 && !uc.Wrapped {
		return nil
	}
	search := &reachSearch{Calls: uc, found: event.Reach{}, seenLists: map[*py.List]bool{}, seenDicts: map[*py.Dict]bool{}}
	if !search.visitAll(from) {
		return nil
	}
	return search.found
}

// reachSearch walks the heap. Its methods return false once they meet something that may lead anywhere.
type reachSearch struct {
	*Calls
	found event.Reach
	// No rule asks about containers, so they are kept apart from what is found.
	seenLists map[*py.List]bool
	seenDicts map[*py.Dict]bool
}

func (s *reachSearch) visitAll(values []py.Value) bool {
	return !slices.ContainsFunc(values, func(v py.Value) bool { return !s.visit(v) })
}

// enter reports whether an object is new to the search.
func (s *reachSearch) enter(object any) bool { return isNew(s.found, object) }

// isNew adds a key to a set, and reports whether the set lacked it.
func isNew[K comparable](seen map[K]bool, key K) bool {
	before := len(seen)
	seen[key] = true
	return len(seen) > before
}

func (s *reachSearch) visit(v py.Value) bool {
	switch v := v.(type) {
	case *py.Function:
		// Its closure and its globals are not searched. A library's plain function holds nothing of the project's.
		return v.Module.IsModel && v.Outer.Function == nil
	case *py.Method:
		return s.visit(v.Self)
	case *site.Site:
		s.enter(v)
	case *py.Choice:
		return !slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return !s.visit(a.Value) })
	case *py.List:
		return !isNew(s.seenLists, v) || !slices.ContainsFunc(v.Items, func(item py.Guarded) bool { return !s.visit(item.Value) })
	case *py.Dict:
		return s.visitDict(v)
	case *py.Instance:
		if module := v.Class.Module; module != nil && !module.IsModel && s.enter(v.Class) {
			for _, class := range v.Class.MRO {
				s.enter(event.InstanceOf(class.Name))
			}
		}
		list := py.AsList(v)
		return !s.enter(v) || s.visitDict(v.Attrs) && s.visitDict(py.AsDict(v)) && (list == nil || s.visit(list))
	case *py.Symbol:
		return s.visitSymbol(v)
	}
	return true
}

func (s *reachSearch) visitDict(d *py.Dict) bool {
	if d == nil || !isNew(s.seenDicts, d) {
		return true
	}
	// Reading the entries of all paths costs the run none of its budget.
	for _, entry := range d.Entries {
		if !s.visit(entry.Value) {
			return false
		}
	}
	return true
}

func (s *reachSearch) visitSymbol(symbol *py.Symbol) bool {
	if t := tensor.Of(symbol); t != nil {
		for _, base := range t.Bases {
			if base.Leaf != nil {
				s.enter(base.Leaf)
			}
		}
	}
	if module, ok := symbol.Facts.(*nn.OpaqueModule); ok {
		for _, weights := range module.Parameters() {
			s.visitSymbol(weights)
		}
	}
	if symbol.Class != nil || symbol.Loss == nil {
		return true
	}
	return symbol.Loss.Reason != precision.UnknownName && s.visitHoldings(symbol.Loss)
}

func (s *reachSearch) visitHoldings(loss *precision.Loss) bool {
	cause := causeOf(loss)
	return !s.enter(cause) || s.visitAll(s.holdings[cause])
}

// owner returns the unknown of which a symbol is an attribute, at any depth, or else the symbol.
func owner(symbol *py.Symbol) *py.Symbol {
	for symbol.Parent != nil {
		symbol = symbol.Parent
	}
	return symbol
}
