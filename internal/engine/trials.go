package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
)

// trials is what the trials of one analysis share. It has no mutable state in common with the engine that made it.
type trials struct {
	engine *Engine
	roots  []plan.Root
	before map[plan.Root]*outcome

	// joints holds a *joint for each root, and runs a *sharedRun for each runKey.
	joints, runs sync.Map
}

// withTrial holds a finding's fixes back until they are asked for.
func (s *session) withTrial(judged analysis.Judged, r plan.Root) analysis.Judged {
	if len(judged.Fixes) == 0 {
		return judged
	}
	if s.trials == nil {
		s.trials = &trials{engine: &Engine{index: s.index, options: s.options}, roots: s.roots, before: maps.Clone(s.outcomes)}
		s.trials.engine.options.Analyzers = slices.Concat(s.options.Analyzers, s.options.Unselected)
	}
	judged.Fixes, judged.Trial = nil, &trial{trials: s.trials, found: judged.Finding, root: r}
	return judged
}

// joint is a project with the best fix of each of a root's findings. One run of it spares each trial the mending of all the others.
type joint struct {
	once  sync.Once
	fixes []finding.Fix
	// fixed is nil if there are no two fixes, or if they overlap.
	fixed *Engine
}

func (t *trials) joint(r plan.Root) *joint {
	entry, _ := t.joints.LoadOrStore(r, &joint{})
	j := entry.(*joint)
	j.once.Do(func() {
		var all finding.Fix
		for _, judged := range t.before[r].findings {
			if len(judged.Fixes) > 0 && !j.has(judged.Fixes[0]) {
				j.fixes, all.Edits = append(j.fixes, judged.Fixes[0]), append(all.Edits, judged.Fixes[0].Edits...)
			}
		}
		if len(j.fixes) > 1 {
			j.fixed = t.engine.withFix(all)
		}
	})
	return j
}

func (j *joint) has(fix finding.Fix) bool {
	return slices.ContainsFunc(j.fixes, func(other finding.Fix) bool { return slices.Equal(fix.Edits, other.Edits) })
}

type runKey struct {
	engine *Engine
	root   plan.Root
}

type sharedRun struct {
	sync.Mutex
	outcome *outcome
}

// run runs a root of the user's code in an edited project, once for all trials. It returns nil if the root is not there.
func (t *trials) run(ctx context.Context, e *Engine, r plan.Root) *outcome {
	counterpart, ok := e.counterpart(r)
	if !ok {
		return nil
	}
	entry, _ := t.runs.LoadOrStore(runKey{e, r}, &sharedRun{})
	shared := entry.(*sharedRun)
	shared.Lock()
	defer shared.Unlock()
	if shared.outcome == nil || shared.outcome.cancelled {
		shared.outcome = e.run(ctx, counterpart, nil)
	}
	return shared.outcome
}
