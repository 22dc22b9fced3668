package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/site"
	"gradvet/internal/source"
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
	// Called says that a call which was not followed returned it.
	Called bool
	// Class is set where the type is known.
	Class *Class
	// Facts belongs to the Library.
	Facts any
	// Suffix is the known end of a string.
	Suffix  string
	NotNone bool
	// NotEmpty says that the value is true.
	NotEmpty bool
	// Skipped says that the symbol stands for a function of the project that was not run.
	Skipped bool
	// Foreign says that an installed library without a model made the value.
	Foreign bool
	// PerRank says that the processes of a job have different values. It passes to whatever is computed from it.
	PerRank bool
	// Origin and Batch belong to the Library, and pass on likewise.
	Origin, Batch any
	// Loss says why the value is unknown. It is nil for one that nobody could know, such as data.
	Loss *precision.Loss
	// Bound is the outermost assignment to a variable; Kept the first to an object or container.
	Bound, Kept *site.Store

	boundIn *site.Pass
	attrs   *Dict
	residue *residue
}

// Unknown returns a new symbol.
func (in *Interp) Unknown() *Symbol { return in.slabs.symbols.New() }

// Lost returns a new symbol that remembers why it is unknown.
func (in *Interp) Lost(reason precision.Reason, subject string) *Symbol {
	return in.blame(in.Unknown(), reason, subject)
}

// blame gives a symbol the running code as its cause, unless it has an earlier one.
func (in *Interp) blame(s *Symbol, reason precision.Reason, subject string) *Symbol {
	if s.Loss == nil {
		s.Loss = in.slabs.losses.New()
		*s.Loss = precision.Loss{Reason: reason, At: in.Here(), Subject: subject}
	}
	return s
}

// LossOf returns why a value is unknown on some path, or nil.
func LossOf(value Value) *precision.Loss {
	var taints Symbol
	taints.inherit(value, 0)
	return taints.Loss
}

// Derived returns a new symbol, not None, that is computed from the sources.
func (in *Interp) Derived(sources ...Value) *Symbol {
	result := in.Unknown()
	result.NotNone = true
	for _, source := range sources {
		result.inherit(source, 0)
	}
	return result
}

// testKey names a question about one or two values.
type testKey struct {
	question       string
	subject, other any
}

// remember returns the earlier answer to a question, or a new unknown.
func (in *Interp) remember(question string, subject, other Value) *Symbol {
	key := testKey{question, in.keyOf(subject), in.keyOf(other)}
	if known, ok := in.memos[key].(*Symbol); ok {
		return known
	}
	result := in.Derived(subject, other)
	in.memos[key] = result
	return result
}

// atom returns the guard for a question that cannot be decided.
func (in *Interp) atom(kind guard.Kind, question string, subject, other Value) guard.Guard {
	key := testKey{question, in.keyOf(subject), in.keyOf(other)}
	known, ok := in.tests[key]
	if !ok {
		known = in.Guards.New(guard.Atom{
			Kind: kind, At: in.testedAt(), Unlikely: question == unseenKey,
			Recurs: question == divisible || question == repeated, PerRank: differsByRank(question, subject, other),
		})
		in.tests[key] = known
	}
	return known
}

// Opaque returns a new condition that nothing is known of.
func (in *Interp) Opaque() guard.Guard {
	return in.Guards.New(guard.Atom{Kind: guard.Opaque, At: in.testedAt()})
}

func (in *Interp) testedAt() source.Span {
	if f := in.frame; !f.isLibrary && f.node != nil {
		return f.node.Extent().In(f.module.Syntax.File)
	}
	return in.frame.caller.Span()
}

// exclusive answers one of a family of questions of which at most one is true, such as "which string is it?".
func (in *Interp) exclusive(family string, subject, answer Value, fresh func() guard.Guard) guard.Guard {
	key := testKey{family, subject, in.keyOf(answer)}
	known, ok := in.tests[key]
	if !ok {
		earlier := testKey{family + " any", subject, nil}
		known = in.Guards.Unless(fresh(), in.tests[earlier])
		in.tests[earlier] = in.Guards.Or(in.tests[earlier], known)
		in.tests[key] = known
	}
	return known
}

func (in *Interp) symbolEquals(s *Symbol, constant Value) guard.Guard {
	switch {
	case constant == None && (s.NotNone || s.Class != nil || s.Path != ""):
		return guard.False
	case s.residue != nil:
		return in.residueEquals(s, constant)
	case constant == true:
		return in.symbolTruth(s)
	case constant == false:
		return in.Guards.Unless(in.Guards.Not(in.symbolTruth(s)), in.symbolEquals(s, None))
	case constant == int64(0) || constant == 0.0:
		return in.symbolEquals(s, false)
	}
	return in.exclusive("==", s, constant, func() guard.Guard {
		equal := in.atom(guard.Opaque, "is", s, constant)
		if constant == None {
			return in.Guards.Unless(equal, in.tests[testKey{"bool", s, nil}])
		}
		return equal
	})
}

