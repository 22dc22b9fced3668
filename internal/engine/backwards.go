package engine

import (
	"slices"

	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// backwards tells of every backward call, tests included, whether any run reached it with a known graph.
func (s *session) backwards() (backwards []Backward) {
	for _, file := range s.index.Files {
		if !s.concerns(file) || !s.users.Has(file) {
			continue
		}
		start := len(backwards)
		for function, calls := range plan.BackwardsIn(file) {
			for _, call := range calls {
				backwards = append(backwards, Backward{At: call.In(file.File), Obstacle: s.whyUnreached(file, function, call)})
			}
		}
		slices.SortFunc(backwards[start:], func(a, b Backward) int { return a.At.Start - b.At.Start })
	}
	return backwards
}

func (s *session) whyUnreached(file *project.File, function *syntax.Function, call *syntax.Call) string {
	switch known, reached := s.reached[call]; {
	case known:
		return ""
	case reached:
		return "reached, but the loss comes from code that could not be followed"
	}
	for _, r := range s.roots {
		if o := s.outcomes[r]; o.cutShort != nil && (o.entered[function] || function == nil && r.File == file) {
			return "not reached: " + o.cutShort.Error()
		}
	}
	if function != nil && !s.entered[function] {
		return "not reached: no call of `" + function.Name + "` could be followed"
	}
	return "not reached: no explored setting leads here, or what it is called on is not a known tensor"
}
