package engine

import (
	"slices"

	"gradvet/internal/finding"
	"gradvet/internal/host"
	"gradvet/internal/plan"
	"gradvet/internal/settings"
)

// Crash is what the log of a crash says about the job.
type Crash struct {
	// Commands are the command lines that the log prints. Each takes the place of the project's launches of its script.
	Commands []string
	// Launched says that the job had a process group, and Gloo that this was its backend.
	Launched, Gloo bool
	// Overrules leaves open what the project says of versions, backend and launch: a user may have changed any of them.
	Overrules bool
}

func (c *Crash) overrules() bool { return c != nil && c.Overrules }

func (c *Crash) forHost() host.Crash {
	if c == nil {
		return host.Crash{}
	}
	return host.Crash{Gloo: c.Gloo, Overrules: c.Overrules}
}

// withPrinted adds a root for each command of the log.
func (s *session) withPrinted(roots []plan.Root) []plan.Root {
	crash := s.options.Crash
	if crash == nil {
		return roots
	}
	var printed []plan.Root
	for _, command := range crash.Commands {
		for _, launch := range settings.LaunchesOf(s.index, command) {
			if file := s.index.File(launch.Script); file != nil {
				printed = append(printed, plan.Root{Kind: plan.Script, File: file, Launch: &launch})
			}
		}
	}
	return append(printed, slices.DeleteFunc(roots, func(r plan.Root) bool {
		return !crash.Overrules && slices.ContainsFunc(printed, func(p plan.Root) bool { return p.File == r.File })
	})...)
}

// everyWay lists each cause once for each stack and error that it can fail with, since a log shows only one of them.
func (s *session) everyWay() (findings []finding.Finding) {
	type cause struct {
		rule, predicts string
		start, end     int
		path           string
	}
	ways := map[cause][]int{}
	for _, r := range s.roots {
		for _, judged := range s.outcomes[r].findings {
			found := judged.Finding
			found.Fixes = nil // A suspect is too doubtful for a trial to show anything.
			found.Evidence.Doubt = judged.Doubt
			key := cause{found.Rule, found.Predicts, found.At.Start, found.At.End, found.At.File.Path}
			same := slices.IndexFunc(ways[key], func(i int) bool {
				known := findings[i].Evidence
				return slices.Equal(known.Stack, found.Evidence.Stack) && known.Node == found.Evidence.Node && known.Parameter == found.Evidence.Parameter &&
					slices.EqualFunc(known.Operands, found.Evidence.Operands, slices.Equal)
			})
			if same < 0 {
				ways[key], findings = append(ways[key], len(findings)), append(findings, found)
			} else if known := &findings[ways[key][same]]; judged.Doubt < known.Evidence.Doubt {
				*known = found
			}
		}
	}
	return findings
}
