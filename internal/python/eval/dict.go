package eval

import (
	"iter"
	"slices"

	"gradvet/internal/guard"
)

// Dict is a dict, and also the attributes of an object, a class or a module.
// A value that is absent on some paths is a Choice without an alternative for them.
type Dict struct {
	table
	// Open says that there may be other keys.
	Open bool
	// Facts belongs to the Library.
	Facts any

	born birth
	// symbolic says that some key is not a constant.
	symbolic bool
	// registry says that the dict was made at the top level of a module, where imports may fill it.
	registry bool
	identity *Symbol
	// spellings has the keys that keyOf changes, such as tuples, as the program gave them.
	spellings map[any]Value
}

// NewDict makes an empty dict.
func (in *Interp) NewDict() *Dict {
	return &Dict{born: in.now(), registry: in.importing > 0}
}

type pairKey struct{ first, rest any }

// keyOf maps values that are equal in Python to values that are equal in Go.
func (in *Interp) keyOf(value Value) any {
	switch value := value.(type) {
	case *Option:
		return in.Concrete(value)
	case *Number:
		return in.numberKey(value)
	case *List:
		if value.Kind == TupleKind && len(value.items) <= 8 {
			var key any = pairKey{}
			for _, item := range value.items {
				if _, nested := item.Value.(*List); nested {
					return value
				}
				key = pairKey{in.keyOf(item.Value), key}
			}
			return key
		}
	case *Slice:
		return pairKey{in.keyOf(value.Start), pairKey{in.keyOf(value.Stop), in.keyOf(value.Step)}}
	}
	return value
}

func isSymbolicKey(key any) bool {
	switch key := key.(type) {
	case *Symbol:
		return key.Path == "" && !isObject(key)
	case numberKey, *Choice:
		return true
	case pairKey:
		return isSymbolicKey(key.first) || isSymbolicKey(key.rest)
	}
	return false
}

func (d *Dict) spelled(key any) Value {
	if d.spellings != nil && d.spellings[key] != nil {
		return d.spellings[key]
	}
	return key
}

// Put sets a key on the current paths. A nil value deletes it.
func (in *Interp) Put(d *Dict, key, value Value) {
	if in.OnPut != nil && value != nil {
		value = in.OnPut(d, key, value)
	}
	hash := in.keyOf(key)
	if at := d.find(hash); at >= 0 {
		in.setEntry(d, at, value)
		return
	}
	if value == nil || len(d.entries) >= maxItems {
		d.Open = d.Open || value != nil
		return
	}
	d.symbolic = d.symbolic || isSymbolicKey(hash)
	d.add(entry{hash, nil})
	in.setEntry(d, len(d.entries)-1, value)
	if _, isName := hash.(string); !isName && in.Concrete(key) != hash {
		if d.spellings == nil {
			d.spellings = map[any]Value{}
		}
		d.spellings[hash] = in.Concrete(key)
	}
}

func (in *Interp) setEntry(d *Dict, at int, value Value) {
	in.journal.noteEntry(d, at, d.entries[at].value)
	d.entries[at].value = in.overwrite(d.born, d.entries[at].value, value)
}

// Get returns the value for a name, or nil.
func (in *Interp) Get(d *Dict, name string) Value { return in.Narrow(d.stored(name)) }

// Partial returns the value for a name, absent on the paths where the dict lacks it.
func (d *Dict) Partial(name string) Value { return d.stored(name) }

// lookup returns the value for a key, absent on the paths where the dict lacks it.
func (in *Interp) lookup(d *Dict, key Value) Value {
	hash := in.keyOf(key)
	at := d.find(hash)
	if name, ok := hash.(string); ok && at < 0 && d.registry && in.importDefiners(d, name) {
		at = d.find(hash)
	}
	var found Value
	if at >= 0 {
		found = d.entries[at].value
	}
	uncertain := d.Open || d.symbolic || isSymbolicKey(hash) && len(d.entries) > 0
	if !uncertain {
		return found
	}
	return in.OrElse(found, func() Value { return in.lookupUncertain(d, hash) })
}

// unseenKey asks whether a dict has a key that the run did not see it get.
const unseenKey = "unseen key"

