package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
)

func (in *Interp) copyList(kind py.SequenceKind, iterable py.Value) *py.List {
	result := in.NewList(kind)
	if iterable != nil {
		source := in.ToList(iterable)
		in.extend(result, source)
		result.More, result.Length = source.More, source.Length
	}
	return result
}

func (in *Interp) copyDict(d *py.Dict) *py.Dict {
	result := in.NewDict()
	in.update(result, d)
	result.Facts = d.Facts
	return result
}

func (in *Interp) makeDict(args py.Args) py.Value {
	d := in.NewDict()
	in.fill(d, args)
	if original := py.AsDict(args.At(0)); original != nil {
		d.Facts = original.Facts
	}
	return d
}

func (in *Interp) fill(d *py.Dict, args py.Args) {
	in.update(d, args.At(0))
	for _, keyword := range args.Keywords {
		in.Under(in.Present(keyword.Value), func() { in.Put(d, keyword.Name, keyword.Value) })
	}
	d.Open = d.Open || args.Open
}

// methodsOn wraps methods that work on the storage of a builtin container.
func methodsOn[T any](storage func(py.Value) *T, methods map[string]func(in *Interp, self *T, args py.Args) py.Value) map[string]nativeFunc {
	wrapped := map[string]nativeFunc{}
	for name, method := range methods {
		wrapped[name] = func(in *Interp, args py.Args) py.Value {
			return in.Map(args.At(0), func(self py.Value) py.Value {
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
	add := func(in *Interp, list *py.List, args py.Args) py.Value {
		in.Append(list, in.Defined(args.At(0)))
		return py.None
	}
	extend := func(in *Interp, list *py.List, args py.Args) py.Value {
		if args.At(0) != nil {
			in.extend(list, args.At(0))
		}
		return py.None
	}
	remove := func(in *Interp, list *py.List, args py.Args) py.Value {
		in.RemoveWhere(list, func(i int) guard.Guard { return guard.Of(list.Items[i].Value == args.At(0)) })
		return py.None
	}
	return methodsOn(py.AsList, map[string]func(*Interp, *py.List, py.Args) py.Value{
		"append": add, "add": add, "extend": extend, "update": extend, "__init__": extend, "remove": remove, "discard": remove,
		"insert": (*Interp).insert,
		"pop":    (*Interp).pop,
		"clear":  func(in *Interp, list *py.List, _ py.Args) py.Value { in.Clear(list); return py.None },
		"copy":   func(in *Interp, list *py.List, _ py.Args) py.Value { return in.copyList(list.Kind, list) },
		"union": func(in *Interp, list *py.List, args py.Args) py.Value {
			return in.listArithmetic("|", list, args.At(0), false)
		},
		"sort": func(in *Interp, list *py.List, args py.Args) py.Value {
			return in.reorder(list, py.AsList(in.sorted(in.Prepend(list, args))))
		},
		"index":       (*Interp).indexOf,
		"__len__":     func(in *Interp, list *py.List, _ py.Args) py.Value { return in.ListLength(list) },
		"__iter__":    func(_ *Interp, list *py.List, _ py.Args) py.Value { return list },
		"__getitem__": func(in *Interp, list *py.List, args py.Args) py.Value { return in.Item(list, args.At(0)) },
		"__contains__": func(in *Interp, list *py.List, args py.Args) py.Value {
			return in.Bool(in.Compare("in", args.At(0), list))
		},
		"reverse": func(in *Interp, list *py.List, _ py.Args) py.Value {
			reversed := in.copyList(list.Kind, list)
			slices.Reverse(reversed.Items)
			return in.reorder(list, reversed)
		},
		// __limit__ is how the model of deque sets maxlen.
		"__limit__": func(in *Interp, list *py.List, args py.Args) py.Value {
			if limit, ok := in.Plain(args.At(0)).(int64); ok && limit <= int64(in.Policy.Exact) {
				list.Limit = int(limit)
			}
			return py.None
		},
	})
}

// reorder puts a list's items in the order of a copy, on the current paths.
func (in *Interp) reorder(list, ordered *py.List) py.Value {
	if !slices.Equal(in.Live(list), ordered.Items) {
		in.Clear(list)
		in.extend(list, ordered)
	}
	return py.None
}

func (in *Interp) insert(list *py.List, args py.Args) py.Value {
	in.Append(list, in.Defined(args.At(1)))
	last := len(list.Items) - 1
	if at, ok := in.Plain(args.At(0)).(int64); ok && last > 0 {
		if at < 0 {
			at += int64(last)
		}
		list.Items = slices.Insert(slices.Clone(list.Items[:last]), int(max(0, min(at, int64(last)))), list.Items[last])
	}
	return py.None
}

func (in *Interp) pop(list *py.List, args py.Args) py.Value {
	index := args.At(0)
	if index == nil {
		index = int64(-1)
	}
	item := in.Item(list, index)
	in.deleteItem(list, index)
	return item
}

func (in *Interp) indexOf(list *py.List, args py.Args) py.Value {
	if live := in.Live(list); !list.Sampled && py.AllCertain(live) {
		wanted := in.Plain(args.At(0))
		if at := slices.IndexFunc(live, func(item py.Guarded) bool { return in.Concrete(item.Value) == wanted }); at >= 0 {
			return int64(at)
		}
	}
	return in.Derived()
}

func dictMethods() map[string]nativeFunc {
	fill := func(in *Interp, d *py.Dict, args py.Args) py.Value { in.fill(d, args); return py.None }
	keys := func(in *Interp, d *py.Dict, _ py.Args) py.Value { return in.Keys(d) }
	items := func(in *Interp, d *py.Dict, _ py.Args) py.Value {
		return in.DictView(d, func(e heap.Entry) py.Value { return in.Tuple(e.Key, e.Value) })
	}
	values := func(in *Interp, d *py.Dict, _ py.Args) py.Value {
		return in.DictView(d, func(e heap.Entry) py.Value { return e.Value })
	}
	contains := func(in *Interp, d *py.Dict, args py.Args) py.Value { return in.Bool(in.Compare("in", args.At(0), d)) }
	return methodsOn(py.AsDict, map[string]func(*Interp, *py.Dict, py.Args) py.Value{
		"__init__": fill, "update": fill, "keys": keys, "__iter__": keys, "iterkeys": keys,
		"items": items, "iteritems": items, "values": values, "itervalues": values, "__contains__": contains, "has_key": contains,
		"get":         (*Interp).getOrDefault,
		"copy":        func(in *Interp, d *py.Dict, _ py.Args) py.Value { return in.copyDict(d) },
		"clear":       func(in *Interp, d *py.Dict, _ py.Args) py.Value { in.ClearDict(d); return py.None },
		"__len__":     func(in *Interp, d *py.Dict, _ py.Args) py.Value { return in.storedLength(d) },
		"__getitem__": func(in *Interp, d *py.Dict, args py.Args) py.Value { return in.Item(d, args.At(0)) },
		"__setitem__": func(in *Interp, d *py.Dict, args py.Args) py.Value {
			in.storeItem(d, args.At(0), args.At(1))
			return py.None
		},
		"__delitem__": func(in *Interp, d *py.Dict, args py.Args) py.Value { in.deleteItem(d, args.At(0)); return py.None },
		"pop": func(in *Interp, d *py.Dict, args py.Args) py.Value {
			if args.At(1) == nil {
				defer in.deleteItem(d, args.At(0))
				return in.Item(d, args.At(0))
			}
			value := in.getOrDefault(d, args)
			in.deleteItem(d, args.At(0))
			return value
		},
		"popitem": func(in *Interp, d *py.Dict, _ py.Args) py.Value { in.ClearDict(d); return nil },
		"setdefault": func(in *Interp, d *py.Dict, args py.Args) py.Value {
			value := in.getOrDefault(d, args)
			in.storeItem(d, args.At(0), value)
			return value
		},
	})
}

func (in *Interp) fromKeys(args py.Args) py.Value {
	value := args.At(1)
	if value == nil {
		value = py.None
	}
	if _, unknown := args.At(0).(*py.Symbol); unknown || args.At(0) == nil {
		return in.Derived(args.Values()...)
	}
	d, keys := in.NewDict(), in.ToList(args.At(0))
	for _, key := range in.Live(keys) {
		in.Under(key.Guard, func() { in.storeItem(d, key.Value, value) })
	}
	d.Open = d.Open || keys.Sampled
	return d
}

func (in *Interp) getOrDefault(d *py.Dict, args py.Args) py.Value {
	heap.ExpectKeys(args.At(0), d)
	return in.Map(in.Expand(args.At(0)), func(key py.Value) py.Value {
		return in.OrElse(in.lookup(d, key), func() py.Value {
			if fallback := args.Get(1, "default"); fallback != nil {
				return fallback
			}
			return py.None
		})
	})
}

func (in *Interp) extend(list *py.List, iterable py.Value) {
	added, wasEmpty := in.ToList(iterable), len(list.Items) == 0
	for _, item := range in.Live(added) {
		in.Under(item.Guard, func() { in.Append(list, item.Value) })
	}
	if list.Sampled = list.Sampled || added.Sampled; wasEmpty {
		list.Filled = added.Filled
	}
}
