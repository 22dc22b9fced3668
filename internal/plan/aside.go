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

// IsVendored reports whether a script belongs to another project that was copied into this one, and is not run here.
// Its imports start from a folder further up, which the code outside imports as a package; and nothing launches it.
func IsVendored(index *project.Index, script *project.File) bool {
	if len(index.AllLaunches(script.Path)) > 0 || len(index.ConsoleFunctions(script.Path)) > 0 {
		return false
	}
	for dir := path.Dir(script.Path); strings.LastIndexByte(dir, '/') > 0; dir = path.Dir(dir) {
		if root := path.Dir(dir); importsFrom(script, path.Base(dir)) {
			name := project.NewWord(path.Base(root))
			return slices.ContainsFunc(index.Files, func(other *project.File) bool {
				return !strings.HasPrefix(other.Path, root+"/") && !source.IsTest(other.Path) && other.MayName(name) && importsFrom(other, strings.ReplaceAll(root, "/", "."))
			})
		}
	}
	return false
}

// importsFrom reports whether a file has an absolute import from within a package.
func importsFrom(file *project.File, dotted string) bool {
	return slices.ContainsFunc(summary.OfModule(file.Tree()).Imports, func(i *syntax.Import) bool {
		return i.Level == 0 && strings.HasPrefix(i.Module+".", dotted+".")
	})
}

// IsOnlyRun reports whether a file is a program that no other code imports or loads.
func IsOnlyRun(index *project.Index, file *project.File) bool {
	m := newImportable(file)
	return isProgram(index, file) && !MayBeLoaded(index, file) &&
		!slices.ContainsFunc(index.Files, func(other *project.File) bool { return other != file && m.isImportedBy(other) })
}

// IsBesideHooks reports whether a module has a framework's hooks, and neither they nor forward lead to a method of it.
func IsBesideHooks(file *project.File, method *syntax.Function) bool {
	for _, m := range modulesOf(file) {
		if m.forward.Class == method.Class {
			hooks := slices.DeleteFunc(slices.Clone(m.methods), func(f *syntax.Function) bool { return !IsHook(f) })
			return len(hooks) > 0 && !slices.Contains(m.reachable(hooks...), method)
		}
	}
	return false
}
