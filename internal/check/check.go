// Package check turns a snapshot into findings. The command line and the language server make the same call.
package check

import (
	"cmp"
	"context"
	"slices"

	"gradvet/analyzers"
	"gradvet/internal/analysis"
	"gradvet/internal/config"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
	"gradvet/internal/suppress"
)

// Request says what to check.
type Request struct {
	// Paths are absolute files and folders. Only findings that touch them are returned.
	Paths []string
	// Jobs are shell commands, as typed in the absolute folder Dir. If there are any, nothing else is analysed,
	// and Paths may be left empty for the whole of their projects.
	Jobs []string
	Dir  string
	// ConfigFile, an absolute path, replaces the configuration that would be found.
	ConfigFile string
	// Isolated ignores all configuration files, and the active Python environment.
	Isolated  bool
	Overrides config.Overrides
	// ForceExclude applies exclude to named paths too.
	ForceExclude bool
	// NoBaseline keeps the findings that a baseline holds.
	NoBaseline bool
	// MinCoverage, a percentage, takes the place of each configuration's.
	MinCoverage *float64
	// DeferFixes leaves the trials of fixes to the caller, who may never need them.
	DeferFixes bool
	// Provisional asks for a quick result after an edit; see Result.Provisional.
	Provisional bool
	// Environment is the absolute folder of the Python environment, if the user has chosen one.
	Environment string
	// Progress, if set, is called from any goroutine.
	Progress func(done, total int)
}

// Finding is a finding that the configuration lets through. The Abs of each span's File says where it lies.
type Finding struct {
	finding.Finding
	Fingerprint string
	// StablePath is the file's path in its repository, whatever the working folder.
	StablePath string
}

// Skipped is a file or folder, or a part of a file, that was not analysed.
type Skipped struct{ Abs, Reason string }

// Result is sorted by place throughout.
type Result struct {
	Findings  []Finding
	Backwards []engine.Backward
	// Steps are the training steps that bear on the checked files, and Unfinished the scripts that were cut short.
	Steps      []engine.Step
	Unfinished []engine.Unfinished
	Shortfalls []Shortfall
	Skipped    []Skipped
	// Checked maps the absolute path of each checked file to its StablePath.
	Checked map[string]string
	// Repositories are the folders that stable paths start from.
	Repositories []string
	// Baselined counts the findings that a baseline hid.
	Baselined int
	// Speculative holds the findings that are hidden only because they are speculative.
	Speculative []Finding
	// Failures are internal errors; the rest of the result stands.
	Failures []error
	// Provisional says that only the edited functions are up to date. A request without that option gives the rest.
	Provisional bool
	// Torch is the release of PyTorch that was assumed, in the first project.
	Torch engine.TorchVersion

	// configs holds, for each file of Checked, the configuration that chose its rules.
	configs map[string]*config.Config
	// analyses holds each project with what can be asked about it.
	analyses []analysedProject
	// damaged holds, for each file of Checked, a file or folder of its project that was skipped, if there is one.
	damaged map[string]string
}

// Ran reports whether a rule was applied to a file.
func (r *Result) Ran(abs string, rule *analysis.Analyzer) bool {
	settings := r.configs[abs]
	return settings != nil && settings.Enables(rule) && !settings.IgnoresIn(abs, rule.Name) && len(r.Failures) == 0
}

// MayHideFindings names something skipped that a finding in a checked file may depend on, or gives "".
// What skipped code calls is not known, so that is anything in the same project.
func (r *Result) MayHideFindings(abs string) string { return r.damaged[abs] }

// Engine is what a Checker needs of engine.Engine.
type Engine interface {
	Analyze(ctx context.Context, project source.Project, options engine.Options) (engine.Result, error)
}

// Checker checks successive snapshots, and keeps what did not change between them. Calls must not overlap.
type Checker struct {
	rules     []*analysis.Analyzer
	newEngine func() Engine
	states    map[root]*unitState
}

// New returns a Checker with gradvet's rules.
func New() *Checker { return NewWith(analyzers.All(), func() Engine { return &engine.Engine{} }) }

// NewWith returns a Checker with other rules or another engine, for tests.
func NewWith(rules []*analysis.Analyzer, newEngine func() Engine) *Checker {
	rules = append(slices.Clip(rules), suppress.Unused)
	slices.SortFunc(rules, func(a, b *analysis.Analyzer) int { return cmp.Compare(a.Name, b.Name) })
	return &Checker{rules: rules, newEngine: newEngine, states: map[root]*unitState{}}
}

// Rules lists by name every rule that a finding can have.
func (c *Checker) Rules() []*analysis.Analyzer { return c.rules }

// Rule finds a rule by name, or returns nil.
func (c *Checker) Rule(name string) *analysis.Analyzer {
	if i := slices.IndexFunc(c.rules, func(rule *analysis.Analyzer) bool { return rule.Name == name }); i >= 0 {
		return c.rules[i]
	}
	return nil
}

// Check fails on a missing path, on a job that starts no program, on a bad configuration or baseline (with a *config.Error), and when ctx ends.
func (c *Checker) Check(ctx context.Context, snapshot *source.Snapshot, request Request) (*Result, error) {
	plan, err := c.plan(snapshot, request)
	if err != nil {
		return nil, err
	}
	c.keepStatesOf(plan.units)
	gatherer := newGatherer(c, plan)
	for _, unit := range plan.units {
		if len(unit.targets) == 0 {
			continue
		}
		outcome, err := c.run(ctx, plan, unit)
		if err != nil {
			return nil, err
		}
		if err := gatherer.add(unit, outcome); err != nil {
			return nil, err
		}
	}
	gatherer.result.sort()
	gatherer.result.Shortfalls = gatherer.shortfalls()
	if request.DeferFixes {
		return gatherer.result, nil
	}
	return gatherer.result, gatherer.result.SettleFixes(ctx)
}

func (r *Result) sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return compareFindings(a.Finding, b.Finding) })
	slices.SortStableFunc(r.Steps, func(a, b engine.Step) int { return compareSpans(a.At, b.At) })
	slices.SortStableFunc(r.Unfinished, func(a, b engine.Unfinished) int { return cmp.Compare(a.Entry.Abs, b.Entry.Abs) })
	slices.SortStableFunc(r.Backwards, func(a, b engine.Backward) int { return compareSpans(a.At, b.At) })
	slices.SortFunc(r.Skipped, func(a, b Skipped) int {
		return cmp.Or(cmp.Compare(a.Abs, b.Abs), cmp.Compare(a.Reason, b.Reason))
	})
	r.Skipped = slices.Compact(r.Skipped)
}

func compareFindings(a, b finding.Finding) int {
	return cmp.Or(compareSpans(a.At, b.At), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}

func compareSpans(a, b source.Span) int {
	return cmp.Or(cmp.Compare(a.File.Abs, b.File.Abs), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}
