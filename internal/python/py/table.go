package py

import (
	"hash/maphash"
	"slices"
)

// Table holds a dict's entries in order. Most dicts are the attributes of an object: few, and named by strings.
type Table struct {
	Entries []Slot
	// index is open addressing over the entries, each place holding a position plus one. A short table has none.
	index []uint16
	// names has the nameBit of each string key, which rules out most misses at once.
	names uint64
}

// Slot has a key as Heap.KeyOf gives it.
type Slot struct {
	Key, Value Value
	// tag tells most string keys apart without a look at their text.
	tag uint32
}

var tableSeed = maphash.MakeSeed()

// tagOf is a hash that costs the same for any length.
func tagOf(name string) uint32 {
	last := len(name) - 1
	if last < 0 {
		return 0
	}
	return (uint32(last) | uint32(name[last/4])<<8 | uint32(name[last/2])<<16 | uint32(name[last])<<24) * 0x9E3779B1
}

func nameBit(tag uint32) uint64 { return 1 << (tag >> 26) }

func hashOf(key Value) int {
	if name, ok := key.(string); ok {
		return int(maphash.String(tableSeed, name))
	}
	return int(maphash.Comparable(tableSeed, key))
}

// Find returns the position of a key, or -1.
func (t *Table) Find(key Value) int {
	if name, ok := key.(string); ok {
		return t.findName(name)
	}
	if t.index == nil {
		return slices.IndexFunc(t.Entries, func(e Slot) bool { return e.Key == key })
	}
	for place := hashOf(key); ; place++ {
		if at := int(t.index[place&(len(t.index)-1)]) - 1; at < 0 || t.Entries[at].Key == key {
			return at
		}
	}
}

func (t *Table) findName(name string) int {
	tag := tagOf(name)
	if t.names&nameBit(tag) == 0 {
		return -1
	}
	if t.index == nil {
		for at := range t.Entries {
			if t.Entries[at].isNamed(name, tag) {
				return at
			}
		}
		return -1
	}
	for place := int(maphash.String(tableSeed, name)); ; place++ {
		if at := int(t.index[place&(len(t.index)-1)]) - 1; at < 0 || t.Entries[at].isNamed(name, tag) {
			return at
		}
	}
}

func (e *Slot) isNamed(name string, tag uint32) bool {
	if e.tag != tag {
		return false
	}
	key, ok := e.Key.(string)
	return ok && key == name
}

// Stored returns the value for a name as it is, or nil.
func (t *Table) Stored(name string) Value {
	if at := t.findName(name); at >= 0 {
		return t.Entries[at].Value
	}
	return nil
}

// Add appends an entry whose key is new.
func (t *Table) Add(e Slot) {
	const indexFrom, firstIndex = 24, 128
	if name, ok := e.Key.(string); ok {
		e.tag = tagOf(name)
		t.names |= nameBit(e.tag)
	}
	t.Entries = append(t.Entries, e)
	switch count := len(t.Entries); {
	case count < indexFrom:
	case 2*count <= len(t.index):
		t.place(count - 1)
	default:
		t.index = make([]uint16, max(4*len(t.index), firstIndex))
		for at := range t.Entries {
			t.place(at)
		}
	}
}

func (t *Table) place(at int) {
	place := hashOf(t.Entries[at].Key)
	for t.index[place&(len(t.index)-1)] != 0 {
		place++
	}
	t.index[place&(len(t.index)-1)] = uint16(at + 1)
}
