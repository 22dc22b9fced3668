package project

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// Definers lists the files that may register something under a name.
func (x *Index) Definers(name string) []string {
	const most = 8
	if len(name) < 2 || strings.ContainsAny(name, " /") {
		return nil
	}
	folded := py.FoldName(name)
	return Shared(x, [2]string{"definers", folded}, func() (found []string) {
		word := NewWord(folded)
		for _, file := range x.Files {
			if len(found) < most && file.mayHoldFolded(word) && Memo(file, "registered", registeredNames)[folded] {
				found = append(found, file.Path)
			}
		}
		return found
	})
}

// registryStem is in every spelling of "register" and "registry" but capitals.
const registryStem = "egist"

// registeredNames finds the names under which running a file may enter something in a registry:
// its classes, its decorated functions, and the strings in its decorators and registrations.
func registeredNames(file *File) map[string]bool {
	names := map[string]bool{}
	addStrings := func(nodes ...syntax.Node) {
		for _, node := range nodes {
			syntax.Inspect(node, func(node syntax.Node) bool {
				if text, ok := summary.Literal(node); ok {
					names[py.FoldName(text)] = true
				}
				return true
			})
		}
	}
	for _, statement := range file.Tree().Body {
		switch s := statement.(type) {
		case *syntax.ClassDef:
			names[py.FoldName(s.Target.ID)] = true
			addStrings(s.Decorators...)
		case *syntax.FunctionDef:
			if len(s.Decorators) > 0 {
				names[py.FoldName(s.Target.ID)] = true
				addStrings(s.Decorators...)
			}
		case *syntax.ExprStmt, *syntax.Assign, *syntax.Deferred:
			if strings.Contains(s.Extent().In(file.File).Text(), registryStem) && registers(summary.OfNodes(s)) {
				addStrings(s)
			}
		}
	}
	return names
}

func registers(s *summary.Summary) bool {
	return slices.ContainsFunc(s.GlobalsRead, NamesRegistry) || slices.ContainsFunc(s.AttributesRead, NamesRegistry)
}

// NamesRegistry reports whether an identifier speaks of registering.
func NamesRegistry(name string) bool { return strings.Contains(name, registryStem) }
