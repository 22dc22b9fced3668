package plan

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Target is code that no script has reached. Its clues only decide which ways of starting a script are tried first:
// whether one leads there is settled by running it.
type Target struct {
	File     *project.File
	Function *syntax.Function
	index    *project.Index
	// clues weighs, by folded name, the definitions and modules through which the code can be reached.
	clues map[string]int
	// definitions lists those of the clues that are classes and functions, nearest first.
	definitions []definition
}

type definition struct {
	file *project.File
	name string
}

// NewTarget gathers the clues for a function.
func NewTarget(index *project.Index, file *project.File, function *syntax.Function) *Target {
	const nearest, mostFiles = 3, 6
	t := &Target{File: file, Function: function, index: index, clues: map[string]int{}}
	name := function.Name
	if function.Class != nil {
		name = function.Class.Target.ID
	}
	t.add(definition{file, name}, nearest)
	t.addUsers(file, nearest)
	for weight := nearest - 1; weight > 0; weight-- {
		words := t.words()
		users := slices.DeleteFunc(slices.Clone(index.Files), func(other *project.File) bool {
			return source.IsTest(other.Path) || !other.MayName(words...) || slices.ContainsFunc(t.definitions, func(d definition) bool { return d.file == other })
		})
		slices.SortStableFunc(users, func(a, b *project.File) int {
			return SharedFolders(b.Path, file.Path) - SharedFolders(a.Path, file.Path)
		})
		for _, user := range users[:min(len(users), mostFiles)] {
			t.addUsers(user, weight)
		}
	}
	return t
}

func (t *Target) add(d definition, weight int) {
	t.definitions = append(t.definitions, d)
	for _, name := range []string{d.name, moduleName(d.file.Path)} {
		t.clues[fold(name)] = max(t.clues[fold(name)], weight)
	}
}

func (t *Target) words() (words []project.Word) {
	for _, d := range t.definitions {
		words = append(words, project.NewWord(d.name))
	}
	return words
}

// addUsers adds the definitions of a file that use one which is known, directly or through each other.
func (t *Target) addUsers(file *project.File, weight int) {
	const mostDefinitions = 48
	for known := 0; known < len(t.definitions) && len(t.definitions) < mostDefinitions; {
		known = len(t.definitions)
		words := t.words()
		for _, statement := range file.Tree().Body {
			var name *syntax.Name
			switch s := statement.(type) {
			case *syntax.ClassDef:
				name = s.Target
			case *syntax.FunctionDef:
				name = s.Target
			}
			if name == nil || slices.Contains(t.definitions, definition{file, name.ID}) || !file.MayNameIn(statement.Extent(), words...) {
				continue
			}
			s := summary.OfNodes(statement)
			if slices.ContainsFunc(words, func(word project.Word) bool { return s.GlobalsRead.Has(word.Text) || s.AttributesRead.Has(word.Text) }) {
				t.add(definition{file, name.ID}, weight)
			}
		}
	}
}

func moduleName(file string) string {
	if path.Base(file) == "__init__.py" {
		return path.Base(path.Dir(file))
	}
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// fold lets "image-model" match ImageModel.
func fold(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer("_", "", "-", "")

// exactMatch is the least score of a text that is one of the clues.
const exactMatch = 10

// score says how strongly a value, or the last part of a dotted one, points at the target.
func (t *Target) score(value string) (best int) {
	const shortest = 3
	value = fold(value[strings.LastIndexByte(value, '.')+1:])
	if weight := t.clues[value]; weight > 0 {
		return exactMatch * weight
	}
	for clue, weight := range t.clues {
		if min(len(clue), len(value)) >= shortest && (strings.Contains(clue, value) || strings.Contains(value, clue)) {
			best = max(best, 2*weight+min(len(clue), len(value))*3/max(len(clue), len(value)))
		}
	}
	return best
}
