package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
)

// lookup returns the value for a key, absent on the paths where the dict lacks it.
func (in *Interp) lookup(d *py.Dict, key py.Value) py.Value {
	hash := in.KeyOf(key)
	at := d.Find(hash)
	if name, ok := hash.(string); ok && at < 0 && d.Registry && in.importDefiners(d, name) {
		at = d.Find(hash)
	}
	var found py.Value
	if at >= 0 {
		found = d.Entries[at].Value
	}
	uncertain := d.Open || d.Symbolic || heap.IsSymbolicKey(hash) && len(d.Entries) > 0
	if !uncertain {
		return found
	}
	return in.OrElse(found, func() py.Value { return in.lookupUncertain(d, hash) })
}

// lookupUncertain covers a key that may equal another by value. It follows the latest entry of a
// cache, which is what a repeated call would hit.
func (in *Interp) lookupUncertain(d *py.Dict, hash any) py.Value {
	if d.Identity == nil {
		d.Identity = in.Derived()
	}
	if d.Open || !d.Symbolic || !heap.IsSymbolicKey(hash) {
		return in.Either(in.Atom(guard.Opaque, heap.UnseenKey, hash, d.Identity), in.Item(d.Identity, hash), nil)
	}
	for _, e := range slices.Backward(d.Entries) {
		if e.Key != hash && heap.IsSymbolicKey(e.Key) && in.Present(e.Value) != guard.False {
			return in.Either(in.Atom(guard.Schedule, heap.Repeated, hash, e.Key), e.Value, nil)
		}
	}
	return nil
}

// update copies a mapping, or a sequence of pairs, into a dict.
func (in *Interp) update(d *py.Dict, from py.Value) {
	in.Each(from, func(from py.Value) {
		if other := in.asMapping(from); other != nil {
			for e := range in.Entries(other) {
				in.Under(e.Guard, func() { in.Put(d, e.Key, e.Value) })
			}
			if other.Open {
				d.Open, d.Identity = true, other.Identity
			}
			return
		}
		if symbol, unknown := from.(*py.Symbol); unknown {
			d.Open, d.Identity = true, symbol
			return
		}
		in.Iterate(from, func(pair py.Value) { in.setItem(d, in.Item(pair, int64(0)), in.Item(pair, int64(1))) })
	})
}

// asMapping returns the entries of a dict, or of an object that acts as one; else nil.
func (in *Interp) asMapping(value py.Value) *py.Dict {
	if d := py.AsDict(value); d != nil {
		return d
	}
	instance, ok := value.(*py.Instance)
	if !ok || instance.Class.Find("keys") == nil || instance.Class.Find("__getitem__") == nil {
		return nil
	}
	d := in.NewDict()
	in.Iterate(in.CallMethod(instance, "keys", py.Args{}), func(key py.Value) { in.setItem(d, key, in.Item(instance, key)) })
	return d
}
