package check

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"gradvet/internal/baseline"
	"gradvet/internal/config"
	"gradvet/internal/engine"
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
	checker      *Checker
	plan         *plan
	result       *Result
	fingerprints baseline.Fingerprints
	former       formerFingerprints
	seen         map[findingKey]bool
	// accepted holds the fingerprints of each baseline, by its path.
	accepted map[string]map[string]bool
}

func newGatherer(c *Checker, p *plan) *gatherer {
	result := &Result{
		Skipped: p.unreadable, Repositories: p.repositories,
		Checked: map[string]string{}, configs: map[string]*config.Config{}, damaged: map[string]string{},
	}
	return &gatherer{checker: c, plan: p, result: result, former: formerFingerprints{known: map[findingKey]string{}}, seen: map[findingKey]bool{}, accepted: map[string]map[string]bool{}}
}

func (g *gatherer) add(u *unit, outcome outcome) error {
	for _, path := range u.targets {
		if err := g.loadBaseline(g.plan.targets[u.tree.Abs(path)].config.Baseline); err != nil {
			return err
		}
	}
	findings := g.applySuppressions(outcome)
	g.former.add(findings, u.repository)
	for _, found := range findings {
		key := findingKey{found.Rule, found.At.File.Abs, found.Message, found.At.Start, found.At.End}
		if owner := g.plan.targets[key.abs].unit; g.seen[key] || owner != nil && owner != u {
			continue
		}
		g.seen[key] = true
		// Hidden findings are numbered too, so that a fingerprint does not depend on what is shown.
		path := source.Relative(u.repository, key.abs)
		fingerprint := g.fingerprints.Next(found.Rule, path, found.At)
		settings := g.governingConfig(u, found)
		isIgnored := func(at source.Span) bool { return settings.IgnoresIn(at.File.Abs, found.Rule) }
		if settings == nil || isIgnored(found.At) || slices.ContainsFunc(found.Formerly, isIgnored) {
			continue
		}
		if accepted := g.accepted[settings.Baseline]; accepted[fingerprint] || g.former.areIn(accepted, found) {
			g.result.Baselined++
			continue
		}
		if found.Speculative && !settings.Speculative {
			g.result.Speculative = append(g.result.Speculative, Finding{found, fingerprint, path})
			outcome.Steps = engine.Withholding(outcome.Steps, found)
			continue
		}
		if severity, ok := settings.Severity[found.Rule]; ok {
			found.Severity = severity
		}
		g.result.Findings = append(g.result.Findings, Finding{found, fingerprint, path})
	}
	g.addCoverage(u, outcome)
	g.result.Provisional, g.result.Torch = g.result.Provisional || outcome.Provisional, cmp.Or(g.result.Torch, outcome.Torch)
	g.result.analyses = append(g.result.analyses, analysedProject{u.tree, outcome.Inspector})
	return nil
}

func (g *gatherer) addCoverage(u *unit, outcome outcome) {
	prefix := ""
	if u.repository != u.tree.Root {
		prefix = source.Relative(u.repository, u.tree.Root) + "/"
	}
	damaged := g.firstDamaged(u, outcome)
	for _, path := range u.targets {
		if abs := u.tree.Abs(path); source.IsCode(path) && !g.plan.request.onlyJobs() || outcome.Used[path] {
			g.result.Checked[abs], g.result.configs[abs], g.result.damaged[abs] = prefix+path, g.plan.targets[abs].config, damaged
		} else if slices.Contains(u.named, abs) && !g.plan.request.ForceExclude { // A pre-commit hook names every changed file.
			g.result.Skipped = append(g.result.Skipped, Skipped{abs, "none of the analysed runs uses it"})
		}
	}
	isTarget := func(abs string) bool { return g.plan.targets[abs].unit == u }
	g.addSteps(u, outcome.Result)
	for _, backward := range outcome.Backwards {
		if isTarget(backward.At.File.Abs) {
			g.result.Backwards = append(g.result.Backwards, backward)
		}
	}
	for _, skipped := range outcome.Skipped {
		abs := u.tree.Abs(skipped.Path)
		if isTarget(abs) || isTarget(u.tree.Abs(skipped.LoadedBy)) && (!skipped.MayBeData || !g.isExcluded(abs)) {
			g.result.Skipped = append(g.result.Skipped, Skipped{abs, skipped.Reason})
		}
	}
	g.result.Failures = append(g.result.Failures, outcome.Failures...)
}

