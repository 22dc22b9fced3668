package analysis

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
)

// Touch is one event in the life of a gradient, with the guard that it has for that leaf. One of the pointers is set.
type Touch struct {
	event.Moment
	Backward *event.Backward
	Step     *event.Step
	Use      *event.GradientUse
	// Reader is an operation that uses the leaf in the backward's graph.
	Reader *event.Operation
}

// Is reports whether the touch is one action.
func (t Touch) Is(action event.GradientAction) bool { return t.Use != nil && t.Use.Action == action }

// History is what happens to the gradients of some leaves, all alike, in order.
type History struct {
	Leaves  []*event.Leaf
	Touches []Touch
}

// history is a node of a trie, so that leaves with one past share it.
type history struct {
	before *history
	touch  Touch
	length int
}

// Histories groups the leaves that a backward reaches or an optimizer steps by what happens to their gradients.
func (p *Pass) Histories() []History {
	if !event.Any(p.Log, func(*event.Step) bool { return true }) {
		return nil
	}
	const maxTouches = 256
	type turn struct {
		from  *history
		guard guard.Guard
	}
	var order []*event.Leaf
	latest, turns := map[*event.Leaf]*history{}, map[turn]*history{}
	extend := func(touch Touch, leaves []event.Gradient, path guard.Guard) {
		clear(turns)
		for _, leaf := range leaves {
			key := turn{latest[leaf.Leaf], p.Guards.And(path, leaf.Guard)}
			if key.from == nil {
				order = append(order, leaf.Leaf)
			} else if key.from.length >= maxTouches {
				continue
			}
			if turns[key] == nil {
				touch.Guard, touch.Reader = key.guard, leaf.Reader
				if turns[key] = (&history{key.from, touch, 1}); key.from != nil {
					turns[key].length += key.from.length
				}
			}
			latest[leaf.Leaf] = turns[key]
		}
	}
	for _, logged := range p.Log.All() {
		switch e := logged.(type) {
		case *event.Backward:
			if !e.IsGrad {
				extend(Touch{Moment: e.Moment, Backward: e}, e.Gradients, guard.True)
			}
		case *event.Step:
			extend(Touch{Moment: e.Moment, Step: e}, e.Parameters, e.Guard)
		case *event.GradientUse:
			extend(Touch{Moment: e.Moment, Use: e}, e.Leaves, guard.True)
		}
	}
	var histories []History
	index := map[*history]int{}
	for _, leaf := range order {
		end := latest[leaf]
		if _, known := index[end]; !known {
			index[end] = len(histories)
			histories = append(histories, History{Touches: end.touches()})
		}
		histories[index[end]].Leaves = append(histories[index[end]].Leaves, leaf)
	}
	return histories
}

func (h *history) touches() []Touch {
	touches := make([]Touch, h.length)
	for ; h != nil; h = h.before {
		touches[h.length-1] = h.touch
	}
	return touches
}

// NextStep returns the first step of an optimizer after the clock's reading, or nil.
func (p *Pass) NextStep(clock int) *event.Step {
	for step := range event.Of[event.Step](p.Log) {
		if step.Clock > clock {
			return step
		}
	}
	return nil
}
