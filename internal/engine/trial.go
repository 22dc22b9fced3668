package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/project"
)

const (
	// maxOtherRoots bounds the further roots, among those that run the edited code, in which a fix is tried.
	maxOtherRoots = 3
	// maxTrialRuns bounds the runs for one fix in one root, with the fixes of the crashes that it leaves.
	// A costly root gets as many as fit in trialSteps, and minTrialRuns at least.
	minTrialRuns, maxTrialRuns = 2, 10
	trialSteps                 = 400_000
)

// trial tries the fixes of one finding, by running the edited project.
type trial struct {
	*trials
	found   finding.Finding
	root    plan.Root
	settled atomic.Pointer[[]finding.Fix]
}

// Run implements finding.Trial.
func (t *trial) Run(ctx context.Context) ([]finding.Fix, error) {
	if settled := t.settled.Load(); settled != nil {
		return *settled, nil
	}
	proposed := t.proposed(ctx)
	passed := make([]bool, len(proposed))
	project.Parallel(len(proposed), func(i int) { passed[i] = t.passes(ctx, proposed[i]) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var fixes []finding.Fix
	for i, fix := range proposed {
		if passed[i] && (!fix.Fallback || len(fixes) == 0) {
			fixes = append(fixes, withoutProbes(fix))
		}
	}
	t.settled.Store(&fixes)
	return fixes, nil
}

// proposed returns the rule's fixes for the text as it is now.
func (t *trial) proposed(ctx context.Context) []finding.Fix {
	if !t.before[t.root].moved {
		return t.found.Fixes
	}
	for _, found := range t.run(ctx, t.engine, t.root).findings {
		if found.Rule == t.found.Rule && found.At == t.found.At && slices.Equal(found.Trace, t.found.Trace) && slices.Equal(found.Conditions, t.found.Conditions) {
			return found.Fixes
		}
	}
	return nil
}

// ProposesSafe implements finding.Trial.
func (t *trial) ProposesSafe() bool {
	return slices.ContainsFunc(t.found.Fixes, func(fix finding.Fix) bool { return fix.Safe })
}

// IsCostly implements finding.Trial.
func (t *trial) IsCostly() bool { return t.before[t.root].steps > trialSteps/maxTrialRuns }

func withoutProbes(fix finding.Fix) finding.Fix {
	probed := fix.Edits
	fix.Edits = nil
	for _, edit := range probed {
		if edit.Text != "" || edit.At.Start < edit.At.End {
			fix.Edits = append(fix.Edits, finding.Edit{At: edit.At, Text: edit.Text})
		}
	}
	return fix
}

// passes tries a fix in the root that gave the finding, and then in others that run the same code.
func (t *trial) passes(ctx context.Context, fix finding.Fix) bool {
	fixed, target, mustRun := t.engine.withFix(fix), t.engine.fault(t.found), !fix.Safe
	// If the program runs with all its fixes, this one need only remove its own finding.
	if j := t.joint(t.root); mustRun && j.has(fix) && j.fixed != nil {
		mustRun = !t.start(ctx, t.root, true).succeeds(j.fixed, target, j.fixes...)
	}
	if fixed == nil || !t.start(ctx, t.root, mustRun).succeeds(fixed, target, fix) {
		return false
	}
	others := t.othersThrough(fix)
	var failed atomic.Bool
	project.Parallel(len(others), func(i int) {
		if !t.start(ctx, others[i], !fix.Safe && t.isOwnScript(others[i])).succeeds(fixed, fault{}, fix) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

// isOwnScript reports whether a root is the program whose unreached code gave the finding.
func (t *trial) isOwnScript(r plan.Root) bool {
	return t.root.Kind != plan.Script && r.Kind == plan.Script && r.File == t.root.File
}

// othersThrough picks roots that run edited code. A script's further launches come last, since they differ least.
func (t *trial) othersThrough(fix finding.Fix) []plan.Root {
	var first, again []plan.Root
	seen := map[*project.File]bool{t.root.File: t.root.Kind == plan.Script}
	for _, r := range t.roots {
		o := t.before[r]
		runs := func(edit finding.Edit) bool {
			function := functionAt(t.engine.index.File(edit.At.File.Path), edit.At.Start)
			return o.entered[function] || function == nil && slices.Contains(slices.Collect(o.reads.Paths), edit.At.File.Path)
		}
		switch {
		case r == t.root || o.course == nil || !slices.ContainsFunc(fix.Edits, runs) && !t.isOwnScript(r):
		case r.Kind == plan.Script && seen[r.File]:
			again = append(again, r)
		default:
			first, seen[r.File] = append(first, r), true
		}
	}
	first = append(first, again...)
	return first[:min(len(first), maxOtherRoots)]
}

// fault identifies a finding across edits.
type fault struct {
	rule string
	at   analysis.Spot
}

func (e *Engine) fault(found finding.Finding) fault {
	return fault{found.Rule, e.edited.origin(found.At)}
}

func (e *Engine) faults(o *outcome) map[fault]finding.Finding {
	faults := map[fault]finding.Finding{}
	for _, judged := range o.findings {
		faults[e.fault(judged.Finding)] = judged.Finding
	}
	return faults
}

// attempt is the trial of one fix in one root.
type attempt struct {
	*trial
	ctx      context.Context
	root     plan.Root
	before   *outcome
	known    map[fault]finding.Finding
	runsLeft int
	// mustRun demands that no crash is left under the conditions of the finding.
	mustRun bool
}

func (t *trial) start(ctx context.Context, r plan.Root, mustRun bool) *attempt {
	before := t.before[r]
	if len(t.engine.options.Unselected) > 0 || before.moved {
		before = t.run(ctx, t.engine, r)
	}
	runs := min(max(trialSteps/(before.steps+1), minTrialRuns), maxTrialRuns)
	return &attempt{trial: t, ctx: ctx, root: r, before: before, known: t.engine.faults(before), runsLeft: runs, mustRun: mustRun}
}

// succeeds runs a project in which the last of the applied fixes should have removed the target.
// One crash often stands behind another, so what is left may be mended by further fixes that succeed in turn.
func (a *attempt) succeeds(fixed *Engine, target fault, applied ...finding.Fix) bool {
	if fixed == nil || a.runsLeft == 0 || a.before.course == nil || a.ctx.Err() != nil {
		return false
	}
	a.runsLeft--
	after := a.run(a.ctx, fixed, a.root)
	if after == nil {
		return false
	}
	left := fixed.faults(after)
	_, stays := left[target]
	switch {
	case after.course == nil || after.cutShort != nil && a.before.cutShort == nil:
		return a.fail(applied, "the run does not finish")
	case stays:
		return a.fail(applied, "the finding stays")
	case !after.course.ProbesHold:
		return a.fail(applied, "a value is not what the fix needs")
	case !after.course.TrainsAllOf(a.before.course):
		return a.fail(applied, "less is trained")
	case a.hidesFinding(left, applied):
		return a.fail(applied, "another finding is hidden")
	}
	for _, judged := range after.findings {
		next := fixed.fault(judged.Finding)
		if _, known := a.known[next]; !known || a.mustRun && a.stillCrashes(judged) {
			return slices.ContainsFunc(judged.Fixes, func(fix finding.Fix) bool {
				return a.succeeds(fixed.withFix(fix), next, append(slices.Clip(applied), fix)...)
			}) || a.fail(applied, "it leaves "+judged.Rule+" at "+line(judged.At))
		}
	}
	return !a.mustRun || !after.course.Stuck || a.fail(applied, "a loss has no graph")
}

// fail tells GRADVET_TRACE why a fix is not offered.
func (a *attempt) fail(applied []finding.Fix, why string) bool {
	if traced != "" {
		fmt.Fprintf(os.Stderr, "trial of %q for %s, %s: %s\n", applied[len(applied)-1].Title, line(a.found.At), a.root, why)
	}
	return false
}

// stillCrashes reports whether another finding predicts an exception wherever this one holds, however the job is started.
func (a *attempt) stillCrashes(other analysis.Judged) bool {
	return other.Predicts != "" && !other.NeedsEnvironment && !slices.ContainsFunc(other.Conditions, func(condition string) bool {
		return !slices.Contains(a.found.Conditions, condition)
	})
}

// hidesFinding reports whether a silent fault is no longer found, although no fix was meant for it.
// A crash that is gone needs no such excuse.
func (a *attempt) hidesFinding(left map[fault]finding.Finding, applied []finding.Fix) bool {
	for key, found := range a.known {
		_, stays := left[key]
		meant := key.rule == a.found.Rule || key.at == a.engine.fault(a.found).at || slices.ContainsFunc(found.Fixes, func(own finding.Fix) bool {
			return slices.ContainsFunc(applied, func(fix finding.Fix) bool { return fix.Title == own.Title })
		})
		if !stays && found.Predicts == "" && !meant {
			return true
		}
	}
	return false
}
