package plan

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Scripts are the roots for the files that are run as programs, each with its first launch or else its defaults.
func Scripts(index *project.Index) []Root {
	training := trainingOf(index)
	return perFile(index, func(file *project.File) []Root {
		// Some rules need no backward, so a script that only uses PyTorch runs too.
		trains := training.files[file] || len(training.files) > 0 && callsByLookup(file) ||
			slices.ContainsFunc(index.ConsoleFunctions(file.Path), func(entry string) bool { return training.groups[entry] })
		if !trains && !strings.Contains(file.Text, "torch") {
			return nil
		}
		roots := waysToStart(index, Root{Kind: Script, File: file, Trains: trains})
		if len(roots) > 0 && !trains && !project.Memo(file, "imports torch", importsTorch) {
			return nil
		}
		return roots
	})
}

// waysToStart gives a file's first launch, or else the file itself if it is a program; and the console scripts that neither covers.
func waysToStart(index *project.Index, script Root) (roots []Root) {
	file, first := script.File, script
	launches := index.Launches(file.Path)
	if len(launches) > 0 {
		first.Launch, first.ShippedOnly = launches[0], !script.Trains
	}
	if first.Launch != nil || isProgram(index, file) {
		roots = append(roots, first)
	}
	runsAsMain := len(roots) > 0 && first.Entry() == ""
	for _, function := range index.ConsoleFunctions(file.Path) {
		launched := slices.ContainsFunc(launches, func(launch *settings.Launch) bool { return launch.Function == function })
		calledByMain := runsAsMain && summary.OfModule(file.Tree()).DottedCalls.Has(function)
		if script.Console = function; !launched && !calledByMain {
			roots = append(roots, script)
		}
	}
	return roots
}

// callsByLookup reports whether a file runs code that a string names, which no call graph can follow.
func callsByLookup(file *project.File) bool {
	return project.Memo(file, "looks up", func(file *project.File) bool {
		return len(leadsIn(file, file.Held(lookupWords), anyFunction, func(s *summary.Summary) bool { return s.Calls.HasAny(lookupCalls...) })) > 0
	})
}

// Run is what the first run of a script showed.
type Run struct {
	Steps int
	// CutShort says that its budget did not last.
	CutShort bool
	// LacksModule says that its model comes from a module that was not found.
	LacksModule bool
	// TrainsOnlyIfChanged says that each of its backwards needs a changed setting, as when the launch is one for testing.
	TrainsOnlyIfChanged bool
	// WantsConfig says that it read a configuration file that nothing names.
	WantsConfig bool
	// Selectors are its string settings.
	Selectors []heap.Selector
	Entered   map[*syntax.Function]bool
}

// Variants start a training script in its other ways. A costly script gets fewer.
func Variants(index *project.Index, first Root, run Run) (others []Root) {
	affordable := precision.VariantSteps/(run.Steps+1) - 1
	if other := first; first.RunsAlone() && usesTrainerOfProject(index, run.Entered) {
		other.Launched = true
		return []Root{other}
	}
	if !first.Trains || first.IsJob() {
		return nil
	}
	if affordable <= 0 {
		return secondTry(index, first, run)
	}
	for _, launch := range index.Launches(first.File.Path) {
		if other := first; launch != first.Launch && first.Console == "" {
			other.Launch, other.ShippedOnly = launch, len(others) > 0
			others = append(others, other)
		}
	}
	if run.WantsConfig {
		for _, config := range index.Configs(first.File.Path) {
			other := first
			other.Config, other.ShippedOnly = config, len(others) > 0
			others = append(others, other)
		}
	}
	return others[:min(len(others), affordable)]
}

// secondTry gives a costly script one more run, without other settings, if another launch may get further than its first.
func secondTry(index *project.Index, first Root, run Run) []Root {
	if first.Launch == nil || first.Console != "" {
		return nil
	}
	script, again := first.File.Path, first
	telling, others := index.MostTellingLaunch(script), index.Launches(script)[1:]
	switch again.ShippedOnly = true; {
	case telling != first.Launch && (run.CutShort || telling.MakesGroup() && !first.Launch.MakesGroup()):
		again.Launch = telling
	case run.LacksModule:
		again.Launch = index.FrontPageLaunch(script)
	case run.TrainsOnlyIfChanged && len(others) > 0:
		again.Launch = others[0]
	}
	if again.Launch == nil || again.Launch == first.Launch {
		return nil
	}
	return []Root{again}
}

