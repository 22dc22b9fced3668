package engine

import "gradvet/internal/plan"

func (s *session) reach() plan.Reach {
	return plan.Reach{Entered: s.entered, Trained: s.trained, Backwards: s.reached}
}

func (s *session) scripts() []plan.Root { return s.withPrinted(plan.Scripts(s.index)) }

func (s *session) variants() (roots []plan.Root) {
	for _, first := range s.roots {
		roots = append(roots, plan.Variants(s.index, first, s.outcomes[first].run())...)
	}
	return roots
}

func (s *session) functions() []plan.Root { return plan.Functions(s.index, s.reach()) }

func (s *session) modules() []plan.Root { return plan.Modules(s.index, s.reach()) }

func (o *outcome) run() plan.Run {
	return plan.Run{Steps: o.steps, WantsConfig: o.wantsConfig, Selectors: o.selectors}
}
