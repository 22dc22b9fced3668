package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// noteStore remembers where the project put a symbol, so that a finding can name it.
// The holder is nil for a variable.
func (in *Interp) noteStore(value py.Value, store site.Store, holder py.Value) {
	if in.frame.isLibrary {
		return
	}
	in.Library.Stores(value, holder, store)
	if holder != nil && in.InPass != nil && py.BirthOf(holder).Clock >= in.passBegan {
		return
	}
	in.noteParts(value, &store, holder != nil, 0)
}

// NoteKeptByLibrary is told of a value that a model caches. The project's call, or attribute, stands for the holder;
// or the call's first argument does, if that names it.
func (in *Interp) NoteKeptByLibrary(value py.Value, named bool) {
	at := in.Here()
	if at == nil || !in.Library.Matters(value) {
		return
	}
	store := site.Store{Holder: at.Node}
	if call, ok := at.Node.(*syntax.Call); ok {
		if store.Holder = call.Callee; named && len(call.Args) > 0 {
			store.Holder = call.Args[0].Value
		}
	}
	in.noteParts(value, &store, true, 0)
}

func (in *Interp) noteParts(value py.Value, store *site.Store, kept bool, depth int) {
	const maxParts = 8
	switch value := value.(type) {
	case *py.Symbol:
		if value.Facts != nil {
			in.noteSymbol(value, *store, kept)
		}
	case *py.Choice:
		for _, alternative := range value.Alternatives {
			in.noteParts(alternative.Value, store, kept, depth)
		}
	case *py.Instance:
		// A record, such as a named tuple or a dataclass, that was made for the occasion.
		if depth == 0 && value.Attrs.Birth.Clock >= in.passBegan && (py.AsList(value) != nil || value.Class.Has("__holds_tensors__")) {
			part := *store
			part.Value, part.Nested = nil, true
			for _, e := range value.Attrs.Entries[:min(len(value.Attrs.Entries), maxParts)] {
				in.noteParts(e.Value, &part, kept, depth+1)
			}
		}
	case *py.List:
		display, _ := store.Value.(*syntax.Sequence)
		for i := 0; i < len(value.Items) && i < maxParts && depth < 2; i++ {
			part := *store
			part.Value, part.Nested = itemExpr(display, i, len(value.Items)), true
			in.noteParts(value.Items[i].Value, &part, kept, depth+1)
		}
	}
}

func (in *Interp) noteSymbol(s *py.Symbol, store site.Store, kept bool) {
	f := in.frame
	node := f.node
	if _, inLoopHeader := f.stmt.(*syntax.For); !inLoopHeader {
		f.node = f.stmt
	}
	switch store.At = in.Here(); {
	case kept:
		if s.Kept == nil {
			s.Kept = in.storeSlab.Copy(store)
		}
	case s.Bound == nil || store.At.Depth < s.Bound.At.Depth || store.At.Depth == s.Bound.At.Depth && s.BoundIn == in.InPass:
		s.Bound, s.BoundIn = in.storeSlab.Copy(store), in.InPass
	}
	f.node = node
}

// Observer is told of what the project's own statements do.
type Observer interface {
	// Branches is told of the condition of an if statement.
	Branches(condition guard.Guard)
	// Leaves is told of the paths that skip the rest of a loop or a function, or stop the program.
	Leaves(paths guard.Guard, stops bool)
	// Stores is told of an assignment or an append. The holder is nil for a variable, and the store has no place yet.
	Stores(value, holder py.Value, store site.Store)

	// Converts is told of the number that int or float makes of a symbol.
	Converts(number *py.Symbol, from py.Value)
	// Lacks may stand a value in for an attribute that an instance does not have.
	Lacks(instance *py.Instance, name string) py.Value
}

func (in *Interp) noteExit(paths guard.Guard) {
	if !in.frame.isLibrary && paths != in.frame.Guard {
		in.Library.Leaves(paths, false)
	}
}
