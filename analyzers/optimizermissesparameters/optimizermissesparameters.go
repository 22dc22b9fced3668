// Package optimizermissesparameters finds an optimizer that does not hold the tensors which are trained.
package optimizermissesparameters

import (
	_ "embed"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "optimizer-misses-parameters",
	Summary: "An optimizer holds parameters that have been replaced, or a tensor that is no leaf",
	Page:    page,
	Run:     run,
}

const help = "Make the optimizer after the last change to the model's parameters."

func run(pass *analysis.Pass) {
	for given := range event.Of[event.NonLeafOptimized](pass.Log) {
		reportNonLeaf(pass, given)
	}
	// Any later code may still hand the parameters to an optimizer.
	if !pass.IsWhole() {
		return
	}
	optimizers := pass.Optimizers()
	if len(optimizers) == 0 {
		return
	}
	orphans := pass.Orphans(optimizers)
	for _, o := range optimizers {
		if orphan, step := pass.Successor(o, orphans); orphan != nil {
			reportOrphan(pass, o, *orphan, step, guard.True, "this model is built after its optimizer, which goes on stepping the old one")
		}
		for grown := range event.Of[event.ModuleGrown](pass.Log) {
			if grown.Step.Optimizer == o.Made.Optimizer && !o.HasOthers {
				checkGrowth(pass, o, grown, orphans)
			}
		}
		for replaced := range event.Of[event.ParametersReplaced](pass.Log) {
			checkReplacement(pass, o, replaced)
		}
	}
}

func reportNonLeaf(pass *analysis.Pass, given *event.NonLeafOptimized) {
	made := given.Tensor.Made
	if made == nil {
		return
	}
	pass.Report(analysis.Claim{Guard: given.HasGradFn, Leads: []guard.Guard{given.Guard}}, finding.Finding{
		At:       made.Span(),
		Message:  analysis.Held(given.Tensor, "this tensor") + " is the result of an operation, and an optimizer takes only leaves",
		Predicts: "ValueError: can't optimize a non-leaf Tensor",
		Help:     "Compute, cast and move the first value without a graph, and call `requires_grad_()` or wrap it in `nn.Parameter` last.",
		Trace: append([]finding.Step{analysis.Step(made, "this is computed from a tensor that requires grad")},
			analysis.Via(given.Site, made, "the optimizer refuses it")...),
		Evidence: analysis.Evidence(given.Site),
	})
}

// checkGrowth looks for a parameter that took the place of another too late. If older ones are left out as well, that is a choice;
// and so may be a module that is merely added, such as a teacher.
func checkGrowth(pass *analysis.Pass, o *analysis.Optimizer, grown *event.ModuleGrown, orphans []analysis.Orphan) {
	if slices.ContainsFunc(orphans, func(orphan analysis.Orphan) bool {
		return orphan.Leaf.Born < o.Made.Clock && slices.Contains(grown.Kept, orphan.Leaf)
	}) {
		return
	}
	for _, orphan := range orphans {
		gained := event.GradientOf(orphan.Leaf, grown.Gained)
		// The summary of a part of a library's network is made when the project first names it.
		if gained == nil || orphan.Leaf.Summary {
			continue
		}
		replaces := pass.Guards.Or(grown.Lost, guard.Of(isInSummary(orphan.Leaf, grown.Kept)))
		if step := o.StepAfter(orphan.Backward.Clock); step != nil {
			message := analysis.Parameter(orphan.Leaf) + " is made after the optimizer has taken the model's parameters, so it is never updated"
			// A library's network is taken to use the layer that the project has put into it.
			orphan.Guard = pass.Guards.Sometimes(orphan.Guard, guard.Unproven)
			reportOrphan(pass, o, orphan, step, pass.Guards.And(replaces, gained.Guard), message)
		}
	}
}

// isInSummary reports whether a parameter was put inside a part of a library's network, whose summary stays though a layer has gone.
func isInSummary(leaf *event.Leaf, kept []*event.Leaf) bool {
	return slices.ContainsFunc(kept, func(other *event.Leaf) bool {
		part := other.Name[:strings.LastIndexByte(other.Name, '.')+1]
		return other.Summary && !other.Assumed && part != "" && strings.HasPrefix(leaf.Name, part)
	})
}

func reportOrphan(pass *analysis.Pass, o *analysis.Optimizer, orphan analysis.Orphan, step *event.Step, g guard.Guard, message string) {
	if pass.MayCallAfter("step", orphan.Leaf.Born, orphan.Leaf) {
		return
	}
	at := outsideConstructors(orphan.Leaf.Made)
	trace := []finding.Step{analysis.Step(o.Made.Site, "the optimizer takes its parameters"), analysis.Step(at, "new ones are made")}
	trace = append(trace, analysis.Fails(orphan.Backward, step.Site, "gives them gradients")...)
	pass.Report(analysis.Claim{
		Guard: pass.Guards.All(g, orphan.Guard, step.Guard), Leads: []guard.Guard{orphan.Backward.Guard, step.Guard}, Silent: true,
	}, finding.Finding{At: at.Span(), Message: message, Help: help, Trace: append(trace, analysis.Step(step.Site, "this step does not know them"))})
}

// outsideConstructors returns the call that builds the outermost of the objects under construction at a site.
func outsideConstructors(made *site.Site) *site.Site {
	for at := made; at != nil && at.Caller != nil; at = at.Caller {
		if at.Function != nil && at.Function.Name == "__init__" {
			made = at.Caller
		}
	}
	return made
}

// checkReplacement looks for a step of an optimizer that took parameters before a library swapped them.
func checkReplacement(pass *analysis.Pass, o *analysis.Optimizer, replaced *event.ParametersReplaced) {
	step := o.StepAfter(replaced.Clock)
	if step == nil || o.Made.Clock > replaced.Clock || pass.UnknownCaller("", replaced.Clock, step.Clock, o.Made.Optimizer) != nil {
		return
	}
	held := guard.False
	for _, g := range replaced.Leaves {
		if o.Leaves[g.Leaf] {
			held = pass.Guards.Or(held, g.Guard)
		}
	}
	for added := range event.Of[event.GroupAdded](pass.Log) {
		if added.Optimizer == o.Made.Optimizer && added.Clock > replaced.Clock {
			held = pass.Guards.Unless(held, added.Guard)
		}
	}
	pass.Report(analysis.Claim{
		Guard: pass.Guards.All(held, replaced.Guard, step.Guard), Leads: []guard.Guard{replaced.Guard, step.Guard}, Silent: true,
	}, finding.Finding{
		At:      o.Made.Site.Span(),
		Message: "this optimizer takes parameters that are replaced afterwards, so the model is never updated",
		Help:    help,
		Trace: []finding.Step{
			analysis.Step(o.Made.Site, "the optimizer takes the parameters"),
			analysis.Step(replaced.Site, "this puts new ones in their place"),
			analysis.Step(step.Site, "this step has only the old ones"),
		},
	})
}
