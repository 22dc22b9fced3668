package plan

import (
	"slices"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// IsStep reports whether a backward call in a function is a training step, rather than a part of another backward.
func IsStep(function *syntax.Function, call *syntax.Call) bool {
	if function != nil && isAutogradMethod(function) {
		return false
	}
	// super().backward(loss) hands the step on.
	inner, isCall := call.Callee.(*syntax.Attribute).Object.(*syntax.Call)
	return !isCall || summary.LastName(inner.Callee) != "super"
}

// HooksIn lists a file's methods that have the name of a framework's hook for the loss.
func HooksIn(file *project.File) []*syntax.Function {
	if !file.MayName(hookWords...) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Functions()), func(function *syntax.Function) bool { return !IsHook(function) })
}

// CallSite is a call in a file. Its function is the outermost around it, and nil at the top level.
type CallSite struct {
	File     *project.File
	Function *syntax.Function
	Call     *syntax.Call
}

// CallsOf lists the calls of a name outside test files.
func CallsOf(index *project.Index, name string) []CallSite {
	return project.Shared(index, [2]string{"calls", name}, func() (sites []CallSite) {
		word := project.NewWord(name)
		for _, file := range index.Files {
			if source.IsTest(file.Path) || !file.MayName(word) {
				continue
			}
			search := func(function *syntax.Function, statement syntax.Stmt) {
				syntax.Inspect(statement, func(node syntax.Node) bool {
					if call, ok := node.(*syntax.Call); ok && summary.LastName(call.Callee) == name {
						sites = append(sites, CallSite{file, function, call})
					}
					_, defines := node.(*syntax.FunctionDef)
					return (!defines || function != nil) && file.MayNameIn(node.Extent(), word)
				})
			}
			for _, statement := range file.Tree().Body {
				search(nil, statement)
			}
			for _, function := range file.FunctionsNaming(word) {
				for _, statement := range function.Code().Body {
					search(function, statement)
				}
			}
		}
		return sites
	})
}

// SharedFolders counts the leading folders that two paths have in common.
func SharedFolders(a, b string) (count int) {
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}
