package inplaceonleaf

import (
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func fixes(pass *analysis.Pass, written *event.LeafWritten, at *site.Site) []finding.Fix {
	indent, _, alone := analysis.OwnLines(at.File, at.Stmt)
	if !alone || !onlyWrites(at) || changesSaved(pass, at) {
		return nil
	}
	deeper := "    "
	if strings.HasPrefix(indent, "\t") {
		deeper = "\t"
	}
	edits := pass.InsertUsing(at.File, at.Stmt.Extent().Start, "with %s():\n"+indent+deeper, "torch.no_grad")
	if sources := otherSources(at); edits != nil && sources != nil && feedsLoss(pass, written) {
		edits[0].Probed = analysis.WithoutGraphs(sources) + "\n" + indent + edits[0].Probed
	}
	return analysis.Fix("Write under `torch.no_grad()`", false, edits)
}

// onlyWrites reports whether the statement does nothing with the write's result, which no_grad would cut from the graph.
func onlyWrites(at *site.Site) bool {
	_, isExpression := at.Stmt.(*syntax.ExprStmt)
	return isExpression || analysis.IsSimple(at.Stmt) && at.Node == at.Stmt
}

// changesSaved reports whether the write also spoils what a backward needs, which no_grad does not prevent.
func changesSaved(pass *analysis.Pass, at *site.Site) bool {
	return event.Any(pass.Log, func(changed *event.SavedChanged) bool {
		return changed.Write.Site != nil && changed.Write.Site.Node == at.Node
	})
}

// feedsLoss reports whether a later backward reaches the leaf. What is written was then meant to train through it.
func feedsLoss(pass *analysis.Pass, written *event.LeafWritten) bool {
	return event.Any(pass.Log, func(backward *event.Backward) bool {
		return backward.Clock > written.Write.Clock && event.GradientOf(written.Leaf, backward.Gradients) != nil
	})
}

// otherSources gives the text of the values that are written, but for those computed from the target itself, as in a weight decay.
func otherSources(at *site.Site) (sources []string) {
	var target syntax.Expr
	var values []syntax.Expr
	switch node := at.Node.(type) {
	case *syntax.AugAssign:
		target, values = node.Target, []syntax.Expr{node.Value}
	case *syntax.Assign:
		target, values = node.Targets[0], []syntax.Expr{node.Value}
	case *syntax.Call:
		if method := syntax.MethodOf(node); method != nil {
			target = method.Object
		}
		for _, arg := range node.Args {
			values = append(values, arg.Value)
		}
	}
	if item, ok := target.(*syntax.Subscript); ok {
		target = item.Object
	}
	text := func(node syntax.Node) string { return node.Extent().In(at.File).Text() }
	for _, value := range values {
		if target == nil || !syntax.Contains(value, func(node syntax.Node) bool { return text(node) == text(target) }) {
			sources = append(sources, text(value))
		}
	}
	return sources
}
