package inplaceonsaved

import (
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

const outOfPlace = "Make the operation out of place"

// fixes turn the write onto a new tensor. The trial checks that nothing reads the old one afterwards.
func fixes(changed *event.SavedChanged, at *site.Site) []finding.Fix {
	switch node := at.Node.(type) {
	case *syntax.AugAssign:
		if item, ok := node.Target.(*syntax.Subscript); ok {
			return cloneFirst(at, item.Object)
		}
		return analysis.Fix(outOfPlace, false, spellOut(at.File, node))
	case *syntax.Assign:
		// If the statement saves the tensor, it would save the copy too.
		if item, ok := node.Targets[0].(*syntax.Subscript); ok && !passesThrough(changed.Saver.Site, at.Stmt) {
			return cloneFirst(at, item.Object)
		}
	case *syntax.Call:
		if slices.ContainsFunc(node.Args, func(arg syntax.Arg) bool { return arg.Keyword == "inplace" }) {
			return turnOff(at, node, changed.Write.Layer != nil)
		}
		if method, ok := node.Callee.(*syntax.Attribute); ok && changed.Write.Layer == nil && strings.HasSuffix(method.Name, "_") {
			return cloneFirst(at, method.Object)
		}
	}
	return nil
}

// spellOut turns `x += y` into `x = x + y`.
func spellOut(file *source.File, update *syntax.AugAssign) []finding.Edit {
	target := update.Target.Extent().In(file).Text()
	operator := strings.Index(file.Text[update.Target.Extent().End:update.Value.Extent().Start], string(update.Op)+"=")
	if operator < 0 || strings.Contains(target, "(") { // A call would be made twice.
		return nil
	}
	start := int(update.Target.Extent().End) + operator
	edits := []finding.Edit{{
		At:     source.Span{File: file, Start: start, End: start + len(update.Op) + 1},
		Text:   "= " + target + " " + string(update.Op),
		Probed: "= " + analysis.IsAbandoned.Of(target) + " " + string(update.Op),
	}}
	if _, constant := update.Value.(*syntax.Constant); !constant && !analysis.IsPrimary(update.Value) {
		edits = append(edits, analysis.Insert(file, update.Value.Extent().Start, "("), analysis.Insert(file, update.Value.Extent().End, ")"))
	}
	return edits
}

// turnOff sets inplace=False in the call of a function, or of a layer's constructor.
func turnOff(at *site.Site, call *syntax.Call, isLayer bool) []finding.Fix {
	edits, input := analysis.SetKeyword(at, call, "inplace", "False"), call.Args[0]
	statement, _ := at.Stmt.(*syntax.ExprStmt)
	switch {
	case isLayer:
		return analysis.Fix(outOfPlace, false, append(edits, analysis.AbandonsInput.Around(at.File, call)...))
	case input.Stars != 0 || input.Keyword != "" && input.Keyword != "input":
		return nil
	case statement != nil && statement.Value == call:
		return cloneFirst(at, input.Value) // Out of place, the statement would do nothing.
	}
	return analysis.Fix(outOfPlace, false, append(edits, analysis.IsAbandoned.Around(at.File, input.Value)...))
}

func cloneFirst(at *site.Site, target syntax.Expr) []finding.Fix {
	name, ok := target.(*syntax.Name)
	// An assignment must not make the name a new local.
	if !ok || !analysis.IsSimple(at.Stmt) || name.Scope == syntax.Global && at.Function != nil || name.Depth > 0 ||
		name.Scope == syntax.Local && at.Function == nil {
		return nil
	}
	line := name.ID + " = " + name.ID + ".clone()"
	probed := name.ID + " = " + analysis.IsAbandoned.Of(name.ID) + ".clone()"
	return analysis.Fix("Write to a copy of `"+name.ID+"`", false, analysis.Probed(analysis.LineBefore(at, line), line, probed))
}

func passesThrough(at *site.Site, statement syntax.Stmt) bool {
	return slices.ContainsFunc(at.Stack(), func(call *site.Site) bool { return call.Stmt == statement })
}
