package ddpreentrantcheckpoint

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

func fixes(pass *analysis.Pass, checkpoint *event.Checkpoint, wrapper *event.Wrapper) []finding.Fix {
	proposed := analysis.Fix("Use a non-reentrant checkpoint", false, nonReentrant(checkpoint))
	if wrapper.Framework == "" && isStatic(pass) {
		_, edits := analysis.WrapperOption(wrapper, "static_graph", "True")
		proposed = append(proposed, analysis.Fix("Declare the graph static", false, edits)...)
	}
	return proposed
}

func nonReentrant(checkpoint *event.Checkpoint) []finding.Edit {
	if checkpoint.Custom {
		return nil
	}
	if at := checkpoint.Enabled; at != nil {
		call := analysis.CallAt(at, "gradient_checkpointing_enable")
		if call == nil || len(call.Args) > 0 {
			return nil
		}
		return analysis.SetKeyword(at, call, "gradient_checkpointing_kwargs", `{"use_reentrant": False}`)
	}
	return analysis.SetKeyword(checkpoint.Site, analysis.CallAt(checkpoint.Site, "checkpoint", "checkpoint_sequential"), "use_reentrant", "False")
}

// isStatic reports whether one statement makes every backward, each reaches the same leaves on all its paths, and no_sync is not used.
func isStatic(pass *analysis.Pass) bool {
	var first *event.Backward
	reached := map[*event.Backward][]*event.Leaf{}
	for backward := range event.Of[event.Backward](pass.Log) {
		outer := backward
		for outer.Within != nil {
			outer = outer.Within.Outer
		}
		if first == nil {
			first = outer
		}
		for _, gradient := range backward.Gradients {
			if pass.Guards.Mentions(pass.Guards.Restrict(gradient.Guard, outer.Guard), analysis.Passing) {
				return false
			}
			reached[outer] = append(reached[outer], gradient.Leaf)
		}
	}
	for backward, leaves := range reached {
		if backward.Site == nil || !site.Same(backward.Site, first.Site) || !slices.Equal(leaves, reached[first]) {
			return false
		}
	}
	return first != nil && !slices.ContainsFunc(first.Site.Stack(), func(at *site.Site) bool { return skipsSync(pass, at.File) })
}

func skipsSync(pass *analysis.Pass, file *source.File) bool {
	return pass.FileContains(file, func(node syntax.Node) bool {
		return slices.Contains([]string{"no_sync", "require_backward_grad_sync"}, summary.LastName(node))
	})
}
