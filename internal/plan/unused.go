package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// IsUnused reports whether nothing leads to the definition that holds a function: not the top level of its file,
// no decorator, which may register it, and no import but those of code that is unused itself.
func IsUnused(index *project.Index, file *project.File, function *syntax.Function) bool {
	search := useSearch{index: index, seen: map[*syntax.Import]bool{}}
	return !search.isUsed(file, nil, function.Range)
}

// MayBeLoaded reports whether a file may be loaded without an import statement: by a string, or by a computed name.
func MayBeLoaded(index *project.Index, file *project.File) bool {
	m := newImportable(file)
	isNear := func(other *project.File) bool {
		namesParent := func(end rune) bool { return strings.Contains(other.Text, m.parent.Text+string(end)) }
		return other.MayName(m.name) || path.Dir(other.Path) == m.dir || other.MayName(m.parent) && strings.ContainsFunc(`."'`, namesParent)
	}
	return m.isInSettings(index) || slices.ContainsFunc(index.Files, func(other *project.File) bool {
		return other != file && (other.MayName(m.name) && m.isQuotedIn(other.Text) || isNear(other) && callsByLookup(other))
	})
}

// IsExported reports whether a file's package imports from it, and so offers it to users.
func IsExported(index *project.Index, file *project.File) bool {
	own := index.File(path.Join(path.Dir(file.Path), "__init__.py"))
	return own != nil && slices.ContainsFunc(summary.OfModule(own.Tree()).Imports, func(i *syntax.Import) bool {
		return i.Module[strings.LastIndexByte(i.Module, '.')+1:] == moduleName(file.Path)
	})
}

// IsModuleWithMain reports whether a file has a test for `__main__`, and code other than tests imports it.
func IsModuleWithMain(index *project.Index, file *project.File) bool {
	m := newImportable(file)
	return file.MayName(mainWord) && project.Memo(file, "guarded", testsForMain) && slices.ContainsFunc(index.Files, func(other *project.File) bool {
		return other != file && !source.IsTest(other.Path) && m.isImportedBy(other)
	})
}

// dottedString matches a string that holds a dotted name, or one such as "package.module:name".
var dottedString = regexp.MustCompile(`["'}][\w.:]+["'{]`)

// isQuotedIn is isSpeltIn without the import statements, which spell a module too.
func (m importable) isQuotedIn(text string) bool {
	return m.isSpeltIn(text) && slices.ContainsFunc(dottedString.FindAllString(text, -1), m.isSpeltIn)
}

// mostImports is where the search for a use gives up, and takes the code to be used.
const mostImports = 50

// useSearch follows imports backwards, from a definition to code that runs.
type useSearch struct {
	index *project.Index
	seen  map[*syntax.Import]bool
}

// isUsed reports whether anything leads to some globals of a file, or to the definition around a place in it.
func (u useSearch) isUsed(file *project.File, globals []string, place syntax.Range) bool {
	users, isRun := usersIn(file, globals, place)
	if isRun || len(u.index.ConsoleFunctions(file.Path)) > 0 {
		return true
	}
	module := moduleName(file.Path)
	words := project.Words(append([]string{module}, users...)...)
	for _, other := range u.index.Files {
		if other == file {
			continue
		}
		for _, s := range summariesNaming(other, words) {
			if slices.ContainsFunc(s.Imports, func(i *syntax.Import) bool { return u.reaches(i, module, users) && u.isImportUsed(other, i, users) }) {
				return true
			}
		}
	}
	return false
}

// reaches tells modules by their last name. One that the project lacks may be this one under a former name.
func (u useSearch) reaches(i *syntax.Import, module string, users []string) bool {
	from := i.Module[strings.LastIndexByte(i.Module, '.')+1:]
	if slices.Contains(users, i.Member) {
		return from == module || !slices.ContainsFunc(u.index.Files, func(other *project.File) bool { return moduleName(other.Path) == from })
	}
	return i.Member == module || from == module && (i.Member == "" || i.Member == "*")
}

