package engine

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// carryOver keeps the outcomes that a new run would repeat, and moves their places to the edited text.
// Those that depend on edited code are kept as outdated.
func carryOver(outcomes map[plan.Root]*outcome, index *project.Index, moves project.Moves) map[plan.Root]*outcome {
	kept := make(map[plan.Root]*outcome, len(outcomes))
	for r, o := range outcomes {
		reads, moved, holds := o.reads.In(index, moves)
		if !holds {
			continue
		}
		if len(moved) > 0 {
			m := &mover{moves: moves}
			after := m.outcome(o)
			if m.failed || slices.ContainsFunc(moved, func(move *project.Move) bool { return o.readsChangeOf(move, r) }) {
				m.outdate(o, after, r, moved)
			}
			r.File, r.Function = index.File(r.File.Path), m.function(r.Function)
			after.reads, o = reads, after
		}
		if !o.outdated && !o.reads.AnswersHold(index) {
			stale := *o
			stale.outdated, o = true, &stale
		}
		kept[r] = o
	}
	return kept
}

// consults reports whether any kept outcome depends on the body of a function.
func (e *Engine) consults(function *syntax.Function) bool {
	for _, o := range e.outcomes {
		if o.consulted[function] {
			return true
		}
	}
	return false
}

// readsChangeOf reports whether the run, or a rule that judged it, looked into a function that was edited.
func (o *outcome) readsChangeOf(move *project.Move, r plan.Root) bool {
	return o.failure != nil || move.IsRough || slices.ContainsFunc(slices.Concat(move.Changed, move.Idle), func(function *syntax.Function) bool {
		return o.consulted[function] || function == r.Function || o.searched[move.From.Path]
	})
}

// mover copies an outcome with its places moved. Earlier results may still refer to the original.
type mover struct {
	moves project.Moves
	// failed says that a place has no counterpart.
	failed bool
}

func (m *mover) outcome(o *outcome) *outcome {
	moved := *o
	moved.moved = true
	moved.findings = each(o.findings, m.finding)
	moved.entered, moved.consulted, moved.trained = rekeyed(m, o.entered, same), rekeyed(m, o.consulted, same), rekeyed(m, o.trained, same)
	moved.trainedWithAutocast = rekeyed(m, o.trainedWithAutocast, same)
	moved.reached = rekeyed(m, o.reached, same)
	moved.trail = trail{
		steps: rekeyed(m, o.trail.steps, func(visit *stepVisit) *stepVisit {
			return &stepVisit{m.obstacle(visit.obstacle), m.obstacle(visit.withheld)}
		}),
		loops: rekeyed(m, o.trail.loops, func(loop libraryLoop) libraryLoop {
			return libraryLoop{m.span(loop.at), m.obstacle(loop.unknown), loop.isDoubtful}
		}),
		unfollowed: rekeyed(m, o.trail.unfollowed, m.obstacle),
		stop:       m.obstacle(o.trail.stop),
		stack:      each(o.trail.stack, m.function),
		hooks:      each(o.trail.hooks, m.function),
	}
	return &moved
}

// finding leaves the proposed fixes as they were: their edits depend on comments, so a trial proposes them anew.
func (m *mover) finding(found analysis.Judged) analysis.Judged {
	found.At, found.Cause = m.span(found.At), m.span(found.Cause)
	found.Formerly = each(found.Formerly, m.span)
	found.Evidence.Stack = each(found.Evidence.Stack, m.span)
	found.Trace = each(found.Trace, func(step finding.Step) finding.Step { return finding.Step{At: m.span(step.At), Message: step.Message} })
	return found
}

func (m *mover) obstacle(o *Obstacle) *Obstacle {
	if o == nil {
		return nil
	}
	moved := *o
	moved.At = m.span(o.At)
	return &moved
}

func (m *mover) span(at source.Span) source.Span {
	moved, ok := m.moves.Span(at)
	if !ok {
		m.failed = true
		return at
	}
	return moved
}

func (m *mover) function(function *syntax.Function) *syntax.Function {
	return m.moves.Node(function).(*syntax.Function)
}

func same[T any](value T) T { return value }

func each[T any](items []T, move func(T) T) (moved []T) {
	for _, item := range items {
		moved = append(moved, move(item))
	}
	return moved
}

func rekeyed[K interface {
	comparable
	syntax.Node
}, V any](m *mover, byNode map[K]V, move func(V) V) map[K]V {
	moved := make(map[K]V, len(byNode))
	for node, value := range byNode {
		moved[m.moves.Node(node).(K)] = move(value)
	}
	return moved
}
