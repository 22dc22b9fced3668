// Package inplaceonsaved finds in-place writes to tensors that a backward still needs.
package inplaceonsaved

import (
	_ "embed"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "inplace-on-saved",
	Summary: "An in-place write changes a tensor that the backward needs",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if changed.Write.Kind == event.ByOperation {
			report(pass, changed)
		}
	}
}

func report(pass *analysis.Pass, changed *event.SavedChanged) {
	write, saver := changed.Write, changed.Saver
	at := analysis.Place(write.Operation)
	if at == nil {
		return
	}
	role := "an input"
	if changed.IsOutput {
		role = "its output"
	}
	found := finding.Finding{
		At:       at.Span(),
		Message:  analysis.Name(write.Operation) + " overwrites a tensor that " + analysis.Name(saver) + " saved for the backward",
		Predicts: analysis.ChangedInPlace,
		Help: "Use the out-of-place form, or `clone()` the tensor before it is saved or before it is written. " +
			"`no_grad` and `detach()` do not help, and `.data` gives a wrong gradient.",
		Fixes:    fixes(write, at),
		Evidence: analysis.Evidence(changed.Backward.Site),
	}
	if _, assigns := at.Stmt.(*syntax.Assign); assigns && at.Node == at.Stmt && passesThrough(saver.Site, at.Stmt) {
		found.Fixes = nil // the statement would save the copy too
	}
	if changed.IsOutput {
		found.Evidence.Node = saver.Node
	}
	how := "changes it in place"
	if write.Through {
		how += ", through a view or an alias of the same memory"
	}
	found.Trace = analysis.Via(saver.Site, write.Site, "%s saves %s", analysis.Name(saver), role)
	if layer := analysis.Place(saver); layer != saver.Site && site.Same(saver.Site, write.Site) {
		found.Trace = []finding.Step{analysis.Step(layer, "%s saves %s", analysis.Name(saver), role)}
	}
	found.Trace = append(found.Trace, analysis.Via(write.Site, saver.Site, "%s %s", analysis.Name(write.Operation), how)...)
	found.Trace = append(found.Trace, analysis.Fails(changed.Backward, changed.Backward.Site, "needs the old values")...)
	pass.Report(analysis.Claim{
		Guard: changed.Guard, Leads: []guard.Guard{saver.Guard, write.Guard, changed.Backward.Guard}, Assumes: analysis.Assumptions(saver),
	}, found)
}

// fixes make the write out of place. None is safe: whoever else holds the tensor no longer sees the change.
func fixes(write *event.Write, at *site.Site) []finding.Fix {
	const title = "Make the operation out of place"
	text := func(node syntax.Node) string { return node.Extent().In(at.File).Text() }
	switch node := at.Node.(type) {
	case *syntax.AugAssign:
		if item, ok := node.Target.(*syntax.Subscript); ok {
			return cloneFirst(at, item.Object)
		}
		operand := text(node.Value)
		switch node.Value.(type) {
		case *syntax.Name, *syntax.Attribute, *syntax.Call, *syntax.Subscript, *syntax.Constant:
		default:
			operand = "(" + operand + ")"
		}
		replacement := text(node.Target) + " = " + text(node.Target) + " " + string(node.Op) + " " + operand
		return analysis.Fix(title, false, []finding.Edit{{At: at.Span(), Text: replacement}})
	case *syntax.Assign:
		if item, ok := node.Targets[0].(*syntax.Subscript); ok {
			return cloneFirst(at, item.Object)
		}
	case *syntax.Call:
		for _, arg := range node.Args {
			if arg.Keyword == "inplace" {
				return analysis.Fix(title, false, analysis.SetKeyword(at, node, "inplace", "False"))
			}
		}
		if method, ok := node.Callee.(*syntax.Attribute); ok && write.Layer == nil && strings.HasSuffix(method.Name, "_") {
			return cloneFirst(at, method.Object)
		}
	}
	return nil
}

func cloneFirst(at *site.Site, target syntax.Expr) []finding.Fix {
	name, ok := target.(*syntax.Name)
	if !ok || !analysis.IsSimple(at.Stmt) || name.Scope == syntax.Global && at.Function != nil || name.Depth > 0 ||
		name.ID == "torch" || name.Scope == syntax.Local && at.Function == nil {
		return nil
	}
	return analysis.Fix("Write to a copy of `"+name.ID+"`", false, analysis.LineBefore(at, name.ID+" = "+name.ID+".clone()"))
}

func passesThrough(at *site.Site, statement syntax.Stmt) bool {
	return slices.ContainsFunc(at.Stack(), func(call *site.Site) bool { return call.Stmt == statement })
}
