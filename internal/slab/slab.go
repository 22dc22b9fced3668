// Package slab allocates the small objects of a run many at a time, and uses their memory again for the next run.
// That spares the allocator and the collector most of their work.
package slab

import (
	"reflect"
	"sync"
)

const (
	blockBytes = 16 << 10
	// keptBlocks bounds what an idle slab holds, so that one large run does not tie up its memory for good.
	keptBlocks = 256
	// longestSlice is the most values that are taken from a block at once.
	longestSlice = 32
)

// Arena holds a slab for each type. It is not safe for concurrent use.
type Arena struct {
	slabs map[reflect.Type]interface{ reset() }
}

var released = sync.Pool{New: func() any { return &Arena{slabs: map[reflect.Type]interface{ reset() }{}} }}

// NewArena returns an arena in which nothing is in use.
func NewArena() *Arena { return released.Get().(*Arena) }

// Release zeroes all that the arena has handed out, and leaves it to another run. Nothing may point into it any more.
func (a *Arena) Release() {
	for _, s := range a.slabs {
		s.reset()
	}
	released.Put(a)
}

// Of hands out zeroed values of one type.
type Of[T any] struct {
	blocks [][]T
	// opened counts the blocks in use; the last of them has values left from next on.
	opened, next int
	current      []T
}

// In returns an arena's slab for a type. The look-up is too slow to repeat for each value.
func In[T any](a *Arena) *Of[T] {
	kind := reflect.TypeFor[T]()
	if a.slabs[kind] == nil {
		a.slabs[kind] = new(Of[T])
	}
	return a.slabs[kind].(*Of[T])
}

// New returns a pointer to a zero value.
func (s *Of[T]) New() *T {
	if s.next == len(s.current) {
		s.open()
	}
	s.next++
	return &s.current[s.next-1]
}

// Copy returns a pointer to a copy of a value.
func (s *Of[T]) Copy(value T) *T {
	copied := s.New()
	*copied = value
	return copied
}

// Slice returns zero values, without spare capacity.
func (s *Of[T]) Slice(length int) []T {
	if length > longestSlice {
		return make([]T, length)
	}
	if s.next+length > len(s.current) {
		s.open()
	}
	s.next += length
	return s.current[s.next-length : s.next : s.next]
}

// Clone returns a slice of the values.
func (s *Of[T]) Clone(values ...T) []T {
	cloned := s.Slice(len(values))
	copy(cloned, values)
	return cloned
}

// Grow gives a short slice room for another value. A long one is left to append.
func (s *Of[T]) Grow(values []T) []T {
	if len(values) < cap(values) || 2*len(values) > longestSlice {
		return values
	}
	return append(s.Slice(max(2*len(values), 2))[:0], values...)
}

// Append is the built-in append, within the slab for as long as the slice is short.
func (s *Of[T]) Append(to []T, value T) []T { return append(s.Grow(to), value) }

func (s *Of[T]) open() {
	if s.opened == len(s.blocks) {
		s.blocks = append(s.blocks, make([]T, max(blockBytes/int(reflect.TypeFor[T]().Size()), longestSlice)))
	}
	s.current, s.opened, s.next = s.blocks[s.opened], s.opened+1, 0
}

func (s *Of[T]) reset() {
	kept := min(len(s.blocks), keptBlocks)
	clear(s.current[:s.next])
	for _, full := range s.blocks[:min(max(s.opened-1, 0), kept)] {
		clear(full)
	}
	clear(s.blocks[kept:])
	*s = Of[T]{blocks: s.blocks[:kept]}
}
