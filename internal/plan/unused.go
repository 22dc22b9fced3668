package plan

import (
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// IsUnused reports whether nothing leads to the definition that holds a function: not the top level of its file,
// no import, and no decorator, which may register it.
func IsUnused(index *project.Index, file *project.File, function *syntax.Function) bool {
	users, isRun := usersIn(file, function)
	if isRun || len(index.ConsoleFunctions(file.Path)) > 0 {
		return false
	}
	module := moduleName(file.Path)
	words := project.Words(append([]string{module}, users...)...)
	reaches := func(i *syntax.Import) bool {
		// Modules are told by their last name. One that the project lacks may be this one under a former name.
		from := i.Module[strings.LastIndexByte(i.Module, '.')+1:]
		if slices.Contains(users, i.Member) {
			return from == module || !slices.ContainsFunc(index.Files, func(other *project.File) bool { return moduleName(other.Path) == from })
		}
		return i.Member == module || from == module && (i.Member == "" || i.Member == "*")
	}
	return !slices.ContainsFunc(index.Files, func(other *project.File) bool {
		return other != file && slices.ContainsFunc(summariesNaming(other, words), func(s *summary.Summary) bool { return slices.ContainsFunc(s.Imports, reaches) })
	})
}

// usersIn names the top-level definition that holds a function, and those of its file that use it, directly or through each other.
// It also reports whether importing or running the file does anything with one of them.
func usersIn(file *project.File, function *syntax.Function) (users []string, isRun bool) {
	body := file.Tree().Body
	for known := -1; known < len(users); {
		known = len(users)
		for _, statement := range body {
			name, isDecorated := definedBy(statement)
			extent := statement.Extent()
			holds := extent.Start <= function.Start && function.End <= extent.End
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
