package stalegraph

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// isSwitchedOff reports whether the fault needs a changed setting that does nothing there but skip the detach, as in
// `state.detach() if args.truncate else state`. The author has seen both ways, and ships the one that works.
func isSwitchedOff(pass *analysis.Pass, claim analysis.Claim, places ...*site.Site) bool {
	setting := pass.ChangedSetting(claim)
	return setting != "" && slices.ContainsFunc(places, func(at *site.Site) bool {
		return at != nil && at.Stmt != nil && syntax.Contains(at.Stmt, func(node syntax.Node) bool {
			choice, ok := node.(*syntax.Conditional)
			return ok && (detaches(choice.Then, choice.Else) || detaches(choice.Else, choice.Then)) && syntax.Contains(choice.Test, func(node syntax.Node) bool {
				return lastName(node) == setting
			})
		})
	})
}

// detaches reports whether an expression is the other's detach().
func detaches(e, other syntax.Expr) bool {
	method := syntax.MethodOf(e)
	return method != nil && method.Name == "detach" && lastName(other) != "" && lastName(method.Object) == lastName(other)
}
