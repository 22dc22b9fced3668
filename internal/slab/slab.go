// Package slab allocates small objects many at a time, which costs a fraction of allocating each.
// One live object keeps its whole block alive, so a slab suits objects that die together, as those of one run do.
package slab

// Of hands out zeroed values. Its zero value is ready for use. It is not safe for concurrent use.
type Of[T any] struct {
	unused []T
	// blockLength grows, so that a short run wastes little.
	blockLength int
}

const firstBlock, longestBlock = 8, 128

// New returns a pointer to a new value.
func (s *Of[T]) New() *T { return &s.Slice(1)[0] }

// Slice returns a slice without spare capacity.
func (s *Of[T]) Slice(length int) []T {
	if length > len(s.unused) {
		if length > firstBlock {
			return make([]T, length)
		}
		s.blockLength = min(max(2*s.blockLength, firstBlock), longestBlock)
		s.unused = make([]T, s.blockLength)
	}
	taken := s.unused[:length:length]
	s.unused = s.unused[length:]
	return taken
}
