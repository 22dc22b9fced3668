package plan

import (
	"slices"

	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

var autogradWord = project.NewWord("autograd")

// backwardWordsOf leaves out `grad`, which is common, where it cannot be autograd's.
func backwardWordsOf(file *project.File) []project.Word {
	if file.MayName(autogradWord) {
		return backwardWords
	}
	return backwardWords[1:]
}

// BackwardsIn finds a file's backward calls, by the outermost function that holds them; nil is the top level.
func BackwardsIn(file *project.File) map[*syntax.Function][]*syntax.Call {
	return project.Memo(file, "backwards", func(file *project.File) map[*syntax.Function][]*syntax.Call {
		words := backwardWordsOf(file)
		if !file.MayName(words...) {
			return nil
		}
		found := map[*syntax.Function][]*syntax.Call{}
		search := func(holder *syntax.Function, body []syntax.Stmt) {
			for _, statement := range body {
				syntax.Inspect(statement, func(node syntax.Node) bool {
					switch node := node.(type) {
					case *syntax.Call:
						if IsBackward(node) {
							found[holder] = append(found[holder], node)
						}
					case *syntax.Deferred:
						return file.MayNameIn(node.Range, words...)
					case *syntax.FunctionDef:
						return holder != nil
					}
					return true
				})
			}
		}
		search(nil, file.Tree().Body)
		for _, function := range file.FunctionsNaming(words...) {
			search(function, function.Code().Body)
		}
		return found
	})
}

var rootWords = slices.Concat(backwardWords[1:], collectiveWords, hookWords, []project.Word{autogradWord, forwardWord, mainWord})

// MayHoldRoot reports whether a file has the words of a root. Of code that does not parse, no more can be known.
func MayHoldRoot(file *project.File) bool {
	return source.IsNotebook(file.Path) || file.MayName(rootWords...)
}
