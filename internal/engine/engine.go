package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Engine analyses successive states of one project, and reruns only the roots that read changed code.
// Calls must not overlap. The zero Engine is ready for use.
type Engine struct {
	index    *project.Index
	options  Options
	outcomes map[plan.Root]*outcome
	// edited is set in an engine that runs the trial of a fix.
	edited *editedProject
}

// session is one call of Analyze.
type session struct {
	*Engine
	ctx      context.Context
	progress func(done, total int)
	roots    []plan.Root
	done     atomic.Int64
	// users holds the files whose roots can touch the named ones. No other root runs.
	users plan.Files
	// passedOver holds the scripts that do not run for that reason.
	passedOver map[*project.File]bool
	// entered holds the functions that ran; trained those whose operations a backward ran.
	entered, trained map[*syntax.Function]bool
	// reached tells, for each call on the way to a backward, whether its graph was known.
	reached map[syntax.Node]bool
	// frameworkHooks holds the methods that a framework calls for a loss.
	frameworkHooks map[*syntax.Function]bool
	// sought holds the causes for which a script was sought.
	sought map[cause]bool
	// read holds the files that the runs so far have read.
	read map[string]bool
	// trials is made for the first finding that has a fix.
	trials *trials
	// provisional lets outdated outcomes stand, once another root has taken on their duties.
	provisional bool
	duties      map[duty]bool
	inspector   *inspector
}

// Analyze runs the rules. Its only error is the context's.
func (e *Engine) Analyze(ctx context.Context, tree source.Project, options Options) (Result, error) {
	e.update(tree, options)
	if options.Crash == nil && !options.OnlyJobs {
		if users := plan.Users(e.index, options.Named); users != nil {
			// Files that no step bears on are given the coverage of the whole project.
			if result, err := e.analyzeAmong(ctx, options, users); err != nil || len(result.Steps) > 0 {
				return result, err
			}
		}
	}
	return e.analyzeAmong(ctx, options, nil)
}

func (e *Engine) analyzeAmong(ctx context.Context, options Options, users plan.Files) (Result, error) {
	s := &session{
		Engine: e, ctx: ctx, progress: options.Progress, users: users, passedOver: map[*project.File]bool{},
		read: map[string]bool{}, frameworkHooks: map[*syntax.Function]bool{},
		entered: map[*syntax.Function]bool{}, trained: map[*syntax.Function]bool{}, reached: map[syntax.Node]bool{},
		provisional: options.Provisional, duties: map[duty]bool{},
	}
	// Each kind of root is needed only for what the kinds before it left unreached.
	all := func(roots func() []plan.Root) func() { return func() { s.runAll(roots()) } }
	stages := []func(){all(s.scripts), all(s.variants), s.seekSteps, all(s.functions), all(s.modules), s.seekFindings}
	if options.OnlyJobs {
		stages = []func(){all(s.jobs)}
	}
	for _, stage := range stages {
		if stage(); ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
	}
	kept := make(map[plan.Root]*outcome, len(s.roots))
	for _, r := range s.roots {
		kept[r] = e.outcomes[r]
	}
	e.outcomes = kept
	return s.result(), nil
}

// update moves to a new state of the project, and drops the outcomes that it makes stale.
func (e *Engine) update(tree source.Project, options Options) {
	options.Progress, options.Provisional = nil, false
	previous := e.index
	e.index = project.Open(tree, options.Src, previous)
	e.index.Prefer(options.Named)
	if !e.index.SameLayout(previous) || !reflect.DeepEqual(options, e.options) {
		// Equal options stay, since roots know their jobs by identity.
		e.outcomes, e.options = map[plan.Root]*outcome{}, options
	}
	if len(e.outcomes) > 0 {
		e.outcomes = carryOver(e.outcomes, e.index, e.index.MovesSince(previous, e.consults))
	}
}

func (s *session) runAll(roots []plan.Root) {
	roots = slices.DeleteFunc(roots, func(r plan.Root) bool { return s.isLeftOut(r.File) || !r.IsJob() && !s.users.Has(r.File) })
	s.roots = append(s.roots, roots...)
	outcomes, order := s.standing(roots), longestFirst(roots)
	project.Parallel(len(roots), func(turn int) {
		i := order[turn]
		if outcomes[i] == nil && s.ctx.Err() == nil {
			outcomes[i] = s.run(s.ctx, roots[i], nil)
			outcomes[i].findings = slices.DeleteFunc(outcomes[i].findings, func(j analysis.Judged) bool { return !roots[i].Reports(j.At) })
		}
		if done := s.done.Add(1); s.progress != nil {
			s.progress(int(done), len(s.roots))
		}
	})
	for i, o := range outcomes {
		if o == nil || o.cancelled {
			continue
		}
		s.outcomes[roots[i]] = o
		for function := range o.entered {
			s.entered[function] = true
		}
		for path := range o.reads.Paths {
			s.read[path] = true
		}
		maps.Copy(s.trained, o.trained)
		for _, hook := range o.trail.hooks {
			s.frameworkHooks[hook] = true
		}
		for node, known := range o.reached {
			s.reached[node] = s.reached[node] || known
		}
	}
}

func (s *session) isLeftOut(file *project.File) bool {
	return s.options.ImportedOnly[file.Path] && !s.read[file.Path]
}

