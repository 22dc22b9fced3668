package engine

import (
	"context"
	"maps"
	"sync"

	"gradvet/internal/plan"
	"gradvet/internal/python/syntax"
)

// Inspector answers questions about one result, by running a root again with an eye on what is asked.
// An analysis pays nothing for them. It is safe for concurrent use, also while its engine goes on to later states.
type Inspector interface {
	// Describe tells what is known of the tensor named at a byte offset of a file's Text.
	Describe(ctx context.Context, path string, offset int) (TensorFacts, error)
	// Assigned describes the tensors that a file's assignments store. Its runs are those that Describe most likely needs.
	Assigned(ctx context.Context, path string) ([]TensorFacts, error)
}

// inspector has no mutable state in common with the engine that made it.
type inspector struct {
	engine   *Engine
	roots    []plan.Root
	outcomes map[plan.Root]*outcome
	// answers holds an *answer for each question.
	answers sync.Map
}

func (s *session) newInspector() *inspector {
	i := &inspector{engine: &Engine{index: s.index, options: s.options}, roots: s.roots, outcomes: maps.Clone(s.outcomes)}
	i.engine.options.Analyzers = nil
	return i
}

type answer[T any] struct {
	// turn is held by the caller that works the answer out.
	turn  chan struct{}
	known bool
	value T
}

// ask works an answer out once. One that fails, or is cancelled, is not kept.
func ask[T any](ctx context.Context, i *inspector, question any, work func() (T, error)) (value T, err error) {
	entry, _ := i.answers.LoadOrStore(question, &answer[T]{turn: make(chan struct{}, 1)})
	a := entry.(*answer[T])
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !a.known {
		a.value, err = work()
		a.known = err == nil
	}
	return a.value, err
}

// observe runs a root again, and then has its machine read.
func (i *inspector) observe(ctx context.Context, r plan.Root, prepare func(machine), read func(machine, *outcome)) error {
	var used machine
	o := i.engine.run(ctx, r, func(m machine) {
		used = m
		prepare(m)
	})
	if o.cancelled {
		return ctx.Err()
	}
	if o.failure == nil {
		// Running out here leaves the rest unknown.
		_ = used.in.Run(func() {
			used.in.Guards.Renew()
			read(used, o)
		})
	}
	return o.failure
}

// passes reports whether a root ran a function of a file, or for nil the file's top level as a script.
func (i *inspector) passes(r plan.Root, path string, function *syntax.Function) bool {
	if function == nil {
		return r.File.Path == path
	}
	return i.outcomes[r].entered[function]
}
