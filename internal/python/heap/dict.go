package heap

import (
	"iter"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// NewDict makes an empty dict.
func (h *Heap) NewDict() *py.Dict {
	d := h.DictSlab.New()
	d.Birth, d.Registry = h.Now(), h.Importing > 0
	return d
}

// KeyOf maps values that are equal in Python to values that are equal in Go.
func (h *Heap) KeyOf(value py.Value) any {
	switch value := value.(type) {
	case *py.Option:
		return h.Concrete(value)
	case *py.Number:
		return h.numberKey(value)
	case *py.List:
		if value.Kind == py.TupleKind && len(value.Items) <= 8 {
			var key any = py.PairKey{}
			for _, item := range value.Items {
				if _, nested := item.Value.(*py.List); nested {
					return value
				}
				key = py.PairKey{First: h.KeyOf(item.Value), Rest: key}
			}
			return key
		}
	case *py.Slice:
		return py.PairKey{First: h.KeyOf(value.Start), Rest: py.PairKey{First: h.KeyOf(value.Stop), Rest: h.KeyOf(value.Step)}}
	}
	return value
}

func IsSymbolicKey(key any) bool {
	switch key := key.(type) {
	case *py.Symbol:
		return key.Path == "" && !py.IsObject(key)
	case py.NumberKey, *py.Choice:
		return true
	case py.PairKey:
		return IsSymbolicKey(key.First) || IsSymbolicKey(key.Rest)
	}
	return false
}

// Put sets a key on the current paths. A nil value deletes it.
func (h *Heap) Put(d *py.Dict, key, value py.Value) {
	if h.OnPut != nil && value != nil {
		value = h.OnPut(d, key, value)
	}
	hash := h.KeyOf(key)
	if at := d.Find(hash); at >= 0 {
		h.setEntry(d, at, value)
		return
	}
	if value == nil || len(d.Entries) >= py.MaxItems {
		d.Open = d.Open || value != nil
		return
	}
	d.Symbolic = d.Symbolic || IsSymbolicKey(hash)
	d.Entries = h.entrySlab.Grow(d.Entries)
	d.Add(py.Slot{Key: hash, Value: nil})
	h.setEntry(d, len(d.Entries)-1, value)
	if _, isName := hash.(string); !isName && h.Concrete(key) != hash {
		if d.Spellings == nil {
			d.Spellings = map[any]py.Value{}
		}
		d.Spellings[hash] = h.Concrete(key)
	}
}

func (h *Heap) setEntry(d *py.Dict, at int, value py.Value) {
	h.Journal.noteEntry(d, at, d.Entries[at].Value)
	d.Entries[at].Value = h.Overwrite(d.Birth, d.Entries[at].Value, value)
}

// Get returns the value for a name, or nil.
func (h *Heap) Get(d *py.Dict, name string) py.Value { return h.Narrow(d.Stored(name)) }

// UnseenKey asks whether a dict has a key that the run did not see it get.
const UnseenKey = "unseen key"

// Repeated asks whether a cache is asked for the same key again, as it is bound to be.
const Repeated = "repeated"

// Entry is a key and its value on the paths where the guard holds.
type Entry struct {
	Guard      guard.Guard
	Key, Value py.Value
}

// Entries yields what a dict holds on the current paths. Keys that are added meanwhile are left out.
func (h *Heap) Entries(d *py.Dict) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		h.client.Spend(len(d.Entries) / 8)
		for _, e := range d.Entries {
			if present := h.Present(e.Value); present != guard.False && !yield(Entry{present, d.Spelled(e.Key), h.Narrow(e.Value)}) {
				return
			}
		}
	}
}

func (h *Heap) DictView(d *py.Dict, pick func(Entry) py.Value) *py.List {
	view := h.EmptyList(py.ListKind, len(d.Entries))
	for e := range h.Entries(d) {
		view.Add(e.Guard, pick(e))
	}
	if view.Sampled = d.Open || d.Symbolic; d.Open {
		view.Add(guard.True, pick(Entry{guard.True, h.Derived(), h.Unknown()}))
	}
	return view
}

func (h *Heap) Keys(d *py.Dict) *py.List {
	return h.DictView(d, func(e Entry) py.Value { return e.Key })
}

func (h *Heap) ClearDict(d *py.Dict) {
	for i := range d.Entries {
		h.setEntry(d, i, nil)
	}
}

// DeleteKey removes a key. An unknown key could be any, so none is sure to stay.
func (h *Heap) DeleteKey(d *py.Dict, key py.Value) {
	if hash := h.KeyOf(key); d.Find(hash) < 0 && IsSymbolicKey(hash) && d.Symbolic {
		h.ClearDict(d)
	}
	h.Put(d, key, nil)
}
