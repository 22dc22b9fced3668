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
		// An optimizer whose module is not used at all, and has no double, has been switched off on purpose.
		if use := o.UsedAfter(o.Made.Clock); use != nil && use.Site != nil {
			reportUsed(pass, o, use, uncalled)
		} else {
			reportDouble(pass, o, optimizers)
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
func reportUsed(pass *analysis.Pass, o *analysis.Optimizer, use *event.Operation, uncalled source.Span) {
	step := o.Steps[len(o.Steps)-1]
	found := finding.Finding{
		At:      step.Site.Span(),
		Message: "no backward reaches this optimizer's parameters, so its step changes nothing",
		Help:    "Call `backward()` on a loss that is computed from them, with no `detach()`, `.data` or `item()` on the way.",
		Trace:   analysis.Via(use.Site, step.Site, "this uses them, and no backward runs its graph"),
	}
	if uncalled.File != nil {
		found.At, found.Message = uncalled, analysis.Quote(uncalled)+" is not called, so the optimizer's step changes nothing"
		found.Help = "Add the parentheses."
		found.Trace = append(found.Trace, finding.Step{At: uncalled, Message: "this only names the method"})
	}
	report(pass, o, step, use.Guard, found)
}

// reportDouble covers parameters in whose place the loss uses others, which no optimizer holds.
func reportDouble(pass *analysis.Pass, o *analysis.Optimizer, optimizers []*analysis.Optimizer) {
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