// firstDamaged finds a file or folder of a project that was skipped in whole or in part, checked or not, unless it is excluded.
func (g *gatherer) firstDamaged(u *unit, outcome outcome) string {
	var paths []string
	for _, skipped := range outcome.Skipped {
		if !skipped.MayBeData {
			paths = append(paths, u.tree.Abs(skipped.Path))
		}
	}
	for _, skipped := range g.plan.unreadable {
		if _, inside := source.Within(u.root.abs, skipped.Abs); inside {
			paths = append(paths, skipped.Abs)
		}
	}
	slices.Sort(paths)
	for _, abs := range paths {
		if !g.isExcluded(abs) || g.plan.targets[abs].unit != nil {
			return abs
		}
	}
	return ""
}

func (g *gatherer) isExcluded(abs string) bool {
	own, err := g.plan.configOf(filepath.Dir(abs))
	return err == nil && own.Exclude.Match(abs)
}

// applySuppressions drops the findings that comments silence, adds those about idle comments, and sorts them.
func (g *gatherer) applySuppressions(outcome outcome) []finding.Finding {
	filter := suppress.NewFilter(outcome.comments)
	findings := slices.DeleteFunc(slices.Clone(outcome.Findings), filter.Silences)
	// A comment may be idle only because the analysis of its code broke off, or was of some jobs alone.
	damaged := map[string]bool{}
	for _, skipped := range outcome.Skipped {
		if !skipped.Completed && !skipped.MayBeData {
			damaged[skipped.Path], damaged[skipped.LoadedBy] = true, true
		}
	}
	for file, comments := range outcome.comments {
		if len(comments) == 0 || damaged[file.Path] || len(outcome.Failures) > 0 || g.plan.request.onlyJobs() {
			continue
		}
		enabled := map[string]bool{}
		for _, rule := range g.checker.rules {
			enabled[rule.Name] = g.plan.targets[file.Abs].config.Enables(rule)
		}
		findings = append(findings, filter.Idle(file, enabled)...)
	}
	slices.SortStableFunc(findings, compareFindings)
	return findings
}

// governingConfig finds the configuration under which a finding is shown, or nil: that of its own file if that is
// checked, and else that of a checked file that it passes through or that its run takes settings from.
func (g *gatherer) governingConfig(u *unit, found finding.Finding) *config.Config {
	at := found.At.File.Abs
	touched := []string{at}
	if g.plan.targets[at].unit == nil {
		if g.isExcluded(at) {
			return nil
		}
		for _, step := range found.Trace {
			if step.At.File != nil {
				touched = append(touched, step.At.File.Abs)
			}
		}
		for _, path := range found.Inputs {
			touched = append(touched, u.tree.Abs(path))
		}
	}
	for _, abs := range touched {
		settings := g.plan.targets[abs].config
		if settings != nil && settings.Enables(g.checker.Rule(found.Rule)) && (abs == at || !settings.Exclude.Match(at)) {
			return settings
		}
	}
	return nil
}

// loadBaseline reads the baseline at an absolute path, if there is one to obey.
func (g *gatherer) loadBaseline(abs string) error {
	if abs == "" || g.plan.request.NoBaseline || g.accepted[abs] != nil {
		return nil
	}
	var entries []baseline.Entry
	file, err := g.plan.snapshot.ReadLarge(abs)
	if err == nil {
		entries, err = baseline.Parse(file.Text)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no such baseline: write it with --write-baseline")
	}
	if err != nil {
		return &config.Error{Path: abs, Message: err.Error()}
	}
	g.accepted[abs] = map[string]bool{}
	for _, entry := range entries {
		g.accepted[abs][entry.Fingerprint] = true
	}
	return nil
}
