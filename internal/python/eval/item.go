package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/precision"
)

// Item is object[index]. It never returns nil.
func (in *Interp) Item(object, index Value) Value {
	switch o := object.(type) {
	case *Symbol:
		if o.Path != "" {
			return in.Part(o, index)
		}
		if result := in.Library.Item(o, index); result != nil {
			return result
		}
		if _, isOption := index.(*Option); isOption {
			return noteKey(in.symbolItem(o, index), in.Concrete(index))
		}
		return noteKey(in.symbolItem(o, index), o.Key)
	case *Choice:
		if allSymbols(o) {
			if result := in.Library.Item(o, index); result != nil {
				return result
			}
		}
		return in.defined(in.Map(o, func(object Value) Value {
			if object == None {
				return nil
			}
			return in.Item(object, in.Narrow(index))
		}))
	case *Instance:
		if o.Class.Overrides("__getitem__") {
			return in.defined(in.callSpecial(o, "__getitem__", Positional(index), nil))
		}
	case *Class:
		return o // a generic alias
	}
	return in.defined(in.Map(index, func(index Value) Value { return in.storedItem(object, index) }))
}

// Holds reports whether the program has stored an item in the symbol under a constant key.
func (s *Symbol) Holds(key Value) bool {
	return s.attrs != nil && IsConstant(key) && s.attrs.find(pairKey{first: key}) >= 0
}

// symbolItem gives back what the program stored under the same key.
func (in *Interp) symbolItem(s *Symbol, index Value) Value {
	var stored Value
	if s.attrs != nil {
		if at := s.attrs.find(pairKey{first: in.keyOf(index)}); at >= 0 {
			stored = s.attrs.entries[at].value
		}
	}
	return in.OrElse(stored, func() Value { return in.Part(s, index) })
}

func (in *Interp) storedItem(object, index Value) Value {
	if list := AsList(object); list != nil {
		return in.listItem(list, index)
	}
	if d := AsDict(object); d != nil {
		return in.dictItem(object, d, index)
	}
	if text, ok := in.Concrete(object).(string); ok {
		return in.stringItem(text, index)
	}
	if stream, ok := object.(*Stream); ok {
		return in.listItem(in.ToList(stream), index)
	}
	return in.remember("[]", object, index)
}

func (in *Interp) dictItem(object Value, d *Dict, key Value) Value {
	if _, isOption := key.(*Option); isOption {
		expectKeys(key, d)
		return in.Map(in.expand(key), func(key Value) Value { return noteKey(in.dictItem(object, d, key), key) })
	}
	found := in.lookup(d, key)
	if instance, ok := object.(*Instance); ok && instance.Class.Has("__missing__") {
		return in.OrElse(found, func() Value { return in.CallMethod(instance, "__missing__", Positional(key)) })
	}
	if in.Catches("KeyError") {
		in.Branch(in.present(found), nil, func() { in.Throw("KeyError") })
	}
	if found = in.Narrow(found); found == nil {
		missing := in.Derived(key)
		missing.NotNone = false
		return in.blame(missing, precision.MissingKey, Repr(in.Concrete(key)))
	}
	return found
}

func (in *Interp) setItem(object, index, value Value) {
	if in.Library.SetItem(object, index, value) {
		return
	}
	in.Each(object, func(object Value) {
		if instance := overriding(object, "__setitem__"); instance != nil {
			in.callSpecial(instance, "__setitem__", Positional(index, value), nil)
		} else {
			in.storeItem(object, index, value)
		}
	})
}

func (in *Interp) storeItem(object, index, value Value) {
	in.Each(index, func(index Value) {
		if d := AsDict(object); d != nil {
			in.Put(d, index, value)
		} else if list := AsList(object); list != nil {
			in.setListItem(list, index, value)
		} else if s, ok := object.(*Symbol); ok && s.Path == "" {
			if s.attrs == nil {
				s.attrs = &Dict{born: birth{guard: guard.True}}
			}
			in.Put(s.attrs, pairKey{first: in.keyOf(index)}, value)
		}
	})
}

func (in *Interp) deleteItem(object, index Value) {
	in.Each(object, func(object Value) {
		if instance := overriding(object, "__delitem__"); instance != nil && instance.storage == nil {
			in.CallMethod(instance, "__delitem__", Positional(index))
			return
		}
		in.Each(index, func(index Value) {
			if d := AsDict(object); d != nil {
				in.deleteKey(d, index)
			} else if list := AsList(object); list != nil {
				in.deleteFromList(list, index)
			}
		})
	})
}

func (in *Interp) deleteFromList(list *List, index Value) {
	if slice, ok := index.(*Slice); ok {
		in.replaceSlice(list, slice, nil)
	} else if at, ok := in.listIndex(list, index); ok {
		in.removeAt(list, at)
	} else {
		in.forget(list)
	}
}

// Length is len(value).
func (in *Interp) Length(value Value) Value {
	return in.defined(in.Map(value, func(value Value) Value {
		if instance := overriding(value, "__len__"); instance != nil {
			return in.CallMethod(instance, "__len__", Args{})
		}
		return in.storedLength(value)
	}))
}

func (in *Interp) storedLength(value Value) Value {
	if list := AsList(value); list != nil {
		return in.listLength(list)
	}
	if d := AsDict(value); d != nil {
		return in.listLength(in.keys(d))
	}
	switch value := in.Concrete(value).(type) {
	case string:
		return int64(len([]rune(value)))
	case *Stream:
		return value.Length
	case NoneType:
		return nil
	}
	length := in.remember("len", value, nil)
	length.Class, length.PerRank = intClass, false
	return length
}
