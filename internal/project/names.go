package project

import (
	"slices"

	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// nameQuestion asks whether some code of a file treats a name in a certain way.
type nameQuestion struct {
	path, name string
	binds      bool
}

// Binds implements eval.Loader.
func (r *Reader) Binds(path, name string) bool {
	return r.code(path) != nil && Ask(r, nameQuestion{path, name, true}, answerOfName)
}

// Uses implements eval.Loader.
func (r *Reader) Uses(path, name string) bool {
	return r.code(path) != nil && Ask(r, nameQuestion{path, name, false}, answerOfName)
}

type usedAnywhere string

// AnyUses implements host.Files.
func (r *Reader) AnyUses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return Ask(r, usedAnywhere(name), func(x *Index, name usedAnywhere) bool {
			return Shared(x, name, func() bool {
				word := NewWord(string(name))
				return slices.ContainsFunc(x.Files, func(file *File) bool {
					return file.MayName(word) && answerOfName(x, nameQuestion{file.Path, string(name), false})
				})
			})
		})
	})
}

func answerOfName(x *Index, q nameQuestion) bool {
	file := x.File(q.path)
	if file == nil {
		return false
	}
	return Memo(file, q, func(file *File) bool {
		if q.name == "*" {
			top := summary.OfModule(file.Tree())
			return top.SetsComputedAttributes || slices.ContainsFunc(top.Imports, func(i *syntax.Import) bool { return i.Member == "*" })
		}
		word := NewWord(q.name)
		if !file.MayName(word) {
			return false
		}
		test := func(s *summary.Summary) bool {
			if q.binds {
				return s.GlobalsWritten.Has(q.name)
			}
			return s.GlobalsRead.Has(q.name) || s.AttributesRead.Has(q.name)
		}
		return test(summary.OfModule(file.Tree())) || slices.ContainsFunc(file.FunctionsNaming(word), func(function *syntax.Function) bool {
			return (!q.binds || file.MayNameIn(function.BodyRange, globalWord)) && test(summary.Of(function))
		}) || !q.binds && slices.ContainsFunc(file.Tree().Body, func(statement syntax.Stmt) bool {
			_, deferred := statement.(*syntax.Deferred)
			return deferred && file.MayNameIn(statement.Extent(), word) && test(summary.OfNodes(statement))
		})
	})
}

var globalWord = NewWord("global")
