package eval

import (
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// noteStore remembers where the project put a symbol, so that a finding can name it.
// The holder is nil for a variable.
func (in *Interp) noteStore(value Value, store site.Store, holder Value) {
	if in.frame.isLibrary {
		return
	}
	in.Library.Stores(value, holder, store)
	if holder != nil && in.pass != nil && birthOf(holder).clock >= in.passBegan {
		return
	}
	in.noteParts(value, &store, holder != nil, 0)
}

// NoteKeptByLibrary is told of a value that a model caches. The project's call, or attribute, stands for the holder;
// or the call's first argument does, if that names it.
func (in *Interp) NoteKeptByLibrary(value Value, named bool) {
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

func (in *Interp) noteParts(value Value, store *site.Store, kept bool, depth int) {
	const maxParts = 8
	switch value := value.(type) {
	case *Symbol:
		if value.Facts != nil {
			in.noteSymbol(value, *store, kept)
		}
	case *Choice:
		for _, alternative := range value.Alternatives {
			in.noteParts(alternative.Value, store, kept, depth)
		}
	case *Instance:
		// A record, such as a named tuple or a dataclass, that was made for the occasion.
		if depth == 0 && value.Attrs.born.clock >= in.passBegan && (AsList(value) != nil || value.Class.Has("__holds_tensors__")) {
			part := *store
			part.Value, part.Nested = nil, true
			for _, e := range value.Attrs.entries[:min(len(value.Attrs.entries), maxParts)] {
				in.noteParts(e.value, &part, kept, depth+1)
			}
		}
	case *List:
		display, _ := store.Value.(*syntax.Sequence)
		for i := 0; i < len(value.items) && i < maxParts && depth < 2; i++ {
			part := *store
			part.Value, part.Nested = itemExpr(display, i, len(value.items)), true
			in.noteParts(value.items[i].Value, &part, kept, depth+1)
		}
	}
}

func (in *Interp) noteSymbol(s *Symbol, store site.Store, kept bool) {
	f := in.frame
	node := f.node
	if _, inLoopHeader := f.stmt.(*syntax.For); !inLoopHeader {
		f.node = f.stmt
	}
	switch store.At = in.Here(); {
	case kept:
		if s.Kept == nil {
			s.Kept = &store
		}
	case s.Bound == nil || store.At.Depth < s.Bound.At.Depth || store.At.Depth == s.Bound.At.Depth && s.boundIn == in.pass:
		s.Bound, s.boundIn = &store, in.pass
	}
	f.node = node
}
