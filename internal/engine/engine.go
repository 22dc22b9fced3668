package engine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"gradvet/internal/analysis"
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
	outcomes, order := s.keptOutcomes(roots), longestFirst(roots)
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
