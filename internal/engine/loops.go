package engine

import (
	"gradvet/internal/event"
	"gradvet/internal/plan"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// libraryLoop is a call that leaves training to a library, where the project has neither a backward nor a hook to stand for the step.
type libraryLoop struct {
	at source.Span
	// unknown names the library if it has no model.
	unknown *Obstacle
	// isDoubtful says that the library was not seen to get a network, and may fit something else.
	isDoubtful bool
}

// isLeftToLibrary reports whether a framework made a backward with no hook or backward call of the project's.
func (t *trail) isLeftToLibrary(backward *event.Backward) bool {
	for at := backward.Site; at != nil; at = at.Caller {
		if call, ok := at.Node.(*syntax.Call); ok && plan.IsBackward(call) {
			return false
		}
	}
	return backward.ByFramework && !backward.Assumed && backward.Site != nil && len(t.hooksOf(backward)) == 0
}

func (t *trail) noteLoops(log *event.Log) {
	trains := false
	for backward := range event.Of[event.Backward](log) {
		if trains = true; t.isLeftToLibrary(backward) {
			t.loops[backward.Site.Node] = libraryLoop{at: backward.Site.Span()}
		}
	}
	if trains {
		return // an unknown `fit` or `train` then does something else
	}
	for call := range event.Of[event.UnknownLoop](log) {
		at := call.Site.Span()
		t.loops[call.Site.Node] = libraryLoop{at, obstacleOf(call.Loss, at), !call.HasProjectCode}
	}
}

// libraryLoops gives a step for each such call in a script's run. Doubtful ones count only where there is nothing else.
func (s *session) libraryLoops(best map[syntax.Node]Step, hasOthers bool) []Step {
	var steps, doubtful []Step
	seen := map[syntax.Node]bool{}
	for _, r := range s.roots {
		for node, loop := range s.outcomes[r].trail.loops {
			step := best[node]
			if !s.isEntry(r) || seen[node] || step.State != Missed && loop.unknown != nil {
				continue
			}
			if step.At, seen[node] = loop.at, true; loop.unknown != nil {
				step.Entry, step.Obstacle = r.File.File, loop.unknown
			}
			if loop.isDoubtful {
				doubtful = append(doubtful, step)
			} else {
				steps = append(steps, step)
			}
		}
	}
	if !hasOthers && len(steps) == 0 {
		return doubtful
	}
	return steps
}
