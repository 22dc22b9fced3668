package inplaceonleaf

import (
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func fixes(pass *analysis.Pass, at *site.Site) []finding.Fix {
	indent, _, alone := analysis.OwnLines(at.File, at.Stmt)
	if !alone || !onlyWrites(at) || changesSaved(pass, at) {
		return nil
	}
	deeper := "    "
	if strings.HasPrefix(indent, "\t") {
		deeper = "\t"
	}
	edits := pass.InsertUsing(at.File, at.Stmt.Extent().Start, "with %s():\n"+indent+deeper, "torch.no_grad")
	return analysis.Fix("Write under `torch.no_grad()`", false, edits)
}

// onlyWrites reports whether the statement does nothing with the write's result, which no_grad would cut from the graph.
func onlyWrites(at *site.Site) bool {
	_, isExpression := at.Stmt.(*syntax.ExprStmt)
	return isExpression || analysis.IsSimple(at.Stmt) && at.Node == at.Stmt
}

// changesSaved reports whether the write also spoils what a backward needs, which no_grad does not prevent.
func changesSaved(pass *analysis.Pass, at *site.Site) bool {
	for changed := range event.Of[event.SavedChanged](pass.Log) {
		if written := changed.Write.Site; written != nil && written.Node == at.Node {
			return true
		}
	}
	return false
}
