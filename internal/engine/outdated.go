package engine

import (
	"cmp"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// An edit of a function that many roots run need not wait for them all. Their outcomes are kept as outdated, and a
// provisional analysis reruns only enough of them to bring the edited function itself up to date.

// duty is something that an outdated run did in an edited function. One root that has it is rerun for all.
type duty struct{ path, function, what string }

// outdate notes what an outcome can no longer vouch for. It is given the outcome before and after its places were moved.
func (m *mover) outdate(before, after *outcome, r plan.Root, moved []*project.Move) {
	after.outdated, after.duties = true, slices.Clone(before.duties)
	add := func(d duty) {
		if !slices.Contains(after.duties, d) {
			after.duties = append(after.duties, d)
		}
	}
	for _, move := range moved {
		if move.IsRough && r.File == move.From && r.Kind == plan.Script {
			add(duty{path: move.To.Path, what: "runs it"})
		} else if move.IsRough && len(before.reached) > 0 {
			add(duty{path: move.To.Path, what: "trains with it"})
		}
		for _, function := range move.Changed {
			for _, what := range before.workIn(function, move.From) {
				add(duty{move.To.Path, function.Name, what})
			}
			if before.entered[function] && r.File == move.From {
				add(duty{move.To.Path, function.Name, "runs it from its own file"})
			}
		}
	}
	after.findings = nil
	for _, found := range before.findings {
		own := &mover{moves: m.moves}
		relocated := own.finding(found)
		if !own.failed && !slices.ContainsFunc(moved, func(move *project.Move) bool { return move.ChangesCode() && passesThrough(found, move.From) }) {
			after.findings = append(after.findings, relocated)
		} else if before.shown {
			after.urgent = true
		}
	}
}

// workIn lists what a run did in a function of a file.
func (o *outcome) workIn(function *syntax.Function, file *project.File) (work []string) {
	if !o.entered[function] {
		return nil
	}
	if work = []string{"runs it"}; o.trained[function] {
		work = append(work, "trains it")
	}
	for _, statement := range function.Code().Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			if o.reached[node] {
				work = append(work, node.Extent().In(file.File).Text())
			}
			return true
		})
	}
	return work
}

func passesThrough(found analysis.Judged, file *project.File) bool {
	return found.At.File == file.File || found.Cause.File == file.File ||
		slices.ContainsFunc(found.Trace, func(step finding.Step) bool { return step.At.File == file.File })
}

// keptOutcomes returns the outcome of each root, or nil if the root must run. Of those that share a duty, the cheapest does.
func (s *session) keptOutcomes(roots []plan.Root) []*outcome {
	outcomes := make([]*outcome, len(roots))
	var outdated []int
	for i, r := range roots {
		if outcomes[i] = s.outcomes[r]; outcomes[i] != nil && outcomes[i].outdated {
			outdated = append(outdated, i)
		}
	}
	slices.SortStableFunc(outdated, func(a, b int) int {
		return cmp.Or(falseFirst(outcomes[b].urgent, outcomes[a].urgent), outcomes[a].steps-outcomes[b].steps)
	})
	for _, i := range outdated {
		mustRun := !s.provisional || outcomes[i].urgent
		for _, d := range outcomes[i].duties {
			mustRun, s.duties[d] = mustRun || !s.duties[d], true
		}
		if mustRun {
			outcomes[i] = nil
		} else {
			outcomes[i].duties = nil
		}
	}
	return outcomes
}
