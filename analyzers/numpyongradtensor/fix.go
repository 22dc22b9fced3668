package numpyongradtensor

import (
	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// fixes are safe: an array has no graph in any case.
func fixes(at *site.Site) []finding.Fix {
	call := analysis.CallAt(at, ".numpy")
	if call == nil {
		return nil
	}
	method := syntax.MethodOf(call)
	if method == nil {
		return nil
	}
	edits := analysis.MayBeTensor.Around(at.File, method.Object)
	return analysis.Fix("Detach it first", true, append(edits, analysis.Insert(at.File, method.End-int32(len("numpy")), "detach().")))
}
