package engine

import (
	"slices"

	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
)

// jobs are the roots of the jobs that the user named.
func (s *session) jobs() (roots []plan.Root) {
	for _, launch := range s.options.Jobs {
		if file := s.index.File(launch.Script); file != nil {
			roots = append(roots, plan.Root{Kind: plan.Script, File: file, Launch: launch, Trains: true, ShippedOnly: true})
		}
	}
	return roots
}

// concerns reports whether the analysis is about a file. A job's is only about those that it reads.
func (s *session) concerns(file *project.File) bool { return !s.options.OnlyJobs || s.read[file.Path] }

// stepsOfJobs drops the steps that the jobs' settings lead past. One that lost code may hide stays.
// If the jobs reached none, so do all in the files that they read.
func (s *session) stepsOfJobs(steps []Step) []Step {
	passedBy := []precision.Reason{precision.Uncalled, precision.Unexplored, precision.Unreached, precision.Elsewhere}
	reachedAny := slices.ContainsFunc(steps, func(step Step) bool { return step.State != Missed })
	return slices.DeleteFunc(steps, func(step Step) bool {
		isHidden := step.Obstacle != nil && !slices.Contains(passedBy, step.Obstacle.Reason)
		return step.State == Missed && !isHidden && (reachedAny || !s.read[step.At.File.Path])
	})
}

// unreadOfJobs names the scripts and the configuration files that jobs need, and that could not be read.
func (s *session) unreadOfJobs() (skipped []Skipped) {
	const reason = "a job names this configuration, which is not in the project, so its values are unknown"
	for _, r := range s.roots {
		if !r.IsJob() {
			continue
		}
		for _, path := range s.outcomes[r].absentConfigs {
			skipped = append(skipped, Skipped{Path: path, Reason: reason, LoadedBy: r.File.Path})
		}
	}
	return skipped
}
