package graphretained

import (
	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// fixes leave helpers alone, such as a meter's update: callers that were not run may pass plain numbers.
func fixes(kept *keptGraph, loop *site.Loop) []finding.Fix {
	store := kept.Store
	if loop.At == nil || loop.At.Caller != store.At.Caller {
		return nil
	}
	const title = "Keep it detached"
	if sum, ok := store.At.Stmt.(*syntax.AugAssign); ok && kept.Summed {
		return analysis.Fix(title, false, analysis.Detach(store.At.File, sum.Value, analysis.IsTensor))
	}
	if _, isName := store.Value.(*syntax.Name); isName && kept.IsTensor {
		return analysis.Fix(title, false, analysis.Detach(store.At.File, store.Value, analysis.IsTensor))
	}
	return nil
}
