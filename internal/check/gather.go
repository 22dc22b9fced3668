package check

import (
	"errors"
	"io/fs"
	"slices"

	"gradvet/internal/baseline"
	"gradvet/internal/config"
	"gradvet/internal/finding"
	"gradvet/internal/source"
	"gradvet/internal/suppress"
)

type findingKey struct {
	rule, abs, message string
	start, end         int
}

// gatherer passes the outcomes of a plan's units through the configuration, into one result.
type gatherer struct {
	plan         *plan
	result       *Result
	fingerprints baseline.Fingerprints
	seen         map[findingKey]bool
}

func (g *gatherer) add(u *unit, outcome outcome) error {
	accepted, err := g.acceptedIn(u.config)
	if err != nil {
		return err
	}
	for _, found := range suppressed(u, outcome) {
		key := findingKey{found.Rule, found.At.File.Abs, found.Message, found.At.Start, found.At.End}
		if owner := g.plan.owners[key.abs]; g.seen[key] || owner != nil && owner != u {
			continue
		}
		g.seen[key] = true
		// Hidden twins count too, so that a fingerprint does not depend on what is shown.
		path := source.Relative(u.repository, key.abs)
		fingerprint := g.fingerprints.Next(found.Rule, path, found.At)
		if !g.shows(u, found) {
			continue
		}
		if accepted[fingerprint] {
			g.result.Baselined++
			continue
		}
		if severity, ok := u.config.Severity[found.Rule]; ok {
			found.Severity = severity
		}
		g.result.Findings = append(g.result.Findings, Finding{found, fingerprint, path})
	}
	g.addCoverage(u, outcome)
	return nil
}

func (g *gatherer) addCoverage(u *unit, outcome outcome) {
	prefix := ""
	if u.repository != u.tree.Root {
		prefix = source.Relative(u.repository, u.tree.Root) + "/"
	}
	for _, path := range u.targets {
		g.result.Checked[u.tree.Abs(path)] = prefix + path
	}
	for _, backward := range outcome.Backwards {
		if g.plan.owners[backward.At.File.Abs] == u {
			g.result.Backwards = append(g.result.Backwards, backward)
		}
	}
	for _, skipped := range outcome.Skipped {
		if abs := u.tree.Abs(skipped.Path); g.plan.owners[abs] == u {
			g.result.Skipped = append(g.result.Skipped, Skipped{abs, skipped.Reason})
		}
	}
	g.result.Failures = append(g.result.Failures, outcome.Failures...)
}

// suppressed drops the findings that comments silence, adds those about idle comments, and sorts them.
func suppressed(u *unit, outcome outcome) []finding.Finding {
	filter := suppress.NewFilter(outcome.comments)
	findings := slices.DeleteFunc(slices.Clone(outcome.Findings), filter.Silences)
	// A comment may be idle only because the analysis of its code broke off.
	if outcome.enabled[suppress.Unused.Name] && len(outcome.Failures) == 0 {
		damaged := map[string]bool{}
		for _, skipped := range outcome.Skipped {
			damaged[skipped.Path] = true
		}
		for file := range outcome.comments {
			if !damaged[file.Path] {
				findings = append(findings, filter.Idle(file, outcome.enabled)...)
			}
		}
	}
	findings = slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return u.config.IgnoresIn(found.At.File.Abs, found.Rule)
	})
	slices.SortStableFunc(findings, compareFindings)
	return findings
}

// shows reports whether a finding touches the unit's files. One that only passes through them must not lie in an excluded file.
func (g *gatherer) shows(u *unit, found finding.Finding) bool {
	if g.plan.owners[found.At.File.Abs] == u {
		return true
	}
	return !u.config.Exclude.Match(found.At.File.Abs) && slices.ContainsFunc(found.Trace, func(step finding.Step) bool {
		return step.At.File != nil && g.plan.owners[step.At.File.Abs] != nil
	})
}

// acceptedIn gives the fingerprints in a configuration's baseline.
func (g *gatherer) acceptedIn(settings *config.Config) (map[string]bool, error) {
	if settings.Baseline == "" || g.plan.request.NoBaseline {
		return nil, nil
	}
	entries, err := ReadBaseline(g.plan.snapshot, settings.Baseline)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no such baseline: write it with --write-baseline")
	}
	if err != nil {
		return nil, &config.Error{Path: settings.Baseline, Message: err.Error()}
	}
	accepted := map[string]bool{}
	for _, entry := range entries {
		accepted[entry.Fingerprint] = true
	}
	return accepted, nil
}

// ReadBaseline reads the baseline at an absolute path.
func ReadBaseline(snapshot *source.Snapshot, abs string) ([]baseline.Entry, error) {
	file, err := snapshot.Read(abs)
	if err != nil {
		return nil, err
	}
	return baseline.Parse(file.Text)
}
