package wrapperattribute

import (
	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// fixes leave calls alone: a method that computes a loss would then bypass the wrapper.
func fixes(read *event.WrapperAttribute) []finding.Fix {
	attribute, ok := read.Site.Node.(*syntax.Attribute)
	if !ok || attribute.Name != read.Name || read.Wrapped.Guard != guard.True {
		return nil
	}
	edits := analysis.IsWrapper.Around(read.Site.File, attribute.Object)
	return analysis.Fix("Read it from `.module`", false, append(edits, analysis.Insert(read.Site.File, attribute.End-int32(len(read.Name)), "module.")))
}
