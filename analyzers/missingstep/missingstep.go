// Package missingstep finds an optimizer whose parameters get gradients, and that never steps.
package missingstep

import (
	_ "embed"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "missing-step",
	Summary: "Gradients are computed for an optimizer that never steps",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	if !pass.IsWhole() {
		return
	}
	optimizers := pass.Optimizers()
	anySteps := slices.ContainsFunc(optimizers, func(o *analysis.Optimizer) bool { return len(o.Steps) > 0 })
	for _, o := range optimizers {
		if len(o.Steps) > 0 || o.Made.Site == nil || mayUseGradients(pass, o) {
			continue
		}
		backward, gradient := trainingBackward(pass, o)
		if backward == nil {
			continue
		}
		// Where other optimizers step, this one's gradients may be a by-product, unless the loop clears them for it.
		cleared := zeroGradBeside(pass, o, backward)
		if cleared == nil && (anySteps || !isClearedInLoop(pass, o)) || hasUnrunStep(pass, o, backward, cleared) {
			continue
		}
		trace := []finding.Step{analysis.Step(o.Made.Site, "the optimizer takes its parameters")}
		trace = append(trace, analysis.Fails(backward, o.Made.Site, "gives them gradients")...)
		pass.Report(analysis.Claim{Guard: gradient.Guard, Leads: []guard.Guard{backward.Guard}, Silent: true}, finding.Finding{
			At:      backward.Site.Span(),
			Message: "this backward computes gradients for an optimizer that never steps, so its parameters never change",
			Help:    "Call the optimizer's `step()` after the backward.",
			Trace:   append(trace, analysis.Step(cleared, "they are cleared without having been used")),
		})
	}
}

// mayUseGradients reports whether anything else can apply the gradients, or shows that they are wanted for their own sake.
func mayUseGradients(pass *analysis.Pass, o *analysis.Optimizer) bool {
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.Step:
			if o.HoldsAny(e.Parameters) {
				return true
			}
		case *event.Callback:
			return true // it may be a hook on the gradients
		case *event.GradientUse:
			if e.Action == event.Read && o.HoldsAny(e.Leaves) {
				return true
			}
		}
	}
	return pass.MayCallAfter("step", o.Made.Clock, o.Objects...)
}

// trainingBackward returns the first backward in a loop that reaches the optimizer's leaves, and otherwise only parameters.
// One that reaches an input may run for that input's gradient.
func trainingBackward(pass *analysis.Pass, o *analysis.Optimizer) (*event.Backward, event.Gradient) {
	for backward := range event.Of[event.Backward](pass.Log) {
		at := slices.IndexFunc(backward.Gradients, func(g event.Gradient) bool { return o.Leaves[g.Leaf] })
		if at < 0 || !backward.Trains() || backward.Assumed || backward.ByFramework || backward.Pass == nil || backward.Clock < o.Made.Clock {
			continue
		}
		if !slices.ContainsFunc(backward.Gradients, func(g event.Gradient) bool { return !g.Leaf.IsParameter && !o.Leaves[g.Leaf] }) {
			return backward, backward.Gradients[at]
		}
	}
	return nil, event.Gradient{}
}

// zeroGradBeside returns a call of the optimizer's zero_grad in the backward's pass, or nil.
func zeroGradBeside(pass *analysis.Pass, o *analysis.Optimizer, backward *event.Backward) *site.Site {
	for cleared := range event.Of[event.OptimizerCleared](pass.Log) {
		if cleared.Optimizer == o.Made.Optimizer && cleared.Pass != nil && site.Within(backward.Pass, cleared.Pass) {
			return cleared.Site
		}
	}
	return nil
}

// isClearedInLoop tells a training loop from one that only times its backwards.
func isClearedInLoop(pass *analysis.Pass, o *analysis.Optimizer) bool {
	return event.Any(pass.Log, func(use *event.GradientUse) bool {
		return use.Action == event.Cleared && use.Pass != nil && o.HoldsAny(use.Leaves)
	})
}

// hasUnrunStep reports whether the files on the way may step the optimizer in code that the run never came to.
// The optimizer is known there by what it is assigned to, and cleared through.
func hasUnrunStep(pass *analysis.Pass, o *analysis.Optimizer, backward *event.Backward, cleared *site.Site) (found bool) {
	var names []string
	if assign, ok := o.Made.Site.Stmt.(*syntax.Assign); ok {
		names = append(names, summary.LastName(assign.Targets[0]))
	}
	if cleared != nil {
		if method := syntax.MethodOf(cleared.Node); method != nil {
			names = append(names, summary.LastName(method.Object))
		}
	}
	mayBeIt := func(e syntax.Expr) bool {
		name := summary.LastName(e)
		return name == "" || slices.Contains(names, name) || !slices.ContainsFunc(names, func(known string) bool { return known != "" })
	}
	pass.InspectFilesAround([]*site.Site{backward.Site, cleared, o.Made.Site}, func(_ *source.File, node syntax.Node) {
		if method := syntax.MethodOf(node); method != nil && method.Name == "step" {
			// A scaler's step takes the optimizer as its argument.
			args := node.(*syntax.Call).Args
			found = found || mayBeIt(method.Object) || len(args) > 0 && slices.Contains(names, summary.LastName(args[0].Value))
		}
	})
	return found
}
