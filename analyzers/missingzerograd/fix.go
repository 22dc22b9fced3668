package missingzerograd

import (
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// fixes clear the gradients after the step; or, if something still uses them then, before the next backward.
func fixes(pass *analysis.Pass, step, backward analysis.Touch) []finding.Fix {
	call := analysis.CallAt(step.Site, ".step")
	if call == nil || len(call.Args) > 0 {
		return nil
	}
	optimizer := strings.TrimSuffix(call.Callee.Extent().In(step.Site.File).Text(), "step")
	if strings.Contains(optimizer, "(") { // A call would be made twice.
		return nil
	}
	if !usedAfter(pass, step.Step) && !mentionsGradAfter(pass, step.Site) {
		return analysis.Fix("Clear the gradients after the step", false, analysis.LineAfter(step.Site, optimizer+"zero_grad()"))
	}
	if !stepsAfterEachBackward(pass, step.Site, backward.Site) {
		return nil
	}
	return analysis.Fix("Clear the gradients before the backward", false, analysis.LineBefore(backward.Site, optimizer+"zero_grad()"))
}

// usedAfter reports whether the gradients that a statement's steps apply are read, or applied by another optimizer, before another backward.
func usedAfter(pass *analysis.Pass, first *event.Step) bool {
	for _, history := range pass.Histories() {
		applied := false
		for _, touch := range history.Touches {
			switch {
			case touch.Backward != nil:
				applied = false
			case touch.Step != nil && touch.Site != nil && touch.Site.Node == first.Site.Node:
				applied = true
			case applied && (touch.Is(event.Read) || touch.Is(event.Replaced) || touch.Step != nil && touch.Step.Optimizer != first.Optimizer):
				return true
			}
		}
	}
	return false
}

// mentionsGradAfter covers the reads that a run does not show, such as those of an assertion.
func mentionsGradAfter(pass *analysis.Pass, step *site.Site) (mentions bool) {
	pass.InspectFile(step.File, func(node syntax.Node) bool {
		if extent := node.Extent(); extent.End <= step.Stmt.Extent().End || step.Function != nil && extent.Start >= step.Function.End {
			return false
		}
		attribute, ok := node.(*syntax.Attribute)
		mentions = mentions || ok && attribute.Name == "grad"
		return !mentions
	})
	return mentions
}

// stepsAfterEachBackward reports whether each backward of the run is the one statement's, and has a step of its own after it.
func stepsAfterEachBackward(pass *analysis.Pass, step, backward *site.Site) bool {
	if backward == nil || backward.Function != step.Function || backward.File != step.File || !analysis.IsSimple(backward.Stmt) {
		return false
	}
	for call := range event.Of[event.Backward](pass.Log) {
		next := pass.NextStep(call.Clock)
		if call.Site == nil || call.Site.Node != backward.Node || next == nil || next.Site == nil || next.Site.Node != step.Node ||
			next.Pass != call.Pass || !pass.Guards.Implies(call.Guard, next.Guard) {
			return false
		}
	}
	return true
}
