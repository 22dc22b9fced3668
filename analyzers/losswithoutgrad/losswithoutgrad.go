// Package losswithoutgrad finds a backward on a loss that has lost its graph.
package losswithoutgrad

import (
	_ "embed"
	"slices"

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
	Name:    "loss-without-grad",
	Summary: "Every path from the parameters to the loss is cut",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	reportConstants(pass)
	previous := 0 // the clock's reading at the latest backward that trained
	for backward := range event.Of[event.Backward](pass.Log) {
		switch {
		case backward.Assumed || backward.Within != nil:
		case backward.Frozen != nil && backward.Cut == nil:
			reportFrozen(pass, backward)
		// The terms that give the loss its graph may be missing only from the made-up run.
		case backward.Cut != nil && backward.Cut.NoGradAt == nil && !isCutOutright(backward) && !pass.Crashed && (pass.OnMadeUpObject || pass.IsTest && !pass.IsScript):
		case backward.Cut != nil && backward.Requires != guard.True:
			reportCrash(pass, backward, previous)
		case backward.Complete && !backward.IsGrad && isDisguised(pass, backward):
			reportDisguise(pass, backward)
		}
		if backward.Trains() {
			previous = backward.Clock
		}
	}
}

// isCutOutright reports whether the function that runs a backward, or has a helper run it, has itself just cut the whole loss.
func isCutOutright(backward *event.Backward) bool {
	for at := backward.Site; at != nil && backward.CutLast; at = at.Caller {
		if at.Function == backward.Cut.Site.Function {
			return true
		}
	}
	return false
}

// causeOf returns where a graph is cut, and by what.
func causeOf(cut *event.Cut) (*site.Site, string) {
	if cut.NoGradAt != nil {
		return cut.Site, "running with gradients off"
	}
	return cut.Site, analysis.Name(cut.Operation)
}

func cutSteps(cut *event.Cut, backward *event.Backward) []finding.Step {
	at, by := causeOf(cut)
	return append([]finding.Step{analysis.Step(cut.NoGradAt, "gradients are turned off")}, analysis.Via(at, backward.Site, "%s drops the graph", by)...)
}

const predicted = "RuntimeError: element 0 of tensors does not require grad and does not have a grad_fn"

const help = "Compute the loss from the model's output with differentiable operations, and with gradients on. Setting `requires_grad` on the loss only hides the fault."

// unseenGraph looks for unknown code since a reading of the clock that may give the loss a graph after all:
// the project's own can add a term to it, and a library's can do so only through a function of the project.
func unseenGraph(pass *analysis.Pass, since int, backward *event.Backward) (at *site.Site, found bool) {
	if checkpoint := pass.LibraryCheckpoint(since, backward.Clock); checkpoint != nil {
		return checkpoint.Enabled, true
	}
	for call := range event.Of[event.Unfollowed](pass.Log) {
		if since < call.Clock && call.Clock < backward.Clock && call.Method == "" && !call.Lasting && (!call.Installed || call.Reach == nil) {
			return call.Site, true
		}
	}
	return nil, false
}

func reportCrash(pass *analysis.Pass, backward *event.Backward, since int) {
	at, by := causeOf(backward.Cut)
	if backward.Cut.NoGradAt != nil {
		at = backward.Cut.NoGradAt
	}
	cut := pass.Regardless(pass.Guards.Not(backward.Requires), backward.Guard)
	// If the shipped program has this cut and a graph as well, the cut is not what another setting breaks.
	harmless := pass.Guards.Shipped(pass.Guards.All(backward.Guard, backward.Requires, backward.CutOn))
	cut = pass.Guards.Unless(cut, pass.Guards.Sometimes(harmless, guard.Opaque))
	claim := analysis.Claim{Guard: pass.Guards.And(cut, backward.CutOn), Leads: []guard.Guard{backward.Guard}}
	if unknown, found := unseenGraph(pass, since, backward); found {
		if pass.Holds(claim) {
			pass.Withhold(backward.Site, unknown.Span())
		}
		return
	}
	pass.Report(claim, finding.Finding{
		At:       at.Span(),
		Message:  by + " cuts the loss off from the parameters, so it has no graph",
		Predicts: predicted,
		Help:     help,
		Trace:    append(cutSteps(backward.Cut, backward), analysis.Fails(backward, at, "has nothing to differentiate")...),
		Evidence: analysis.Evidence(backward.Site),
	})
}

// isDisguised reports whether a backward before a step reaches only tensors that were made leaves
// after their graph was cut, and nothing uses their gradients.
func isDisguised(pass *analysis.Pass, backward *event.Backward) bool {
	isUseful := func(g event.Gradient) bool { return g.Leaf.Cut == nil || g.Leaf.Optimized }
	if len(backward.Gradients) == 0 || slices.ContainsFunc(backward.Gradients, isUseful) || pass.NextStep(backward.Clock) == nil {
		return false
	}
	isReached := func(g event.Gradient) bool { return event.GradientOf(g.Leaf, backward.Gradients) != nil }
	return !event.Any(pass.Log, func(use *event.GradientUse) bool {
		return use.Action == event.Read && slices.ContainsFunc(use.Leaves, isReached)
	})
}

func reportDisguise(pass *analysis.Pass, backward *event.Backward) {
	gradient := backward.Gradients[0]
	at, by := causeOf(gradient.Leaf.Cut)
	trace := append(cutSteps(gradient.Leaf.Cut, backward), analysis.Step(gradient.Leaf.Made, "`requires_grad` starts a new graph, without the parameters"))
	pass.Report(analysis.Claim{Guard: gradient.Guard, Leads: []guard.Guard{backward.Guard}, Silent: true}, finding.Finding{
		At:      at.Span(),
		Message: by + " cuts the loss off from the parameters, so nothing is trained",
		Help:    help,
		Trace:   append(trace, analysis.Fails(backward, at, "reaches no parameter")...),
	})
}
