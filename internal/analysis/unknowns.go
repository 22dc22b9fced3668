package analysis

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// Passing are the kinds of atom whose value changes within one run of one process.
const Passing = guard.Opaque | guard.Schedule

// IsWhole reports whether the run is a program from its start to its end.
func (p *Pass) IsWhole() bool { return p.IsScript && !p.CutShort }

// MayCall reports whether code that the run did not follow may call a method between two moments:
// something unknown, or the unseen caller of a function that is run twice.
// If objects are given, only the code that can reach one of them counts.
func (p *Pass) MayCall(method string, from, to event.Moment, on ...any) bool {
	if p.IsMadeUp(site.Crossing(from.Pass, to.Pass)) {
		return true
	}
	return p.UnknownCaller(method, from.Clock, to.Clock, on...) != nil
}

// WhereMayCall returns the paths on which MayCall holds.
func (p *Pass) WhereMayCall(method string, from, to event.Moment, on any) guard.Guard {
	if !p.MayCall(method, from, to, on) {
		return guard.False
	}
	paths := guard.Of(p.Assumes != "")
	for _, call := range p.unfollowed {
		if isCallOf(call, method, from.Clock, to.Clock) && call.Reach.Has(on) {
			paths = p.Guards.Or(paths, call.Guard)
		}
	}
	return paths
}

func isCallOf(call *event.Unfollowed, method string, from, to int) bool {
	return (call.Method == "" || call.Method == method) && (call.Lasting || call.Clock > from) && call.Clock < to
}

// UnknownCaller returns a call of unknown code between two readings of the clock that may call a method of one of the objects, or nil.
func (p *Pass) UnknownCaller(method string, from, to int, on ...any) *event.Unfollowed {
	if p.unfollowed == nil {
		p.unfollowed = slices.AppendSeq([]*event.Unfollowed{}, event.Of[event.Unfollowed](p.Log))
	}
	for _, call := range p.unfollowed {
		if isCallOf(call, method, from, to) && (len(on) == 0 || call.Reach.Has(on...)) {
			return call
		}
	}
	return nil
}

// Objects lists the leaves of a history, and others, for MayCall.
func (h History) Objects(others ...any) []any {
	for _, leaf := range h.Leaves {
		others = append(others, leaf)
	}
	return others
}

// LibraryCheckpoint returns a checkpoint between two readings of the clock that drops the graph inside a library's network, or nil.
// The network is one summary, but its layers after the checkpoint may still train.
func (p *Pass) LibraryCheckpoint(from, to int) *event.Checkpoint {
	for starved := range event.Of[event.CheckpointWithoutGrad](p.Log) {
		if c := starved.Checkpoint; c.Enabled != nil && from < c.Clock && c.Clock < to {
			return c
		}
	}
	return nil
}

// WithholdsSplit notes, and reports, that a reuse rests on two results of an unknown callee having one graph,
// where that callee is not known to be one module.
func (p *Pass) WithholdsSplit(reuse *event.Reuse) bool {
	call := reuse.Splitter()
	if call == nil || !call.MayBeMethod && !call.Guessed || p.Crashed {
		return false
	}
	p.Withhold(reuse.Second.Site, call.Site.Span())
	return true
}

// Regardless returns the part of scope on which g holds whatever the unknown tests within that scope give.
func (p *Pass) Regardless(g, scope guard.Guard) guard.Guard {
	return p.Guards.Throughout(g, scope, guard.Opaque)
}

// HidesLeaves reports whether a backward ran a node, younger than the clock's reading, behind which any leaf may lie.
func HidesLeaves(graph event.Graph, since int) bool {
	return ranAny(graph, func(node event.Edge) bool { return node.Op().Clock > since && node.HidesLeaves() })
}
