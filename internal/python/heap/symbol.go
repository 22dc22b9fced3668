package heap

import (
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
)

// Unknown returns a new symbol.
func (h *Heap) Unknown() *py.Symbol { return h.symbolSlab.New() }

// Lost returns a new symbol that remembers why it is unknown.
func (h *Heap) Lost(reason precision.Reason, subject string) *py.Symbol {
	return h.Blame(h.Unknown(), reason, subject)
}

// Blame gives a symbol the running code as its cause, unless it has an earlier one.
func (h *Heap) Blame(s *py.Symbol, reason precision.Reason, subject string) *py.Symbol {
	if s.Loss == nil {
		s.Loss = h.lossSlab.Copy(precision.Loss{Reason: reason, At: h.client.Here(), Subject: subject})
	}
	return s
}

// Derived returns a new symbol, not None, that is computed from the sources.
func (h *Heap) Derived(sources ...py.Value) *py.Symbol {
	result := h.Unknown()
	result.NotNone = true
	for _, source := range sources {
		result.Inherit(source, 0)
	}
	return result
}

// TestKey names a question about one or two values.
type TestKey struct {
	Question       string
	Subject, Other any
}

// Remember returns the earlier answer to a question, or a new unknown.
func (h *Heap) Remember(question string, subject, other py.Value) *py.Symbol {
	key := TestKey{question, h.KeyOf(subject), h.KeyOf(other)}
	// Most unknowns are asked little, and a short list beside one is far cheaper than a place in the map.
	if symbol, ok := subject.(*py.Symbol); ok {
		const longestList = 6
		length := 0
		for known := symbol.Answers; known != nil; known, length = known.Earlier, length+1 {
			if known.Question == question && known.Other == key.Other && known.Subject == symbol {
				return known.Result
			}
		}
		if length < longestList {
			symbol.Answers = h.answerSlab.Copy(py.Answer{Question: question, Subject: symbol, Other: key.Other, Result: h.Derived(subject, other), Earlier: symbol.Answers})
			return symbol.Answers.Result
		}
	}
	if known, ok := h.Memos[key].(*py.Symbol); ok {
		return known
	}
	result := h.Derived(subject, other)
	h.Memos[key] = result
	return result
}

// SameObject asks whether two tensors or modules that were met apart are one. No finding may guess that they are.
const SameObject = "same object"

// Atom returns the guard for a question that cannot be decided.
func (h *Heap) Atom(kind guard.Kind, question string, subject, other py.Value) guard.Guard {
	key := TestKey{question, h.KeyOf(subject), h.KeyOf(other)}
	known, ok := h.Tests[key]
	if !ok {
		loss := py.LossOf(subject)
		known = h.Guards.New(guard.Atom{
			Abandoned: loss != nil && loss.Reason == precision.Abandoned, InLibrary: h.client.InLibraryCall(),
			Kind: kind, At: h.client.TestedAt(), Unlikely: question == UnseenKey || question == SameObject, Vague: question == SameObject,
			Recurs: question == divisible || question == Repeated, PerRank: differsByRank(question, subject, other),
		})
		h.Tests[key] = known
	}
	return known
}

// Opaque returns a new condition that nothing is known of.
func (h *Heap) Opaque() guard.Guard {
	return h.Guards.New(guard.Atom{Kind: guard.Opaque, At: h.client.TestedAt()})
}

// Exclusive answers one of a family of questions of which at most one is true, such as "which string is it?".
func (h *Heap) Exclusive(family string, subject, answer py.Value, fresh func() guard.Guard) guard.Guard {
	key := TestKey{family, subject, h.KeyOf(answer)}
	known, ok := h.Tests[key]
	if !ok {
		earlier := TestKey{family + " any", subject, nil}
		known = h.Guards.Unless(fresh(), h.Tests[earlier])
		h.Tests[earlier] = h.Guards.Or(h.Tests[earlier], known)
		h.Tests[key] = known
	}
	return known
}

func (h *Heap) SymbolEquals(s *py.Symbol, constant py.Value) guard.Guard {
	switch text, isText := constant.(string); {
	case constant == py.None && (s.NotNone || s.Class != nil || s.Path != ""):
		return guard.False
	case s.Residue != nil:
		return h.residueEquals(s, constant)
	case s.Prefix != "" && isText && !strings.HasPrefix(text, s.Prefix):
		return guard.False
	case constant == true:
		return h.SymbolTruth(s)
	case constant == false:
		return h.Guards.Unless(h.Guards.Not(h.SymbolTruth(s)), h.SymbolEquals(s, py.None))
	case constant == int64(0) || constant == 0.0:
		return h.SymbolEquals(s, false)
	}
	return h.Exclusive("==", s, constant, func() guard.Guard {
		equal := h.Atom(guard.Opaque, "is", s, constant)
		if constant == py.None {
			return h.Guards.Unless(equal, h.Tests[TestKey{"bool", s, nil}])
		}
		return equal
	})
}

func (h *Heap) SymbolTruth(s *py.Symbol) guard.Guard {
	switch {
	case s.NotEmpty:
		return guard.True
	case s.Residue != nil:
		return h.Guards.Not(h.residueEquals(s, int64(0)))
	}
	truth := h.Atom(guard.Opaque, "bool", s, nil)
	// Only a test for None that the program makes is worth a second atom.
	return h.Guards.Unless(truth, h.Tests[TestKey{"==", s, py.None}])
}

// Member returns the unknown that stands for an attribute of a symbol.
func (h *Heap) Member(s *py.Symbol, name string) *py.Symbol {
	member := h.Remember(".", s, name)
	member.Parent, member.Name, member.NotNone = s, name, member.NotEmpty
	return member
}

// Part returns the unknown that stands for an item of a symbol. A nil index gives a new one.
func (h *Heap) Part(s *py.Symbol, index py.Value) *py.Symbol {
	var part *py.Symbol
	if index == nil {
		part = h.Derived(s)
	} else {
		part = h.Remember("[]", s, index)
		part.NotNone = part.NotEmpty || part.Class != nil
	}
	// A library that returns several values has made each of them.
	if s.Called && s.Foreign {
		part.Called, part.Foreign = true, true
	}
	return part
}

// UnknownLike returns a new symbol with the same cause.
func (h *Heap) UnknownLike(s *py.Symbol) *py.Symbol {
	unknown := h.Unknown()
	unknown.Loss = s.Loss
	return unknown
}

// differsByRank reports whether the answer to a question can differ between processes. Their data
// differ in value, not in type or structure.
func differsByRank(question string, subject, other py.Value) bool {
	if _, isText := other.(string); question != "<" && question != "bool" && question != "is" || isText || other == py.None {
		return false
	}
	var taints py.Symbol
	taints.Inherit(subject, 0)
	taints.Inherit(other, 0)
	return taints.PerRank
}

// Identify makes the symbols that a value can be answer a test of their truth alike, and anew.
func (h *Heap) Identify(value py.Value) {
	truth := guard.False
	for _, alternative := range h.Alternatives(value) {
		symbol, ok := alternative.Value.(*py.Symbol)
		if _, tested := h.Tests[TestKey{"bool", symbol, nil}]; !ok || !tested && alternative.Guard == guard.True {
			continue
		}
		if truth == guard.False {
			truth = h.Opaque()
		}
		h.Tests[TestKey{"bool", symbol, nil}] = truth
	}
}
