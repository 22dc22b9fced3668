package plan

import (
	"sync"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// statement is a statement of a file's top level, apart from the bodies of the functions that it defines.
type statement struct {
	node syntax.Node
	// extent includes the decorators.
	extent  syntax.Range
	summary func() *summary.Summary
}

// statementsOf lists a file's top level. An if or a try counts as its parts, since it often chooses between definitions.
func statementsOf(file *project.File) []statement {
	return project.Memo(file, "statements", func(file *project.File) (all []statement) {
		for pending := append([]syntax.Stmt(nil), file.Tree().Body...); len(pending) > 0; pending = pending[1:] {
			switch s := pending[0].(type) {
			case *syntax.If:
				pending = append(append(append(pending, s.Test), s.Then...), s.Else...)
			case *syntax.Try:
				pending = append(append(append(pending, s.Body...), s.Else...), s.Finally...)
				for _, handler := range s.Handlers {
					pending = append(pending, handler.Body...)
				}
			default:
				all = append(all, newStatement(s))
			}
		}
		return all
	})
}

func newStatement(node syntax.Node) statement {
	s := statement{node: node, extent: node.Extent()}
	var decorators []syntax.Expr
	switch node := node.(type) {
	case *syntax.ClassDef:
		decorators = node.Decorators
	case *syntax.FunctionDef:
		decorators, s.extent.End = node.Decorators, node.Function.BodyRange.Start
	}
	if len(decorators) > 0 {
		s.extent.Start = decorators[0].Extent().Start
	}
	s.summary = sync.OnceValue(func() *summary.Summary {
		if deferred, ok := node.(*syntax.Deferred); ok {
			return summary.OfTopLevel(deferred.Code().Body...)
		}
		return summary.OfTopLevel(node)
	})
	return s
}

// lead gives the names under which a statement passes on the functions and classes that it refers to.
func (s statement) lead(file *project.File) lead {
	l := lead{file: file}
	switch node := s.node.(type) {
	case *syntax.ClassDef:
		l.sure = classSymbols(file, node)
	case *syntax.FunctionDef:
		return leadOf(file, node.Function)
	case *syntax.Import:
		l.sure = []symbol{{file, node.Target.ID, asGlobal}}
	case *syntax.Assign, *syntax.Deferred:
		// A table or an alias passes a function on. What a call returns is a script's own variable.
		if own := s.summary(); len(own.Calls) == 0 || len(own.Calls) == 1 && own.Calls.HasAny("dict", "partial") {
			for _, name := range own.GlobalsWritten {
				l.sure = append(l.sure, symbol{file, name, asGlobal})
			}
		}
	}
	return l
}