// longestFirst orders the roots' positions by likely cost, so that no processor is left alone with a long one at the end.
func longestFirst(roots []plan.Root) []int {
	order := make([]int, len(roots))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(roots[b].Budget()-roots[a].Budget(), len(roots[b].File.Text)-len(roots[a].File.Text))
	})
	return order
}

// cause identifies a fault, whichever run shows it.
type cause struct {
	rule string
	at   source.Span
}

func causeOf(found analysis.Judged) cause { return cause{found.Rule, found.Cause} }

// compareDoubt puts first the finding that assumes less. Any script's assumes less than a made-up caller's.
func compareDoubt(a, b analysis.Judged) int {
	return cmp.Or(falseFirst(a.Speculative, b.Speculative), falseFirst(a.AssumedCaller, b.AssumedCaller), a.Doubt-b.Doubt)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (s *session) result() Result {
	best, shownBy := map[cause]analysis.Judged{}, map[cause]*outcome{}
	s.inspector = s.newInspector()
	result := Result{Steps: s.coverage(), Backwards: s.backwards(), Skipped: s.skipped(), Used: maps.Clone(s.read), Sought: s.index.Sought()}
	if result.Unfinished = s.unfinished(); s.options.OnlyJobs {
		result.Steps = s.stepsOfJobs(result.Steps)
	}
	for _, r := range s.roots {
		o := s.outcomes[r]
		o.shown, result.Provisional = false, result.Provisional || o.outdated
		if o.failure != nil {
			result.Failures = append(result.Failures, fmt.Errorf("%s: %w", r.File.Path, o.failure))
		}
		inputs := slices.Collect(maps.Keys(o.reads.Settings))
		if r.Launch != nil {
			inputs = append(inputs, r.Launch.Sources()...)
		}
		for _, path := range inputs {
			result.Used[path] = true
		}
		unlikely := len(o.findings) > 0 && (s.isUnlikelyTrained(r, result.Steps) || s.isUnlikelyCalled(r))
		for _, judged := range o.findings {
			judged.Speculative = judged.Speculative || unlikely || s.needsUnlikelyLaunch(r, judged)
			key := causeOf(judged)
			if r.Confirms && !s.sought[key] {
				continue
			}
			known, ok := best[key]
			if !ok || compareDoubt(judged, known) < 0 {
				known, shownBy[key] = s.withTrial(judged, r), o
			}
			if compareDoubt(judged, known) == 0 {
				known.Inputs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Inputs, inputs))))
				best[key] = known
			}
		}
	}
	for _, o := range shownBy {
		o.shown = true
	}
	result.Inspector, result.Torch = s.inspector, s.torchVersion()
	sorted := slices.SortedFunc(maps.Values(best), func(a, b analysis.Judged) int {
		return cmp.Or(compareSpans(a.At, b.At), cmp.Compare(a.Rule, b.Rule), compareDoubt(a, b), compareSpans(a.Cause, b.Cause))
	})
	ways := s.ways()
	for _, judged := range slices.CompactFunc(sorted, func(a, b analysis.Judged) bool { return a.At == b.At && a.Rule == b.Rule }) {
		result.Findings = append(result.Findings, fold(judged, ways))
	}
	if s.options.Crash != nil {
		result.Findings = s.everyWay()
		slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int {
			return cmp.Or(compareSpans(a.At, b.At), cmp.Compare(a.Rule, b.Rule))
		})
	}
	return result
}

func compareSpans(a, b source.Span) int {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Start-b.Start, a.End-b.End)
}

// skipped names the files that could not be read, and what does not parse in those that the analysis wanted.
func (s *session) skipped() (skipped []Skipped) {
	skipped = s.unreadOfJobs()
	for path, err := range s.index.Unreadable {
		if !s.options.OnlyJobs || s.read[path] {
			skipped = append(skipped, Skipped{Path: path, Reason: err.Error()})
		}
	}
	for _, r := range s.roots {
		for path, fault := range s.outcomes[r].reads.Settings {
			if fault != nil {
				skipped = append(skipped, Skipped{Path: path, Reason: fault.Error(), LoadedBy: r.File.Path})
			}
		}
	}
	for _, file := range s.index.Files {
		if !s.concerns(file) || !s.read[file.Path] && !plan.MayHoldRoot(file) {
			continue
		}
		module, err := file.Parse()
		if err != nil {
			skipped = append(skipped, Skipped{Path: file.Path, Reason: err.Error()})
			continue
		}
		for _, damage := range module.Damage() {
			skipped = append(skipped, Skipped{Path: file.Path, Reason: describeDamage(file, damage), Completed: damage.Completed})
		}
	}
	slices.SortStableFunc(skipped, func(a, b Skipped) int { return cmp.Compare(a.Path, b.Path) })
	return skipped
}

func describeDamage(file *project.File, damage syntax.Damage) string {
	place := file.Place(int(damage.At))
	at := fmt.Sprintf("line %d", place.Line)
	if place.Cell > 0 {
		at = fmt.Sprintf("cell %d, %s", place.Cell, at)
	}
	if damage.BeyondLimits {
		return "the code at " + at + " has a statement that is too long or too deeply nested to analyse"
	}
	return "the code at " + at + " does not parse"
}
