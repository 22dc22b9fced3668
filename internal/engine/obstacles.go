package engine

import (
	"maps"
	"slices"
	"strings"

	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// obstacleSearch finds out why no script reached a step, by going up its callers to the first that a script did run.
type obstacleSearch struct {
	*session
	// ran maps each function that a script entered, and each script's file, to the first such run.
	ran        map[any]*trail
	unfollowed map[syntax.Node]*Obstacle
}

func (s *session) newObstacleSearch() *obstacleSearch {
	search := &obstacleSearch{s, map[any]*trail{}, map[syntax.Node]*Obstacle{}}
	for _, r := range slices.Backward(s.roots) {
		o := s.outcomes[r]
		if !s.isEntry(r) {
			continue
		}
		search.ran[r.File] = &o.trail
		for function := range o.entered {
			search.ran[function] = &o.trail
		}
		maps.Copy(search.unfollowed, o.trail.unfollowed)
	}
	return search
}

func (s *obstacleSearch) find(file *project.File, step stepPlace) *Obstacle {
	const mostCallers = 40
	call, _ := step.node.(*syntax.Call)
	pending, seen := []plan.CallSite{{File: file, Function: step.function, Call: call}}, map[string]bool{}
	for i := 0; i < len(pending) && i < mostCallers; i++ {
		site := pending[i]
		if run := s.runOf(site); run != nil && site.Call != nil {
			return s.within(run, site, i == 0)
		}
		if site.Function == nil {
			continue
		}
		name := site.Function.Name
		if site.Function.Class != nil && (strings.HasPrefix(name, "__") || name == "forward" || plan.IsHook(site.Function)) {
			name = site.Function.Class.Target.ID
		}
		if !seen[name] {
			seen[name] = true
			pending = append(pending, s.nearestCalls(name, site.File)...)
		}
	}
	if step.function == nil {
		return nil
	}
	name := step.function.Name
	if step.function.Class != nil {
		name = step.function.Class.Target.ID + "." + name
	}
	return &Obstacle{At: step.at, Reason: precision.Uncalled, Subject: name}
}

func (s *obstacleSearch) runOf(site plan.CallSite) *trail {
	if site.Function == nil {
		return s.ran[site.File]
	}
	return s.ran[site.Function]
}

// nearestCalls lists a few calls of a name: those nearest to a file, and among them first those that were not followed.
func (s *obstacleSearch) nearestCalls(name string, to *project.File) []plan.CallSite {
	const most = 4
	rank := func(site plan.CallSite) int {
		nearness := 4 * plan.SharedFolders(site.File.Path, to.Path)
		if _, lost := s.unfollowed[site.Call]; lost {
			nearness += 2
		}
		if site.File == to {
			nearness += 3
		}
		return -nearness
	}
	calls := slices.SortedStableFunc(slices.Values(plan.CallsOf(s.index, name)), func(a, b plan.CallSite) int { return rank(a) - rank(b) })
	return calls[:min(len(calls), most)]
}

// within says why a call, in code that a script ran, did not lead to the step.
func (s *obstacleSearch) within(run *trail, site plan.CallSite, isStep bool) *Obstacle {
	at := site.Call.In(site.File.File)
	if obstacle := s.unfollowed[site.Call]; obstacle != nil {
		return obstacle
	}
	if run.stop != nil && slices.Contains(run.stack, site.Function) {
		return run.stop
	}
	if test := innermostTest(site); test != nil {
		return &Obstacle{At: test.Extent().In(site.File.File), Reason: precision.Unexplored}
	}
	if isStep {
		return &Obstacle{At: at, Reason: precision.Unreached}
	}
	return &Obstacle{At: at, Reason: precision.Elsewhere}
}

// innermostTest returns the test of the nearest if statement around a call, or nil.
func innermostTest(site plan.CallSite) (test syntax.Expr) {
	body := site.File.Tree().Body
	if site.Function != nil {
		body = site.Function.Code().Body
	}
	for _, statement := range body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			around := node.Extent().Start <= site.Call.Start && site.Call.End <= node.Extent().End
			if branch, ok := node.(*syntax.If); ok && around && (site.Function != nil || node != statement) {
				test = branch.Test
			}
			return around
		})
	}
	return test
}
