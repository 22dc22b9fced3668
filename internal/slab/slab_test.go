package slab_test

import (
	"slices"
	"testing"

	"gradvet/internal/slab"
)

func TestSlicesAreZeroedAndApart(t *testing.T) {
	var numbers slab.Of[int]
	var taken [][]int
	for i := range 1000 {
		part := numbers.Slice(i % 12)
		if len(part) != i%12 || slices.ContainsFunc(part, func(n int) bool { return n != 0 }) {
			t.Fatalf("slice %d is %v", i, part)
		}
		for at := range part {
			part[at] = i
		}
		taken = append(taken, part)
	}
	for _, part := range taken {
		_ = append(part, -1)
	}
	for i, part := range taken {
		if slices.ContainsFunc(part, func(n int) bool { return n != i }) {
			t.Fatalf("slice %d was overwritten: %v", i, part)
		}
	}
}