// repeated asks whether a cache is asked for the same key again, as it is bound to be.
const repeated = "repeated"

// lookupUncertain covers a key that may equal another by value. It follows the latest entry of a
// cache, which is what a repeated call would hit.
func (in *Interp) lookupUncertain(d *Dict, hash any) Value {
	if d.identity == nil {
		d.identity = in.Derived()
	}
	if d.Open || !d.symbolic || !isSymbolicKey(hash) {
		return in.Either(in.atom(guard.Opaque, unseenKey, hash, d.identity), in.Item(d.identity, hash), nil)
	}
	for _, e := range slices.Backward(d.entries) {
		if e.key != hash && isSymbolicKey(e.key) && in.present(e.value) != guard.False {
			return in.Either(in.atom(guard.Schedule, repeated, hash, e.key), e.value, nil)
		}
	}
	return nil
}

// Entry is a key and its value on the paths where the guard holds.
type Entry struct {
	Guard      guard.Guard
	Key, Value Value
}

// Entries yields what a dict holds on the current paths. Keys that are added meanwhile are left out.
func (in *Interp) Entries(d *Dict) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		in.Spend(len(d.entries) / 8)
		for _, e := range d.entries {
			if present := in.present(e.value); present != guard.False && !yield(Entry{present, d.spelled(e.key), in.Narrow(e.value)}) {
				return
			}
		}
	}
}

func (in *Interp) dictView(d *Dict, pick func(Entry) Value) *List {
	view := &List{Kind: ListKind, born: in.now(), items: in.slabs.guarded.Slice(len(d.entries))[:0]}
	for e := range in.Entries(d) {
		view.Add(e.Guard, pick(e))
	}
	if view.Sampled = d.Open || d.symbolic; d.Open {
		view.Add(guard.True, pick(Entry{guard.True, in.Derived(), in.Unknown()}))
	}
	return view
}

func (in *Interp) keys(d *Dict) *List { return in.dictView(d, func(e Entry) Value { return e.Key }) }

// update copies a mapping, or a sequence of pairs, into a dict.
func (in *Interp) update(d *Dict, from Value) {
	in.Each(from, func(from Value) {
		if other := in.asMapping(from); other != nil {
			for e := range in.Entries(other) {
				in.Under(e.Guard, func() { in.Put(d, e.Key, e.Value) })
			}
			if other.Open {
				d.Open, d.identity = true, other.identity
			}
			return
		}
		if symbol, unknown := from.(*Symbol); unknown {
			d.Open, d.identity = true, symbol
			return
		}
		in.Iterate(from, func(pair Value) { in.setItem(d, in.Item(pair, int64(0)), in.Item(pair, int64(1))) })
	})
}

// asMapping returns the entries of a dict, or of an object that acts as one; else nil.
func (in *Interp) asMapping(value Value) *Dict {
	if d := AsDict(value); d != nil {
		return d
	}
	instance, ok := value.(*Instance)
	if !ok || instance.Class.find("keys") == nil || instance.Class.find("__getitem__") == nil {
		return nil
	}
	d := in.NewDict()
	in.Iterate(in.CallMethod(instance, "keys", Args{}), func(key Value) { in.setItem(d, key, in.Item(instance, key)) })
	return d
}

// AsDict returns a dict, or the one inside an instance of a subclass; else nil.
func AsDict(value Value) *Dict {
	if instance, ok := value.(*Instance); ok {
		value = instance.storage
	}
	d, _ := value.(*Dict)
	return d
}

// AsList returns a list, or the one inside an instance of a subclass; else nil.
func AsList(value Value) *List {
	if instance, ok := value.(*Instance); ok {
		value = instance.storage
	}
	list, _ := value.(*List)
	return list
}

func (in *Interp) clearDict(d *Dict) {
	for i := range d.entries {
		in.setEntry(d, i, nil)
	}
}

// deleteKey removes a key. An unknown key could be any, so none is sure to stay.
func (in *Interp) deleteKey(d *Dict, key Value) {
	if hash := in.keyOf(key); d.find(hash) < 0 && isSymbolicKey(hash) && d.symbolic {
		in.clearDict(d)
	}
	in.Put(d, key, nil)
}