var mainWord = project.NewWord("__main__")

// isProgram reports whether a file is written to be run.
func isProgram(index *project.Index, file *project.File) bool {
	if source.IsNotebook(file.Path) || len(BackwardsIn(file)[nil]) > 0 || file.MayName(mainWord) && project.Memo(file, "guarded", testsForMain) {
		return true
	}
	// Within a package, what stands at the top level sets the module up.
	inPackage := index.File(path.Join(path.Dir(file.Path), "__init__.py")) != nil
	return (!inPackage || len(BackwardsIn(file)) > 0) && project.Memo(file, "flat", worksAtTopLevel)
}

func testsForMain(file *project.File) bool {
	return slices.ContainsFunc(statementsOf(file), func(s statement) (found bool) {
		syntax.Inspect(s.node, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.Compare, *syntax.Logical, *syntax.Unary, *syntax.Sequence:
				return true
			}
			text, _ := summary.Literal(node)
			found = found || text == mainWord.Text
			return false
		})
		return found
	})
}

// worksAtTopLevel reports whether a file's top level has a loop or a bare call, or makes something trainable.
func worksAtTopLevel(file *project.File) bool {
	trainable := project.Words("parameters", "requires_grad", "requires_grad_", "nn")
	return slices.ContainsFunc(file.Tree().Body, func(node syntax.Stmt) bool {
		switch s := node.(type) {
		case *syntax.For, *syntax.While, *syntax.With:
			return true
		case *syntax.ExprStmt:
			call, isCall := s.Value.(*syntax.Call)
			return isCall && !declares(call)
		case *syntax.Assign, *syntax.Deferred, *syntax.AugAssign:
			return file.MayNameIn(s.Extent(), trainable...) && makesTrainable(s)
		}
		return false
	})
}

// declares reports whether a top-level call only sets a module up.
func declares(call *syntax.Call) bool {
	parts := strings.Split(summary.Dotted(call.Callee), ".")
	return slices.ContainsFunc(parts, func(name string) bool { return project.NamesRegistry(name) || slices.Contains(setUpNames, name) }) ||
		summary.OfNodes(call.Callee).Calls.Has("globals")
}

func makesTrainable(statement syntax.Stmt) (found bool) {
	inspectRun(statement, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Attribute:
			found = found || slices.Contains([]string{"parameters", "requires_grad", "requires_grad_"}, node.Name)
		case *syntax.Call:
			found = found || slices.Contains(strings.Split(summary.Dotted(node.Callee), "."), "nn") ||
				slices.ContainsFunc(node.Args, func(arg syntax.Arg) bool { return arg.Keyword == "requires_grad" })
		}
	})
	return found
}

// inspectRun visits all that is in a node, except annotations.
func inspectRun(node syntax.Node, visit func(syntax.Node)) {
	syntax.Inspect(node, func(node syntax.Node) bool {
		visit(node)
		assign, ok := node.(*syntax.Assign)
		if ok && assign.Annotation != nil && assign.Value != nil {
			inspectRun(assign.Targets[0], visit)
			inspectRun(assign.Value, visit)
		}
		return !ok || assign.Annotation == nil
	})
}

// importsTorch reports whether a file imports PyTorch, or a library that is named for it.
func importsTorch(file *project.File) bool {
	imports := func(s *summary.Summary) bool {
		return slices.ContainsFunc(s.Imports, func(i *syntax.Import) bool { return strings.Contains(i.Module, "torch") })
	}
	return imports(summary.OfModule(file.Tree())) || slices.ContainsFunc(file.FunctionsNaming(project.NewWord("import")), func(function *syntax.Function) bool {
		return imports(summary.Of(function))
	})
}
