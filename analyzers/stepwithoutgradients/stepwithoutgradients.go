// Package stepwithoutgradients finds an optimizer that steps although no backward reaches its parameters.
package stepwithoutgradients

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "step-without-gradients",
	Summary: "An optimizer steps, and no backward ever reaches its parameters",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	optimizers := pass.Optimizers()
	for _, o := range optimizers {
		if len(o.Steps) == 0 || !pass.GetsNoGradient(o, 0) {
			continue
		}
		unrun, uncalled := searchBackwards(pass, o)
		if unrun {
			continue
		}
		// An optimizer whose module is not used at all, and in whose place no other trains, has been switched off on purpose.
		if o.IsUsedAfter(o.Made.Clock) {
			reportUsed(pass, o, uncalled)
		} else {
			reportOthersTrained(pass, o, optimizers)
		}
	}
}

// searchBackwards looks through the files that lead to the steps. Unrun says that they call a backward which the run never came to,
// and which may be the missing one. Uncalled is a statement that names a backward and does not call it.
func searchBackwards(pass *analysis.Pass, o *analysis.Optimizer) (unrun bool, uncalled source.Span) {
	ran := map[source.Span]bool{}
	for backward := range event.Of[event.Backward](pass.Log) {
		for _, at := range backward.Site.Stack() {
			ran[at.Span()] = true
		}
	}
	var steps []*site.Site
	for _, step := range o.Steps {
		steps = append(steps, step.Site)
	}
	pass.InspectFilesAround(steps, func(file *source.File, node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Call:
			unrun = unrun || namesBackward(node.Callee) && !ran[node.Extent().In(file)]
		case *syntax.ExprStmt:
			if namesBackward(node.Value) {
				uncalled = node.Value.Extent().In(file)
			}
		}
	})
	return unrun, uncalled
}

func namesBackward(e syntax.Expr) bool {
	method, ok := e.(*syntax.Attribute)
	return ok && (method.Name == "backward" || method.Name == "manual_backward")
}

// reportUsed covers parameters that a forward uses, and whose graph no backward runs.
func reportUsed(pass *analysis.Pass, o *analysis.Optimizer, uncalled source.Span) {
	step := o.Steps[len(o.Steps)-1]
	use := step.LatestUse
	// Steps with no forward between them only drive a scheduler.
	if use == nil || use.Site == nil || len(o.Steps) > 1 && use.Clock < o.Steps[0].Clock {
		return
	}
	cut, trains := cutBeforeLoss(pass, o)
	// A head whose output is simply left out of the loss has been switched off.
	if trains && cut == nil && uncalled.File == nil {
		return
	}
	found := finding.Finding{
		At:      step.Site.Span(),
		Message: "no backward reaches this optimizer's parameters, so its step changes nothing",
		Help:    "Call `backward()` on a loss that is computed from them, with no `detach()`, `.data` or `item()` on the way.",
		Trace:   analysis.Via(use.Site, step.Site, "this uses them, and no backward runs its graph"),
	}
	if cut != nil {
		found.Trace = append(found.Trace, analysis.Step(cut.Site, "%s drops that graph on the way to a loss", analysis.Name(cut.Operation)))
	}
	if uncalled.File != nil {
		found.At, found.Message = uncalled, analysis.Quote(uncalled)+" is not called, so the optimizer's step changes nothing"
		found.Help = "Add the parentheses."
		found.Trace = append(found.Trace, finding.Step{At: uncalled, Message: "this only names the method"})
	}
	report(pass, o, step, use.Guard, found)
}

// cutBeforeLoss returns where a loss is cut off from the optimizer's leaves, or nil; and whether the run has a backward at all.
func cutBeforeLoss(pass *analysis.Pass, o *analysis.Optimizer) (cut *event.Cut, trains bool) {
	seen := map[event.Node]bool{}
	for backward := range event.Of[event.Backward](pass.Log) {
		if trains = true; backward.Cut == nil {
			continue
		}
		for pending := slices.Clone(backward.Cut.Dropped); len(pending) > 0; pending = pending[1:] {
			if node := pending[0].Node; o.Leaves[node.Accumulates()] {
				return backward.Cut, true
			} else if !seen[node] {
				seen[node], pending = true, slices.AppendSeq(pending, node.Next())
			}
		}
	}
	return nil, trains
}

// reportOthersTrained covers parameters in whose place the loss uses others, which no optimizer holds.
func reportOthersTrained(pass *analysis.Pass, o *analysis.Optimizer, optimizers []*analysis.Optimizer) {
	orphans := pass.Orphans(optimizers)
	if successor, _ := pass.Successor(o, orphans); successor != nil {
		return // optimizer-misses-parameters has that
	}
	for _, orphan := range orphans {
		step := o.StepAfter(orphan.Backward.Clock)
		// A loss that trains what another optimizer holds has its purpose.
		if step == nil || slices.ContainsFunc(optimizers, func(other *analysis.Optimizer) bool { return other.HoldsAny(orphan.Backward.Gradients) }) {
			continue
		}
		made := "the loss is computed from parameters that are made here"
		if orphan.Leaf.IsCopy {
			made = "the loss is computed from this copy"
		}
		report(pass, o, step, orphan.Guard, finding.Finding{
			At:      step.Site.Span(),
			Message: "the backward reaches other parameters than this optimizer's, so its step changes nothing",
			Help:    "Give the optimizer the parameters that the loss is computed from. No gradient flows from a deep copy to its original.",
			Trace: append([]finding.Step{analysis.Step(orphan.Leaf.Made, "%s", made)},
				analysis.Fails(orphan.Backward, step.Site, "gives the gradients to those")...),
		})
		return
	}
}

func report(pass *analysis.Pass, o *analysis.Optimizer, step *event.Step, g guard.Guard, found finding.Finding) {
	found.Trace = slices.Concat(
		[]finding.Step{analysis.Step(o.Made.Site, "the optimizer takes its parameters")},
		found.Trace,
		[]finding.Step{analysis.Step(step.Site, "none of them has a gradient")},
	)
	pass.Report(analysis.Claim{Guard: pass.Guards.And(g, step.Guard), Leads: []guard.Guard{g, step.Guard}, Silent: true}, found)
}
