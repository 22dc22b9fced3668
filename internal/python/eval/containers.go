package eval

import (
	"slices"

	"gradvet/internal/guard"
)

func (in *Interp) copyList(kind SequenceKind, iterable Value) *List {
	result := in.NewList(kind)
	if iterable != nil {
		source := in.ToList(iterable)
		in.extend(result, source)
		result.More, result.length = source.More, source.length
	}
	return result
}

func (in *Interp) copyDict(d *Dict) *Dict {
	result := in.NewDict()
	in.update(result, d)
	result.Facts = d.Facts
	return result
}

func (in *Interp) makeDict(args Args) Value {
	d := in.NewDict()
	in.fill(d, args)
	if original := AsDict(args.At(0)); original != nil {
		d.Facts = original.Facts
	}
	return d
}

func (in *Interp) fill(d *Dict, args Args) {
	in.update(d, args.At(0))
	for _, keyword := range args.Keywords {
		in.Under(in.present(keyword.Value), func() { in.Put(d, keyword.Name, keyword.Value) })
	}
	d.Open = d.Open || args.Open
}

// methodsOn wraps methods that work on the storage of a builtin container.
func methodsOn[T any](storage func(Value) *T, methods map[string]func(in *Interp, self *T, args Args) Value) map[string]nativeFunc {
	wrapped := map[string]nativeFunc{}
	for name, method := range methods {
		wrapped[name] = func(in *Interp, args Args) Value {
			return in.Map(args.At(0), func(self Value) Value {
				if contents := storage(self); contents != nil {
					return method(in, contents, args.After(1))
				}
				return nil
			})
		}
	}
	return wrapped
}

func listMethods() map[string]nativeFunc {
	add := func(in *Interp, list *List, args Args) Value { in.Append(list, in.defined(args.At(0))); return None }
	extend := func(in *Interp, list *List, args Args) Value {
		if args.At(0) != nil {
			in.extend(list, args.At(0))
		}
		return None
	}
	remove := func(in *Interp, list *List, args Args) Value {
		in.removeWhere(list, func(i int) guard.Guard { return guard.Of(list.items[i].Value == args.At(0)) })
		return None
	}
	return methodsOn(AsList, map[string]func(*Interp, *List, Args) Value{
		"append": add, "add": add, "extend": extend, "update": extend, "__init__": extend, "remove": remove, "discard": remove,
		"insert":       (*Interp).insert,
		"pop":          (*Interp).pop,
		"clear":        func(in *Interp, list *List, _ Args) Value { in.clear(list); return None },
		"copy":         func(in *Interp, list *List, _ Args) Value { return in.copyList(list.Kind, list) },
		"union":        func(in *Interp, list *List, args Args) Value { return in.listArithmetic("|", list, args.At(0), false) },
		"sort":         func(*Interp, *List, Args) Value { return None },
		"index":        (*Interp).indexOf,
		"__len__":      func(in *Interp, list *List, _ Args) Value { return in.listLength(list) },
		"__iter__":     func(_ *Interp, list *List, _ Args) Value { return list },
		"__getitem__":  func(in *Interp, list *List, args Args) Value { return in.Item(list, args.At(0)) },
		"__contains__": func(in *Interp, list *List, args Args) Value { return in.Bool(in.Compare("in", args.At(0), list)) },
		"reverse": func(_ *Interp, list *List, _ Args) Value {
			list.items = slices.Clone(list.items)
			slices.Reverse(list.items)
			return None
		},
		// __limit__ is how the model of deque sets maxlen.
		"__limit__": func(in *Interp, list *List, args Args) Value {
			if limit, ok := in.Plain(args.At(0)).(int64); ok && limit <= int64(in.Policy.Exact) {
				list.limit = int(limit)
			}
			return None
		},
	})
}

func (in *Interp) insert(list *List, args Args) Value {
	in.Append(list, in.defined(args.At(1)))
	last := len(list.items) - 1
	if at, ok := in.Plain(args.At(0)).(int64); ok && last > 0 {
		if at < 0 {
			at += int64(last)
		}
		list.items = slices.Insert(slices.Clone(list.items[:last]), int(max(0, min(at, int64(last)))), list.items[last])
	}
	return None
}

func (in *Interp) pop(list *List, args Args) Value {
	index := args.At(0)
	if index == nil {
		index = int64(-1)
	}
	item := in.Item(list, index)
	in.deleteItem(list, index)
	return item
}

func (in *Interp) indexOf(list *List, args Args) Value {
	if live := in.Live(list); !list.Sampled && allCertain(live) {
		wanted := in.Plain(args.At(0))
		if at := slices.IndexFunc(live, func(item Guarded) bool { return in.Concrete(item.Value) == wanted }); at >= 0 {
			return int64(at)
		}
	}
	return in.Derived()
}

func dictMethods() map[string]nativeFunc {
	fill := func(in *Interp, d *Dict, args Args) Value { in.fill(d, args); return None }
	keys := func(in *Interp, d *Dict, _ Args) Value { return in.keys(d) }
	items := func(in *Interp, d *Dict, _ Args) Value {
		return in.dictView(d, func(e Entry) Value { return in.Tuple(e.Key, e.Value) })
	}
	values := func(in *Interp, d *Dict, _ Args) Value { return in.dictView(d, func(e Entry) Value { return e.Value }) }
	contains := func(in *Interp, d *Dict, args Args) Value { return in.Bool(in.Compare("in", args.At(0), d)) }
	return methodsOn(AsDict, map[string]func(*Interp, *Dict, Args) Value{
		"__init__": fill, "update": fill, "keys": keys, "__iter__": keys, "iterkeys": keys,
		"items": items, "iteritems": items, "values": values, "itervalues": values, "__contains__": contains, "has_key": contains,
		"get":         (*Interp).getOrDefault,
		"copy":        func(in *Interp, d *Dict, _ Args) Value { return in.copyDict(d) },
		"clear":       func(in *Interp, d *Dict, _ Args) Value { in.clearDict(d); return None },
		"__len__":     func(in *Interp, d *Dict, _ Args) Value { return in.storedLength(d) },
		"__getitem__": func(in *Interp, d *Dict, args Args) Value { return in.Item(d, args.At(0)) },
		"__setitem__": func(in *Interp, d *Dict, args Args) Value { in.storeItem(d, args.At(0), args.At(1)); return None },
		"__delitem__": func(in *Interp, d *Dict, args Args) Value { in.deleteItem(d, args.At(0)); return None },
		"pop": func(in *Interp, d *Dict, args Args) Value {
			if args.At(1) == nil {
				defer in.deleteItem(d, args.At(0))
				return in.Item(d, args.At(0))
			}
			value := in.getOrDefault(d, args)
			in.deleteItem(d, args.At(0))
			return value
		},
		"popitem": func(in *Interp, d *Dict, _ Args) Value { in.clearDict(d); return nil },
		"setdefault": func(in *Interp, d *Dict, args Args) Value {
			value := in.getOrDefault(d, args)
			in.storeItem(d, args.At(0), value)
			return value
		},
	})
}

func (in *Interp) getOrDefault(d *Dict, args Args) Value {
	expectKeys(args.At(0), d)
	return in.Map(in.expand(args.At(0)), func(key Value) Value {
		return in.OrElse(in.lookup(d, key), func() Value {
			if fallback := args.Get(1, "default"); fallback != nil {
				return fallback
			}
			return None
		})
	})
}
