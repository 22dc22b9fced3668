package engine

import (
	"maps"

	"gradvet/internal/plan"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

func (s *session) reach() plan.Reach {
	reach := plan.Reach{Entered: s.entered, Trained: s.trained, TrainedByScripts: map[*syntax.Function]bool{}, Backwards: s.reached, Among: s.users}
	for _, r := range s.roots {
		if r.Kind == plan.Script && !source.IsTest(r.File.Path) {
			maps.Copy(reach.TrainedByScripts, s.outcomes[r].trained)
		}
	}
	return reach
}

func (s *session) scripts() []plan.Root {
	scripts := plan.Scripts(s.index)
	for _, r := range scripts {
		s.passedOver[r.File] = !s.users.Has(r.File)
	}
	return append(s.jobs(), s.withPrinted(scripts)...)
}

func (s *session) variants() (roots []plan.Root) {
	for _, first := range s.roots {
		roots = append(roots, plan.Variants(s.index, first, s.outcomes[first].run())...)
	}
	return roots
}

func (s *session) functions() []plan.Root { return plan.Functions(s.index, s.reach()) }

func (s *session) modules() []plan.Root { return plan.Modules(s.index, s.reach()) }

func (o *outcome) run() plan.Run {
	return plan.Run{
		Steps: o.steps, CutShort: o.cutShort != nil, WantsConfig: o.wantsConfig, Entered: o.entered, Selectors: o.selectors,
		LacksModule: o.trail.lacksModule(), TrainsOnlyIfChanged: len(o.reached) > 0 && !o.shipsBackward,
	}
}
