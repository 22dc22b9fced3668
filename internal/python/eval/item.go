package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
)

// Item is object[index]. It never returns nil.
func (in *Interp) Item(object, index py.Value) py.Value {
	switch o := object.(type) {
	case *py.Symbol:
		if o.Path != "" {
			return in.Part(o, index)
		}
		if result := in.Library.Item(o, index); result != nil {
			return result
		}
		if _, isOption := index.(*py.Option); isOption {
			return noteKey(in.symbolItem(o, index), in.Concrete(index))
		}
		return noteKey(in.symbolItem(o, index), o.Key)
	case *py.Choice:
		if allSymbols(o) {
			if result := in.Library.Item(o, index); result != nil {
				return result
			}
		}
		return in.Defined(in.Map(o, func(object py.Value) py.Value {
			if object == py.None {
				return nil
			}
			return in.Item(object, in.Narrow(index))
		}))
	case *py.Instance:
		if o.Class.Overrides("__getitem__") {
			return in.Defined(in.callSpecial(o, "__getitem__", py.Positional(index), nil))
		}
	case *py.Class:
		if o.Has("__members__") {
			return in.Item(o.Find("__members__"), index)
		}
		return o // a generic alias
	case *Native:
		return o // that of a built-in class, such as enumerate
	}
	return in.Defined(in.Map(index, func(index py.Value) py.Value { return in.storedItem(object, index) }))
}

// symbolItem gives back what the program stored under the same key.
func (in *Interp) symbolItem(s *py.Symbol, index py.Value) py.Value {
	var stored py.Value
	if s.Attrs != nil {
		if at := s.Attrs.Find(py.PairKey{First: in.KeyOf(index)}); at >= 0 {
			stored = s.Attrs.Entries[at].Value
		}
	}
	return in.OrElse(stored, func() py.Value { return in.Part(s, index) })
}

func (in *Interp) storedItem(object, index py.Value) py.Value {
	if list := py.AsList(object); list != nil {
		return in.listItem(list, index)
	}
	if d := py.AsDict(object); d != nil {
		return in.dictItem(object, d, index)
	}
	if text, ok := in.Concrete(object).(string); ok {
		return in.stringItem(text, index)
	}
	if stream, ok := object.(*py.Stream); ok {
		return in.listItem(in.ToList(stream), index)
	}
	return in.Remember("[]", object, index)
}

func (in *Interp) dictItem(object py.Value, d *py.Dict, key py.Value) py.Value {
	if _, isOption := key.(*py.Option); isOption {
		heap.ExpectKeys(key, d)
		return in.Map(in.Expand(key), func(key py.Value) py.Value { return noteKey(in.dictItem(object, d, key), key) })
	}
	found := in.lookup(d, key)
	if instance, ok := object.(*py.Instance); ok && instance.Class.Has("__missing__") {
		return in.OrElse(found, func() py.Value { return in.missing(instance, key) })
	}
	if in.Catches("KeyError") {
		in.Branch(in.Present(found), nil, func() { in.Throw("KeyError") })
	}
	if found = in.Narrow(found); found == nil {
		missing := in.Derived(key)
		missing.NotNone = false
		return in.Blame(missing, precision.MissingKey, py.Repr(in.Concrete(key)))
	}
	return found
}

// missing calls __missing__. An unknown key may have been there all along, so its entry is no difference between the ranks.
func (in *Interp) missing(mapping *py.Instance, key py.Value) py.Value {
	if paths := in.Paths; heap.IsSymbolicKey(in.KeyOf(key)) && in.Guards.Mentions(paths, guard.Rank) {
		in.Paths = in.Guards.Sometimes(paths, guard.Rank)
		defer func() { in.Paths = in.Guards.And(in.Paths, paths) }()
	}
	return in.CallMethod(mapping, "__missing__", py.Positional(key))
}

func (in *Interp) setItem(object, index, value py.Value) {
	if in.Library.SetItem(object, index, value) {
		return
	}
	in.Each(object, func(object py.Value) {
		if instance := overriding(object, "__setitem__"); instance != nil {
			in.callSpecial(instance, "__setitem__", py.Positional(index, value), nil)
		} else {
			in.storeItem(object, index, value)
		}
	})
}