// isImportUsed reports whether anything leads to what an import binds. A star binds the exported names.
func (u useSearch) isImportUsed(file *project.File, i *syntax.Import, exported []string) bool {
	if u.seen[i] {
		return false
	}
	u.seen[i] = true
	if len(u.seen) > mostImports || source.IsTest(file.Path) || isProgram(u.index, file) || callsByLookup(file) || u.isImportedPackage(file) {
		return true
	}
	if i.Member != "*" && i.Target != nil {
		exported = []string{i.Target.ID}
	}
	place := i.Range
	if slices.Contains(summary.OfModule(file.Tree()).Imports, i) {
		place = syntax.Range{}
	}
	return u.isUsed(file, exported, place) || MayBeLoaded(u.index, file)
}

// isImportedPackage reports whether a file is a package that others import from. What it exports has users beyond the project.
func (u useSearch) isImportedPackage(file *project.File) bool {
	dir, isPackage := strings.CutSuffix(file.Path, "__init__.py")
	name := moduleName(file.Path)
	leadsInto := func(i *syntax.Import) bool {
		outer, _, found := strings.Cut("/"+strings.ReplaceAll(i.Module, ".", "/")+"/"+i.Member+"/", "/"+name+"/")
		return found && strings.HasSuffix("/"+dir, outer+"/"+name+"/")
	}
	return isPackage && slices.ContainsFunc(u.index.Files, func(other *project.File) bool {
		return !strings.HasPrefix(other.Path, dir) &&
			slices.ContainsFunc(summariesNaming(other, project.Words(name)), func(s *summary.Summary) bool { return slices.ContainsFunc(s.Imports, leadsInto) })
	})
}

// usersIn adds to some globals of a file the top-level definition around a place, and those that use them, directly or through each other.
// It also reports whether importing or running the file does anything with one of them.
func usersIn(file *project.File, globals []string, place syntax.Range) (users []string, isRun bool) {
	body, users := file.Tree().Body, slices.Clone(globals)
	for known := -1; known < len(users); {
		known = len(users)
		for _, statement := range body {
			name, isDecorated := definedBy(statement)
			extent := statement.Extent()
			holds := place.Start < place.End && extent.Start <= place.Start && place.End <= extent.End
			if slices.Contains(users, name) || !holds && !names(file, statement, users) {
				continue
			}
			if name == "" || isDecorated {
				return users, true
			}
			users = append(users, name)
		}
	}
	return users, false
}

func definedBy(statement syntax.Stmt) (name string, isDecorated bool) {
	switch s := statement.(type) {
	case *syntax.ClassDef:
		return s.Target.ID, len(s.Decorators) > 0
	case *syntax.FunctionDef:
		return s.Target.ID, len(s.Decorators) > 0
	}
	return "", false
}

func names(file *project.File, statement syntax.Stmt, globals []string) bool {
	return len(globals) > 0 && file.MayNameIn(statement.Extent(), project.Words(globals...)...) && summary.OfNodes(statement).GlobalsRead.HasAny(globals...)
}

// summariesNaming summarises the parts of a file that may name one of some words.
func summariesNaming(file *project.File, words []project.Word) []*summary.Summary {
	if !file.MayName(words...) {
		return nil
	}
	all := []*summary.Summary{summary.OfModule(file.Tree())}
	for _, function := range file.FunctionsNaming(words...) {
		all = append(all, summary.Of(function))
	}
	return all
}

// groupMakers are the calls and the libraries through which a program gets a process group.
var groupMakers = []string{
	"init_process_group", "DistributedDataParallel", "init_device_mesh",
	"accelerate", "deepspeed", "transformers", "lightning", "pytorch_lightning", "lightning_fabric", "mmcv", "mmengine", "detectron2", "ray",
}

// MayMakeGroup reports whether any code of the project may set up a process group.
func MayMakeGroup(index *project.Index) bool {
	words := project.Words(groupMakers...)
	return slices.ContainsFunc(index.Files, func(file *project.File) bool {
		return slices.ContainsFunc(summariesNaming(file, words), func(s *summary.Summary) bool {
			return s.Calls.HasAny(groupMakers...) || slices.ContainsFunc(s.Imports, func(i *syntax.Import) bool {
				library, _, _ := strings.Cut(i.Module, ".")
				return slices.Contains(groupMakers, library) || slices.Contains(groupMakers, i.Member)
			})
		})
	})
}
