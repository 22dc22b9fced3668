package engine

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// State says how well a training step was checked. A better state is greater.
type State uint8

// The states.
const (
	// Missed: it did not run.
	Missed State = iota
	// Assumed: it ran only under a caller that gradvet made up.
	Assumed
	// Partial: a script reached it, but an unknown call, a budget or a withheld claim leaves something unchecked.
	Partial
	// Followed: a script reached it, and nothing on the way from the parameters to the loss was lost.
	Followed
)

func (s State) String() string { return [...]string{"missed", "assumed", "partial", "followed"}[s] }

// Step is a backward call, a hook whose loss a framework backpropagates, or else the call of a library's loop, outside test files.
type Step struct {
	At    source.Span
	State State
	// Entry is the script that reached it, or nil.
	Entry *source.File
	// Obstacle is nil for a step that was followed, and may be for another.
	Obstacle *Obstacle

	// run is nil for a step that did not run.
	run *stepRun
}

// FailsBy reports whether the crash that a finding predicts is raised by the step, or comes of it.
func (s Step) FailsBy(found finding.Finding) bool {
	isHere := func(at source.Span) bool { return at == s.At }
	if s.run != nil {
		if hook, ok := s.run.node.(*syntax.Function); ok {
			isHere = func(at source.Span) bool {
				return at.File == s.At.File && int(hook.Start) <= at.Start && at.End <= int(hook.End)
			}
		}
	}
	return found.Predicts != "" && (isHere(found.At) || slices.ContainsFunc(found.Evidence.Stack, isHere) ||
		slices.ContainsFunc(found.Trace, func(step finding.Step) bool { return isHere(step.At) }))
}

// Obstacle is the place in the project's code that stood in the way.
type Obstacle struct {
	At      source.Span
	Reason  precision.Reason
	Subject string
}

// Message stands alone, with code between backticks.
func (o *Obstacle) Message() string {
	if o.Subject == "" {
		return o.Reason.Message(analysis.Quote(o.At))
	}
	return o.Reason.Message(analysis.QuoteText(o.Subject))
}

// obstacleOf places a loss that arose outside the project's code at the fallback.
func obstacleOf(loss *precision.Loss, fallback source.Span) *Obstacle {
	if loss.At == nil {
		return &Obstacle{fallback, loss.Reason, loss.Subject}
	}
	return &Obstacle{loss.At.Span(), loss.Reason, loss.Subject}
}

func (s *session) coverage() (steps []Step) {
	// A claim that any run withheld is unchecked, however well another run went.
	best, withheld := map[syntax.Node]Step{}, map[syntax.Node]*Obstacle{}
	for _, r := range s.roots {
		for node, visit := range s.outcomes[r].trail.steps {
			if r.Confirms {
				continue
			}
			step := Step{State: Assumed}
			if s.isEntry(r) {
				step = Step{State: visit.state(), Entry: r.File.File, Obstacle: visit.obstacle}
				withheld[node] = cmp.Or(withheld[node], visit.withheld)
			}
			if step.State > best[node].State {
				step.run = &stepRun{s.inspector, r, node}
				best[node] = step
			}
		}
	}
	search, hasSteps := s.newObstacleSearch(), false
	for _, file := range s.index.Files {
		for _, place := range s.stepsIn(file) {
			step := best[place.node]
			if hasSteps = true; step.Entry == nil && !s.users.Has(file) {
				continue
			}
			switch step.At = place.at; {
			case step.State == Followed && withheld[place.node] != nil:
				step.State, step.Obstacle = Partial, withheld[place.node]
			case step.State < Partial:
				step.Obstacle = search.find(file, place)
			}
			steps = append(steps, step)
		}
	}
	steps = append(steps, s.libraryLoops(best, hasSteps)...)
	slices.SortFunc(steps, func(a, b Step) int {
		return cmp.Or(strings.Compare(a.At.File.Path, b.At.File.Path), a.At.Start-b.At.Start)
	})
	return steps
}

// Withholding returns the steps as they stand if a finding is not shown: one at which it would be raised is no longer followed.
func Withholding(steps []Step, hidden finding.Finding) []Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.State == Followed && hidden.Predicts != "" && slices.Contains(hidden.Evidence.Stack, step.At) {
			steps[i].State, steps[i].Obstacle = Partial, &Obstacle{At: hidden.At, Reason: precision.Speculative}
		}
	}
	return steps
}

// isEntry reports whether a root is a program that users run.
func (s *session) isEntry(r plan.Root) bool {
	return r.IsJob() || r.Kind == plan.Script && !source.IsTest(r.File.Path) && !r.Confirms
}

// stepPlace is a training step in the source. Its node is a call, or the function of a hook.
type stepPlace struct {
	node     syntax.Node
	at       source.Span
	function *syntax.Function
}

func (s *session) stepsIn(file *project.File) (places []stepPlace) {
	if source.IsTest(file.Path) || s.isLeftOut(file) {
		return nil
	}
	backwards := plan.BackwardsIn(file)
	for function, calls := range backwards {
		for _, call := range calls {
			if plan.IsStep(function, call) {
				places = append(places, stepPlace{call, call.In(file.File), function})
			}
		}
	}
	for _, hook := range plan.HooksIn(file) {
		if len(backwards[hook]) == 0 && s.frameworkHooks[hook] {
			header := syntax.Range{Start: hook.Start, End: hook.Start + int32(strings.IndexByte(file.Text[hook.Start:], '('))}
			places = append(places, stepPlace{hook, header.In(file.File), hook})
		}
	}
	return places
}
