package slab_test

import (
	"slices"
	"testing"

	"gradvet/internal/slab"
)

func TestSlicesAreZeroedAndApart(t *testing.T) {
	numbers := slab.In[int](slab.NewArena())
	var taken [][]int
	for i := range 1000 {
		part := numbers.Slice(i % 40)
		if len(part) != i%40 || slices.ContainsFunc(part, func(n int) bool { return n != 0 }) {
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

func TestAReleasedArenaGivesZeroesAgain(t *testing.T) {
	for round := range 4 {
		arena := slab.NewArena()
		numbers := slab.In[int](arena)
		// Each round ends at another place in a block, and the first goes beyond the blocks that are kept.
		for i := range 1_000_003 >> round {
			number := numbers.New()
			if *number != 0 {
				t.Fatalf("value %d of round %d is %d", i, round, *number)
			}
			*number = 1
		}
		arena.Release()
	}
}

func TestAppendLeavesItsNeighboursAlone(t *testing.T) {
	numbers := slab.In[int](slab.NewArena())
	var rising, falling, want []int
	for i := range 100 {
		rising, falling, want = numbers.Append(rising, i), numbers.Append(falling, -i), append(want, i)
	}
	if !slices.Equal(rising, want) || falling[99] != -99 {
		t.Errorf("got %v and %v", rising, falling)
	}
}
