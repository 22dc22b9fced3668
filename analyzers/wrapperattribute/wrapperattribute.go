// Package wrapperattribute finds reads of a module's attribute from the DataParallel or DDP around it.
package wrapperattribute

import (
	_ "embed"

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
	Name:    "wrapper-attribute",
	Summary: "An attribute of the inner module is read from its parallel wrapper",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for read := range event.Of[event.WrapperAttribute](pass.Log) {
		g, wrapped := read.Guard, read.Wrapped
		// If an unknown test decides on the wrapper, another may be the same test in other words.
		if pass.Guards.Mentions(wrapped.Guard, guard.Opaque) {
			g = pass.Regardless(g, wrapped.Guard)
		}
		who, help := "the model is wrapped", "Read it from `.module`, or keep a reference to the model from before it is wrapped."
		if read.Framework != "" {
			who = read.Framework + " wraps the model"
		}
		if read.Framework == "Accelerate" {
			help = "Read it from `unwrap_model(...)` of the accelerator."
		}
		found := finding.Finding{
			At:       read.Site.Span(),
			Message:  "`" + read.Name + "` is read from a `" + read.Class + "`, which does not pass on the attributes of its module",
			Predicts: "AttributeError: '" + read.Class + "' object has no attribute '" + read.Name + "'",
			Help:     help,
			Trace:    append([]finding.Step{analysis.Step(wrapped.Site, "%s", who)}, analysis.Via(read.Site, wrapped.Site, "the wrapper has no `%s`", read.Name)...),
			Fixes:    fixes(read),
			Evidence: analysis.Evidence(read.Site),
		}
		// Between two of its calls, the real caller may unwrap the model.
		found.Speculative = pass.IsMadeUp(site.Crossing(wrapped.Pass, read.Pass))
		pass.Report(analysis.Claim{Guard: g, Leads: []guard.Guard{wrapped.Guard}, Group: readerOf(read)}, found)
	}
}

// reader is a function, or the top level of a file, that takes one wrapper for its module.
type reader struct {
	wrapped  source.Span
	file     *source.File
	function *syntax.Function
}

func readerOf(read *event.WrapperAttribute) any {
	if read.Site == nil {
		return nil
	}
	return reader{read.Wrapped.Site.Span(), read.Site.File, read.Site.Function}
}
