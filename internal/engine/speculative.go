package engine

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// isUnlikelyTrained reports whether the project speaks against the made-up training of a module root.
// Its findings are then speculative: such a module is most often dead, or serves only to sample or export.
func (s *session) isUnlikelyTrained(r plan.Root, steps []Step) bool {
	if r.Kind != plan.Module {
		return false
	}
	var ranIt bool
	for _, other := range s.roots {
		if o := s.outcomes[other]; s.isEntry(other) {
			if o.trained[r.Function] {
				return false
			}
			ranIt = ranIt || o.entered[r.Function] && !o.trainedWithAutocast[r.Function] && o.trail.followsAllSteps()
		}
	}
	knowsAllTraining := len(steps) > 0 && !slices.ContainsFunc(steps, func(step Step) bool { return step.State != Followed })
	return knowsAllTraining || ranIt || s.outcomes[r].forwardOnly || s.trainsItselfOtherwise(r)
}

// trainsItselfOtherwise reports whether a module's class has a backward of its own, which does not lead through the root's method.
func (s *session) trainsItselfOtherwise(r plan.Root) bool {
	for function, calls := range plan.BackwardsIn(r.File) {
		if function == nil || function.Class != r.Function.Class {
			continue
		}
		for _, other := range s.roots {
			if o := s.outcomes[other]; other.Kind != plan.Module && o.reached[calls[0]] && !o.trained[r.Function] {
				return true
			}
		}
	}
	return false
}

// isUnlikelyCalled reports whether a made-up caller stands in for one that a test supplies, or calls dead code.
// In a project without a training script, the callers are its users.
func (s *session) isUnlikelyCalled(r plan.Root) bool {
	if r.Kind != plan.Module && r.Kind != plan.Function {
		return false
	}
	if source.IsTest(r.File.Path) {
		return true
	}
	if r.Function.Class == nil && len(r.Function.Params) == 0 {
		return false // a program of its own, for which nothing is made up
	}
	if !s.hasTrainingScript() || !plan.IsUnused(s.index, r.File, r.Function) {
		return false
	}
	if r.Kind == plan.Module {
		// A folder of networks is mostly dead, unless the one that is trained is loaded from it by an unknown name.
		return !s.trainsUnknownNetwork() || !plan.MayBeLoaded(s.index, r.File)
	}
	return !plan.MayBeLoaded(s.index, r.File) && !plan.IsExported(s.index, r.File)
}

// trainsUnknownNetwork reports whether scripts reach a training step, and none trains a function of the project.
func (s *session) trainsUnknownNetwork() bool {
	reaches := slices.ContainsFunc(s.roots, func(r plan.Root) bool { return r.Kind == plan.Script && len(s.outcomes[r].trail.steps) > 0 })
	trained := s.reach().TrainedByScripts
	delete(trained, nil) // the top level of a script
	return reaches && len(trained) == 0
}

// isScratch reports whether a script is only an author's trial of a module: nothing launches it, it takes no arguments, and it trains nothing.
func (s *session) isScratch(r plan.Root) bool {
	o := s.outcomes[r]
	return r.Kind == plan.Script && r.Launch == nil && r.Console == "" && !o.readsCommandLine && len(o.reached) == 0 && plan.IsModuleWithMain(s.index, r.File)
}

func (s *session) hasTrainingScript() bool {
	return slices.ContainsFunc(s.roots, plan.Root.IsTrainingScript)
}

// needsUnlikelyLaunch reports whether a finding needs a distributed launch, and the project speaks against that launch.
func (s *session) needsUnlikelyLaunch(r plan.Root, found analysis.Judged) bool {
	switch {
	case r.Launched && found.Predicts == "":
		// A notebook stands in for the script here. Its own mistakes in distributed training are nobody's.
		return true
	case found.NeedsLoneProcess && found.AssumedCaller:
		return true
	case found.NeedsLoneProcess:
		return !slices.ContainsFunc(s.index.AllLaunches(r.File.Path), func(launch *settings.Launch) bool { return launch.Launcher != "" })
	case found.NeedsLauncher && found.AssumedCaller:
		return s.hasTrainingScript() && !plan.MayMakeGroup(s.index)
	}
	return false
}
