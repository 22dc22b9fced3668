package eval

import (
	"hash/maphash"
	"slices"
)

// table holds a dict's entries in order. Most dicts are the attributes of an object: few, and named by strings.
type table struct {
	entries []entry
	// index is open addressing over the entries, each place holding a position plus one. A short table has none.
	index []uint16
	// names has the nameBit of each string key, which rules out most misses at once.
	names uint64
}

// entry has a key as keyOf gives it.
type entry struct{ key, value Value }

var tableSeed = maphash.MakeSeed()

func nameBit(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((len(name)*5 + int(name[len(name)/2])*3 + int(name[len(name)-1])) & 63)
}

func hashOf(key Value) int {
	if name, ok := key.(string); ok {
		return int(maphash.String(tableSeed, name))
	}
	return int(maphash.Comparable(tableSeed, key))
}

// find returns the position of a key, or -1.
func (t *table) find(key Value) int {
	if name, ok := key.(string); ok {
		return t.findName(name)
	}
	if t.index == nil {
		return slices.IndexFunc(t.entries, func(e entry) bool { return e.key == key })
	}
	for place := hashOf(key); ; place++ {
		if at := int(t.index[place&(len(t.index)-1)]) - 1; at < 0 || t.entries[at].key == key {
			return at
		}
	}
}

func (t *table) findName(name string) int {
	if t.names&nameBit(name) == 0 {
		return -1
	}
	if t.index == nil {
		for at := range t.entries {
			if t.entries[at].isNamed(name) {
				return at
			}
		}
		return -1
	}
	for place := int(maphash.String(tableSeed, name)); ; place++ {
		if at := int(t.index[place&(len(t.index)-1)]) - 1; at < 0 || t.entries[at].isNamed(name) {
			return at
		}
	}
}

func (e *entry) isNamed(name string) bool {
	key, ok := e.key.(string)
	return ok && key == name
}

// stored returns the value for a name as it is, or nil.
func (t *table) stored(name string) Value {
	if at := t.findName(name); at >= 0 {
		return t.entries[at].value
	}
	return nil
}

// add appends an entry whose key is new.
func (t *table) add(e entry) {
	const firstCapacity, indexFrom = 4, 16
	if t.entries == nil {
		t.entries = make([]entry, 0, firstCapacity)
	}
	t.entries = append(t.entries, e)
	if name, ok := e.key.(string); ok {
		t.names |= nameBit(name)
	}
	switch count := len(t.entries); {
	case count < indexFrom:
	case 2*count <= len(t.index):
		t.place(count - 1)
	default:
		t.index = make([]uint16, max(4*len(t.index), 8*indexFrom))
		for at := range t.entries {
			t.place(at)
		}
	}
}

func (t *table) place(at int) {
	place := hashOf(t.entries[at].key)
	for t.index[place&(len(t.index)-1)] != 0 {
		place++
	}
	t.index[place&(len(t.index)-1)] = uint16(at + 1)
}
