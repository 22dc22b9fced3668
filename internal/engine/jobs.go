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

// stepsOfJobs drops the steps that the jobs' settings lead past. One that lost code may hide stays,
// and so do all if the jobs reached none.
func (s *session) stepsOfJobs(steps []Step) []Step {
	if !slices.ContainsFunc(steps, func(step Step) bool { return step.State != Missed }) {
		read := slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !s.read[step.At.File.Path] })
		if len(read) > 0 {
			return read
		}
		return steps
	}
	return slices.DeleteFunc(steps, func(step Step) bool {
		passedBy := []precision.Reason{precision.Uncalled, precision.Unexplored, precision.Unreached, precision.Elsewhere}
		return step.State == Missed && (step.Obstacle == nil || slices.Contains(passedBy, step.Obstacle.Reason))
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