func (in *Interp) storeItem(object, index, value py.Value) {
	in.Each(index, func(index py.Value) {
		if d := py.AsDict(object); d != nil {
			in.Put(d, index, value)
		} else if list := py.AsList(object); list != nil {
			in.setListItem(list, index, value)
		} else if s, ok := object.(*py.Symbol); ok && s.Path == "" {
			if s.Attrs == nil {
				s.Attrs = &py.Dict{Birth: py.Birth{Guard: guard.True}}
			}
			in.Put(s.Attrs, py.PairKey{First: in.KeyOf(index)}, value)
		}
	})
}

func (in *Interp) deleteItem(object, index py.Value) {
	in.Each(object, func(object py.Value) {
		if instance := overriding(object, "__delitem__"); instance != nil && instance.Storage == nil {
			in.CallMethod(instance, "__delitem__", py.Positional(index))
			return
		}
		in.Each(index, func(index py.Value) {
			if d := py.AsDict(object); d != nil {
				in.DeleteKey(d, index)
			} else if list := py.AsList(object); list != nil {
				in.deleteFromList(list, index)
			}
		})
	})
}

func (in *Interp) deleteFromList(list *py.List, index py.Value) {
	if slice, ok := index.(*py.Slice); ok {
		in.replaceSlice(list, slice, nil)
	} else if at, ok := in.ListIndex(list, index); ok {
		in.RemoveAt(list, at)
	} else {
		in.Forget(list)
	}
}

// Length is len(value).
func (in *Interp) Length(value py.Value) py.Value {
	return in.Defined(in.Map(value, func(value py.Value) py.Value {
		if instance := overriding(value, "__len__"); instance != nil {
			return in.CallMethod(instance, "__len__", py.Args{})
		}
		return in.storedLength(value)
	}))
}

func (in *Interp) storedLength(value py.Value) py.Value {
	if list := py.AsList(value); list != nil {
		return in.ListLength(list)
	}
	if d := py.AsDict(value); d != nil {
		return in.ListLength(in.Keys(d))
	}
	switch value := in.Concrete(value).(type) {
	case string:
		return int64(len([]rune(value)))
	case *py.Stream:
		return value.Length
	case *py.Symbol:
		if length := in.Library.Length(value); length != nil {
			return length
		}
	case py.NoneType:
		return nil
	}
	length := in.Remember("len", value, nil)
	length.Class, length.PerRank = py.IntClass, false
	return length
}

func (in *Interp) listItem(list *py.List, index py.Value) py.Value {
	if slice, ok := index.(*py.Slice); ok {
		return in.SliceList(list, slice, in.Library.OneOf)
	}
	if at, ok := in.ListIndex(list, index); ok {
		if item := in.ItemAt(list, at); item != nil {
			return item
		}
	}
	if list.More != nil {
		return list.More()
	}
	unknown := in.Remember("[]", in.LengthSymbol(list), index)
	if _, anywhere := index.(*py.Symbol); anywhere && len(list.Items) > 0 {
		if first, ok := list.Items[0].Value.(*py.Instance); ok {
			// A sample's last item stands for all but the first.
			other := py.Value(unknown)
			if last := list.Items[len(list.Items)-1]; list.Sampled && py.ClassOf(last.Value) == first.Class {
				other = in.Either(last.Guard, last.Value, unknown)
			}
			return in.Either(in.Guards.And(list.Items[0].Guard, in.equal(index, int64(0))), first, other)
		}
	}
	return unknown
}

func (in *Interp) setListItem(list *py.List, index, value py.Value) {
	if slice, ok := index.(*py.Slice); ok {
		in.replaceSlice(list, slice, value)
		return
	}
	at, ok := in.ListIndex(list, index)
	if !ok {
		in.OverwriteAny(list, value)
		return
	}
	in.Journal.NoteList(list)
	found := in.Positions(list, at)
	list.Items = slices.Clone(list.Items)
	for i := range list.Items {
		in.Under(found[i], func() { list.Items[i].Value = in.Overwrite(list.Birth, list.Items[i].Value, value) })
	}
}

// replaceSlice is `list[slice] = value`, or a deletion if value is nil. New items go to the end.
func (in *Interp) replaceSlice(list *py.List, slice *py.Slice, value py.Value) {
	var added []py.Guarded
	if value != nil {
		added = in.Live(in.ToList(value))
	}
	indices, ok := in.Bounds(slice, len(list.Items))
	if !ok || list.Sampled && len(indices) != len(list.Items) {
		in.Forget(list)
	} else {
		in.RemoveWhere(list, func(i int) guard.Guard { return guard.Of(slices.Contains(indices, i)) })
	}
	for _, item := range added {
		in.Under(item.Guard, func() { in.Append(list, item.Value) })
	}
}
