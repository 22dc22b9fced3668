package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// trail is how far one run got, for the coverage.
type trail struct {
	// steps is keyed by the calls on the way to a backward, and by the functions of hooks.
	steps map[syntax.Node]*stepVisit
	// loops holds the calls that leave training to a library.
	loops map[syntax.Node]libraryLoop
	// unfollowed holds the calls of something unknown.
	unfollowed map[syntax.Node]*Obstacle
	// stop is where the run was cut short, or the program seemed to end; stack lists the functions that were running.
	stop  *Obstacle
	stack []*syntax.Function
	// hooks holds the methods that a framework called, or that an unknown base class may call.
	hooks []*syntax.Function
}

// stepVisit is what all of a step's executions in one run showed.
type stepVisit struct{ obstacle, withheld *Obstacle }

// followsAllSteps reports whether the run trained, and saw all that it trained.
func (t *trail) followsAllSteps() bool {
	for _, visit := range t.steps {
		if visit.state() != Followed {
			return false
		}
	}
	return len(t.steps) > 0
}

// lacksModule reports whether some step's loss comes from a module of the project that was not found.
func (t *trail) lacksModule() bool {
	for _, visit := range t.steps {
		if visit.obstacle != nil && visit.obstacle.Reason == precision.Unimported {
			return true
		}
	}
	return false
}

func (v *stepVisit) state() State {
	if v.obstacle == nil {
		return Followed
	}
	return Partial
}

func newTrail(m machine, r plan.Root, cutShort error) trail {
	t := trail{steps: map[syntax.Node]*stepVisit{}, loops: map[syntax.Node]libraryLoop{}, unfollowed: map[syntax.Node]*Obstacle{}}
	for backward := range event.Of[event.Backward](&m.world.Log) {
		if backward.ByFramework && !backward.Assumed {
			t.hooks = slices.DeleteFunc(slices.Collect(maps.Keys(m.in.CalledByLibrary)), func(f *syntax.Function) bool { return !plan.IsHook(f) })
			break
		}
	}
	if r.Kind != plan.Script {
		return t
	}
	t.noteLoops(&m.world.Log)
	for node, call := range m.in.Unfollowed {
		t.unfollowed[node] = obstacleOf(call.Loss, call.At.Span())
	}
	at, reason := m.in.StoppedAt, precision.Stopped
	if cutShort != nil {
		at, reason = m.in.Here(), precision.BudgetSpent
	}
	if at != nil {
		t.stop = &Obstacle{At: at.Span(), Reason: reason}
	}
	for ; at != nil; at = at.Caller {
		t.stack = append(t.stack, at.Function)
	}
	return t
}

// unseenPatch finds a forward of the project that runs inside a library's network, of which the run knows only a summary.
func unseenPatch(in *eval.Interp) *Obstacle {
	for _, patch := range in.Patches {
		if patch.Name == "forward" && patch.At != nil && !in.Entered[patch.Function] {
			return &Obstacle{patch.At.Span(), precision.Patched, patch.Function.Name}
		}
	}
	return nil
}

// noteSteps records the backwards of a run. The limit, if there is one, stood in the way of them all.
func (t *trail) noteSteps(log *event.Log, guards *guard.Table, limit *Obstacle) {
	for backward := range event.Of[event.Backward](log) {
		if backward.Assumed {
			continue
		}
		for node, at := range t.stepsOf(backward) {
			if t.steps[node] == nil {
				t.steps[node] = &stepVisit{obstacle: limit}
			}
			if v := t.steps[node]; v.obstacle == limit {
				v.obstacle = cmp.Or(obstacleIn(backward, guards, at), limit)
			}
		}
	}
}

// stepsOf yields the steps of which a backward is an execution, each with a place to blame.
func (t *trail) stepsOf(backward *event.Backward) iter.Seq2[syntax.Node, source.Span] {
	return func(yield func(syntax.Node, source.Span) bool) {
		if at := backward.Site; t.isLeftToLibrary(backward) {
			yield(at.Node, at.Span())
			return
		}
		for at := backward.Site; at != nil; at = at.Caller {
			if call, ok := at.Node.(*syntax.Call); ok && plan.IsBackward(call) && !yield(call, at.Span()) {
				return
			}
		}
		for _, hook := range t.hooksOf(backward) {
			if !yield(hook, cmp.Or(backward.Loss.Made, backward.Site).Span()) {
				return
			}
		}
	}
}

// hooksOf lists the hooks that may have returned a backward's loss.
func (t *trail) hooksOf(backward *event.Backward) (hooks []*syntax.Function) {
	if !backward.ByFramework {
		return nil
	}
	for at := backward.Loss.Made; at != nil; at = at.Caller {
		if at.Function != nil && plan.IsHook(at.Function) {
			hooks = append(hooks, at.Function)
		}
	}
	if hooks == nil {
		return t.hooks
	}
	return hooks
}

func obstacleIn(backward *event.Backward, guards *guard.Table, at source.Span) *Obstacle {
	switch {
	case backward.Lost != nil:
		return obstacleOf(backward.Lost, at)
	case !hasKnownGraph(backward, guards):
		return &Obstacle{At: at, Reason: precision.NoGraph}
	}
	return nil
}

func hasKnownGraph(backward *event.Backward, guards *guard.Table) bool {
	// autograd.grad may stop above every leaf.
	return backward.IsGrad && backward.Complete && guards.Possible(guards.Proven(backward.Requires)) ||
		slices.ContainsFunc(backward.Gradients, func(gradient event.Gradient) bool { return guards.Possible(guards.Proven(gradient.Guard)) })
}

// noteWithheld marks the steps at which a failure would be raised that no finding reports.
func (t *trail) noteWithheld(withheld []analysis.Withheld, findings []analysis.Judged) {
	for _, claim := range withheld {
		if slices.ContainsFunc(findings, func(found analysis.Judged) bool { return slices.Equal(found.Evidence.Stack, claim.Stack) }) {
			continue
		}
		raisedAt := claim.Stack[len(claim.Stack)-1]
		for node, visit := range t.steps {
			_, isHook := node.(*syntax.Function)
			extent := node.Extent()
			if isHook || slices.ContainsFunc(claim.Stack, func(at source.Span) bool { return at.Start == int(extent.Start) && at.End == int(extent.End) }) {
				visit.withheld = cmp.Or(visit.withheld, &Obstacle{At: cmp.Or(claim.Test, raisedAt), Reason: precision.Withheld})
			}
		}
	}
}

// mayBeCalledByBase reports whether the class of a hook root has a base that is not known.
func (m machine) mayBeCalledByBase(r plan.Root) bool {
	class, ok := m.in.ProjectModule(r.File.Path).Globals.Stored(r.Function.Class.Target.ID).(*py.Class)
	return ok && class.Loss != nil && class.Loss.Reason == precision.Unmodelled
}

// trains reports whether a backward of the run reached a parameter.
func trains(log *event.Log) bool {
	for backward := range event.Of[event.Backward](log) {
		if len(backward.Gradients) > 0 {
			return true
		}
	}
	return false
}