func (in *Interp) symbolTruth(s *Symbol) guard.Guard {
	switch {
	case s.NotEmpty:
		return guard.True
	case s.residue != nil:
		return in.Guards.Not(in.residueEquals(s, int64(0)))
	}
	truth := in.atom(guard.Opaque, "bool", s, nil)
	// Only a test for None that the program makes is worth a second atom.
	return in.Guards.Unless(truth, in.tests[testKey{"==", s, None}])
}

func (in *Interp) symbolAttr(s *Symbol, name string) Value {
	if s.Path != "" {
		return in.external(s.Path, name)
	}
	var stored Value
	if s.attrs != nil {
		stored = s.attrs.stored(name)
	}
	return in.OrElse(stored, func() Value {
		if known := in.Library.Attr(s, name); known != nil {
			return known
		}
		return in.Member(s, name)
	})
}

// Member returns the unknown that stands for an attribute of a symbol.
func (in *Interp) Member(s *Symbol, name string) *Symbol {
	member := in.remember(".", s, name)
	member.Parent, member.Name, member.NotNone = s, name, member.NotEmpty
	return member
}

// Part returns the unknown that stands for an item of a symbol. A nil index gives a new one.
func (in *Interp) Part(s *Symbol, index Value) *Symbol {
	if index == nil {
		return in.Derived(s)
	}
	part := in.remember("[]", s, index)
	part.NotNone = part.NotEmpty || part.Class != nil
	return part
}

func (in *Interp) setSymbolAttr(s *Symbol, name string, value Value) {
	if in.Library.SetAttr(s, name, value) || s.Path != "" {
		return
	}
	if s.attrs == nil {
		s.attrs = &Dict{born: birth{guard: guard.True}}
	}
	in.Put(s.attrs, name, value)
}

// callUnknown calls something that cannot be followed.
func (in *Interp) callUnknown(callee *Symbol, args Args) Value {
	if definition := in.resolveByKey(callee); definition != nil {
		return in.Call(definition, args)
	}
	if callee.Parent != nil {
		return in.callSymbolMethod(callee.Parent, callee.Name, args)
	}
	return in.callOpaque(callee, args)
}

func (in *Interp) callSymbolMethod(receiver *Symbol, name string, args Args) Value {
	if result := in.Library.CallMethod(receiver, name, args); result != nil {
		return result
	}
	if key, ok := args.At(0).(string); ok && name == "get" {
		return in.Part(receiver, key)
	}
	if result := in.resolveByName(receiver, name, args); result != nil {
		return result
	}
	return in.callOpaque(in.Member(receiver, name), args)
}

func (in *Interp) callOpaque(callee *Symbol, args Args) Value {
	loss := in.LossOfCall(callee)
	args = in.consumed(args)
	result := in.Library.CallUnknown(callee, args)
	values := args.Values()
	// Installed libraries leave their arguments alone; the project's own lost code may not.
	if !isInstalled(callee) {
		for _, value := range values {
			in.escape(value)
		}
	}
	if result == nil {
		unknown := in.Derived(append(values, callee)...)
		unknown.NotNone, unknown.Foreign = isCapitalized(callee.Name), isInstalled(callee)
		unknown.PerRank, unknown.Origin = false, nil // the call may reduce, or compute anything
		result = unknown
	}
	if symbol, ok := result.(*Symbol); ok {
		symbol.Loss, symbol.Called = loss, true
	}
	return result
}

// LossOfCall says why a call cannot be followed, and notes it for the coverage.
func (in *Interp) LossOfCall(callee *Symbol) *precision.Loss {
	loss := callee.Loss
	if loss == nil {
		if path := installedName(callee); path != "" {
			loss = in.Lost(precision.Unmodelled, path).Loss
		} else {
			loss = in.Lost(precision.UnknownCallee, "").Loss
		}
	}
	if at := in.Here(); at != nil && in.Unfollowed[at.Node] == nil && callee.Path == "" {
		in.Unfollowed[at.Node] = &UnfollowedCall{At: at, Loss: loss}
	}
	return loss
}

// UnfollowedCall is a call of something unknown, which may be the project's own code.
type UnfollowedCall struct {
	At *site.Site

	Loss *precision.Loss
}

// consumed runs the generator expressions among the arguments of an unknown callee, as that is bound to.
func (in *Interp) consumed(args Args) Args {
	for i, value := range args.Positional {
		if g, lazy := value.(*Generator); lazy && g.body != nil {
			args.Positional = slices.Clone(args.Positional)
			args.Positional[i] = in.ToList(g)
		}
	}
	return args
}

func isInstalled(s *Symbol) bool { return installedName(s) != "" }

// installedName returns the dotted name of the library's object that a symbol is, or is an attribute of.
func installedName(s *Symbol) string {
	for ; s != nil; s = s.Parent {
		if s.Path != "" {
			return s.Path
		}
	}
	return ""
}

func (in *Interp) escape(value Value) {
	in.Each(value, func(value Value) {
		if list, ok := value.(*List); ok && list.Kind == ListKind && list.born.clock < in.passBegan {
			in.forget(list)
		} else if ok && list.Kind == ListKind && len(list.items) == 0 {
			in.mayGrow(list)
		}
		in.Library.Escape(value)
	})
}
