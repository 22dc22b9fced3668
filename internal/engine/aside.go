package engine

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
)

// isBesideTraining reports whether a finding lies off the way that the project's own training scripts take.
func (s *session) isBesideTraining(r plan.Root, found analysis.Judged) bool {
	trains := func(where func(plan.Root) bool) bool {
		return slices.ContainsFunc(s.roots, func(other plan.Root) bool { return other.IsTrainingScript() && where(other) })
	}
	switch {
	case r.Kind == plan.Script && !r.IsJob():
		return found.Doubt > 0 && plan.IsVendored(s.index, r.File) && trains(func(other plan.Root) bool { return !plan.IsVendored(s.index, other.File) })
	case r.Kind != plan.Module || !s.hasTrainingScript():
		return false
	}
	// A library's users may pass anything. Here a script says what the module gets, so the made-up one may not stray far.
	return found.FarFetched || plan.IsBesideHooks(r.File, r.Function) ||
		!trains(func(other plan.Root) bool { return other.File == r.File }) && plan.IsOnlyRun(s.index, r.File)
}
