package engine

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// A project with many models or methods picks one by a string, and a run explores only a few values of it.
// For code that is left over, the script is run again under the values that most likely lead there.

// seekSteps runs scripts so that they reach the training steps which none has.
func (s *session) seekSteps() {
	budget := precision.StepSearchBudget
	for _, file := range s.index.Files {
		backwards := plan.BackwardsIn(file)
		if source.IsTest(file.Path) || s.isLeftOut(file) || s.passedOver[file] && !s.read[file.Path] {
			continue
		}
		functions := plan.HooksIn(file)
		for function := range backwards {
			if function != nil {
				functions = append(functions, function)
			}
		}
		slices.SortFunc(functions, func(a, b *syntax.Function) int { return cmp.Compare(a.Start, b.Start) })
		for _, function := range functions {
			if budget <= 0 || s.entered[function] {
				continue
			}
			s.seek(file, function, &budget, false, func(o *outcome) bool { return o.entered[function] })
		}
	}
}

// seekFindings looks for a script that fails as a made-up caller does, so that the finding can say how to get there.
func (s *session) seekFindings() {
	budget, shown := precision.FindingSearchBudget, map[cause]bool{}
	for _, r := range s.roots {
		for _, found := range s.outcomes[r].findings {
			shown[causeOf(found)] = shown[causeOf(found)] || r.Kind == plan.Script
		}
	}
	s.sought = map[cause]bool{}
	var targets []plan.Root
	var causes []cause
	for _, r := range s.roots {
		for _, found := range s.outcomes[r].findings {
			if key := causeOf(found); !shown[key] && !s.sought[key] && found.AssumedCaller && !source.IsTest(r.File.Path) {
				s.sought[key], targets, causes = true, append(targets, r), append(causes, key)
			}
		}
	}
	for i, r := range targets {
		// Each gets a fair share, and what the earlier ones left.
		share := budget / (len(targets) - i) * 2
		budget -= share
		s.seek(r.File, r.Function, &share, true, func(o *outcome) bool {
			return slices.ContainsFunc(o.findings, func(found analysis.Judged) bool { return causeOf(found) == causes[i] })
		})
		budget += share
	}
}

// seek tries the likeliest routes to a function until one succeeds. To confirm a finding, unlikely ones are worth a try too.
func (s *session) seek(file *project.File, function *syntax.Function, budget *int, confirms bool, succeeded func(*outcome) bool) {
	scripts := s.scriptsNear(file)
	if len(scripts) == 0 || slices.ContainsFunc(scripts, func(r plan.Root) bool { return succeeded(s.outcomes[r]) }) {
		return
	}
	var routes []plan.Route
	target := plan.NewTarget(s.index, file, function)
	for _, r := range scripts {
		routes = append(routes, target.Routes(r, s.outcomes[r].run())...)
	}
	tries := 2
	if confirms {
		tries = precision.TriesPerTarget
	}
	for tries > 0 && *budget > 0 && len(routes) > 0 && s.ctx.Err() == nil {
		slices.SortStableFunc(routes, func(a, b plan.Route) int { return b.Score - a.Score })
		route := routes[0]
		if routes, route.Confirms = routes[1:], confirms; !confirms && !route.IsLikely() {
			return
		}
		if !slices.Contains(s.roots, route.Root) {
			if s.runAll([]plan.Root{route.Root}); s.ctx.Err() != nil {
				return
			}
			*budget, tries = *budget-s.outcomes[route.Root].steps, tries-1
			if s.tryWithoutSelections(route.Root); s.ctx.Err() != nil {
				return
			}
			// A second setting may be needed, such as the method and then its backbone.
			for _, further := range target.Routes(route.Root, s.outcomes[route.Root].run()) {
				if further.IsLikely() && route.IsLikely() {
					further.Score = min(further.Score, route.Score) - 1
					routes = append(routes, further)
				}
			}
		}
		if succeeded(s.outcomes[route.Root]) {
			return
		}
	}
}

// tryWithoutSelections shows whether a run's findings need the values that it was given. The script's first run tells that
// too, unless its budget went on changed settings.
func (s *session) tryWithoutSelections(r plan.Root) {
	plain := r
	plain.Selections = [2]plan.Selection{}
	wasCutShort := slices.ContainsFunc(s.roots, func(first plan.Root) bool {
		return first.Kind == plan.Script && first.File == r.File && first.Launch == r.Launch && !first.ShippedOnly && s.outcomes[first].cutShort != nil
	})
	if wasCutShort && len(s.outcomes[r].findings) > 0 && !slices.Contains(s.roots, plain) {
		s.runAll([]plan.Root{plain})
	}
}

// scriptsNear lists the first runs of the training scripts that are likeliest to use a file.
func (s *session) scriptsNear(file *project.File) []plan.Root {
	const most = 4
	var scripts []plan.Root
	for _, r := range s.roots {
		if r.IsTrainingScript() && !r.IsJob() && !slices.ContainsFunc(scripts, func(known plan.Root) bool {
			return known.File == r.File && (len(s.outcomes[known].trail.steps) > 0 || len(s.outcomes[r].trail.steps) == 0)
		}) {
			scripts = append(scripts, r)
		}
	}
	nearness := func(r plan.Root) (best int) {
		o := s.outcomes[r]
		for read := range o.reads.Paths {
			if best = max(best, 2*plan.SharedFolders(read, file.Path)); read == file.Path {
				best = 2*strings.Count(read, "/") + 1
				break
			}
		}
		return 2*best + min(len(o.trail.steps), 1)
	}
	nearest := map[plan.Root]int{}
	for _, r := range scripts {
		nearest[r] = nearness(r)
	}
	slices.SortStableFunc(scripts, func(a, b plan.Root) int { return nearest[b] - nearest[a] })
	// A script in another part of a large repository has settings of the same names, and never gets here.
	scripts = scripts[:min(len(scripts), most)]
	return slices.DeleteFunc(slices.Clone(scripts), func(r plan.Root) bool { return nearest[r]/4 < nearest[scripts[0]]/4-1 })
}
