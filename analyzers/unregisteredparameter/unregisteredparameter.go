// Package unregisteredparameter finds parameters that a module uses but does not list.
package unregisteredparameter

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
	Name:     "unregistered-parameter",
	Summary:  "A module holds parameters that it does not register",
	Page:     page,
	Requires: event.Request{Details: event.PlainAttributes},
	Run:      run,
}

func run(pass *analysis.Pass) {
	for hidden := range event.Of[event.PlainAttribute](pass.Log) {
		leaves := unregistered(hidden)
		optimized := slices.ContainsFunc(hidden.Registered, func(leaf *event.Leaf) bool { return leaf.Optimized })
		// A module whose parameters nobody asks for is not being trained.
		if len(hidden.Registered) > 0 && !optimized && !slices.ContainsFunc(hidden.Registered, func(leaf *event.Leaf) bool { return leaf.Listed }) {
			continue
		}
		// Where no known optimizer has the module, an unknown one may have whatever was listed.
		if slices.ContainsFunc(leaves, func(leaf *event.Leaf) bool { return leaf.Optimized || leaf.Listed && !optimized }) ||
			pass.IsModule || !optimized && !pass.IsScript {
			continue
		}
		if backward, gradient := firstGradient(pass, leaves); backward != nil {
			report(pass, hidden, backward, gradient)
		}
	}
}

// unregistered lists the parameters of an attribute that its module should list, and does not.
func unregistered(attribute *event.PlainAttribute) []*event.Leaf {
	leaves := slices.Clone(attribute.Loose)
	if attribute.Container == "" {
		// A parameter that was made before the storing call has another owner.
		leaves = slices.DeleteFunc(leaves, func(leaf *event.Leaf) bool {
			return !slices.ContainsFunc(leaf.Made.Stack(), func(at *site.Site) bool { return at.Caller == attribute.Store.At.Caller })
		})
	}
	// A list around one module from elsewhere is the usual way to keep it unregistered on purpose.
	if len(attribute.Modules) != 1 || !attribute.Modules[0].IsOlder {
		for _, module := range attribute.Modules {
			leaves = append(leaves, module.Parameters...)
		}
	}
	return slices.DeleteFunc(leaves, func(leaf *event.Leaf) bool { return slices.Contains(attribute.Registered, leaf) })
}

func firstGradient(pass *analysis.Pass, leaves []*event.Leaf) (*event.Backward, event.Gradient) {
	for backward := range event.Of[event.Backward](pass.Log) {
		for _, gradient := range backward.Gradients {
			if !backward.IsGrad && !gradient.Leaf.Assumed && slices.Contains(leaves, gradient.Leaf) {
				return backward, gradient
			}
		}
	}
	return nil, event.Gradient{}
}

func report(pass *analysis.Pass, hidden *event.PlainAttribute, backward *event.Backward, gradient event.Gradient) {
	store := hidden.Store
	name := analysis.QuoteNode(store.At, store.Holder)
	found := finding.Finding{
		At:      store.At.Span(),
		Message: name + " is computed from an `nn.Parameter` and is not one itself, so it is never trained or saved",
		Help:    "Convert or compute first, and wrap the result in `nn.Parameter` last.",
		Trace:   []finding.Step{analysis.Step(gradient.Leaf.Made, "the parameter is made here"), analysis.Step(store.At, "the module does not register it")},
	}
	if hidden.Container != "" {
		class := "ModuleList"
		if hidden.Container == "dict" {
			class = "ModuleDict"
		}
		found.Message = name + " is a plain " + hidden.Container + ", so the parameters in it are never trained or saved"
		found.Help = "Use `nn." + class + "`, or `nn." + strings.Replace(class, "Module", "Parameter", 1) + "` for bare parameters."
		found.Fixes = fixes(pass, hidden, class)
	}
	found.Trace = append(found.Trace, analysis.Fails(backward, backward.Site, "gives it a gradient that no optimizer uses")...)
	pass.Report(analysis.Claim{Guard: pass.Guards.And(hidden.Guard, gradient.Guard), Leads: []guard.Guard{gradient.Guard}, Silent: true}, found)
}
