package plan

import (
	"slices"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

var (
	marimoWord    = project.NewWord("marimo")
	spawningWords = project.Words("notebook_launcher", "init_process_group", "strategy")
)

// isNotebook recognises Jupyter's and marimo's.
func isNotebook(file *project.File) bool {
	return source.IsNotebook(file.Path) || file.MayName(marimoWord) && summary.OfModule(file.Tree()).DottedCalls.Has("marimo.App")
}

// RunsAlone reports whether a root is surely one process: no launcher starts a notebook, though it may spawn processes itself.
func (r Root) RunsAlone() bool {
	return !r.Launched && r.Launch == nil && isNotebook(r.File) && !project.Memo(r.File, "spawns", spawnsProcesses)
}

// Reports says whether a root's finding at a place counts. A notebook's own code is not to blame for what a launcher would do to it.
func (r Root) Reports(at source.Span) bool { return !r.Launched || at.File != r.File.File }

func spawnsProcesses(file *project.File) (spawns bool) {
	if !file.MayName(spawningWords...) {
		return false
	}
	for _, statement := range file.Tree().Body {
		inspectRun(statement, func(node syntax.Node) {
			if call, ok := node.(*syntax.Call); ok {
				name := summary.LastName(call.Callee)
				spawns = spawns || name == "notebook_launcher" || name == "init_process_group" ||
					slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool { return arg.Keyword == "strategy" })
			}
		})
	}
	return spawns
}

// usesTrainerOfProject reports whether a notebook ran a backward of the project's modules, which others may launch on several devices.
func usesTrainerOfProject(index *project.Index, entered map[*syntax.Function]bool) bool {
	for _, file := range index.Files {
		for function := range BackwardsIn(file) {
			if entered[function] && !isNotebook(file) {
				return true
			}
		}
	}
	return false
}
