package plan

import (
	"slices"
	"strings"

	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Functions are the roots for the backwards, collectives and hooks that no script reached.
func Functions(index *project.Index, reach Reach) []Root {
	roots := perFile(index, func(file *project.File) []Root { return unreachedIn(file, reach) })
	withBackward := func(r Root) bool { return r.Kind == Function && r.Trains }
	training := slices.DeleteFunc(slices.Clone(roots), func(r Root) bool { return !withBackward(r) })
	// A helper that calls backward says little without its callers.
	for level, latest := 0, training; level < precision.CallerLevels; level++ {
		latest = callers(index, reach, latest, training)
		if level > 0 {
			// This far up, a function that has run would mostly repeat itself.
			latest = slices.DeleteFunc(latest, func(r Root) bool { return reach.Entered[r.Function] })
		}
		training = append(training, latest...)
	}
	return append(slices.DeleteFunc(roots, withBackward), training...)
}

func unreachedIn(file *project.File, reach Reach) (roots []Root) {
	backwards := BackwardsIn(file)
	if len(backwards) == 0 && !file.MayName(collectiveWords...) && !file.MayName(hookWords...) {
		return nil
	}
	for _, function := range file.Functions() {
		switch {
		case IsHook(function) && !reach.Trained[function]:
			roots = append(roots, Root{Kind: Hook, File: file, Function: function, Trains: true})
		case slices.ContainsFunc(backwards[function], func(call *syntax.Call) bool { return !reach.Backwards[call] }):
			roots = append(roots, Root{Kind: Function, File: file, Function: function, Trains: true})
		case !reach.Entered[function] && file.MayNameIn(function.BodyRange, collectiveWords...) && callsMethod(function, collectives...):
			roots = append(roots, Root{Kind: Function, File: file, Function: function})
		}
	}
	return roots
}

func callsMethod(function *syntax.Function, names ...string) bool {
	s := summary.Of(function)
	return slices.ContainsFunc(names, func(name string) bool { return s.Calls.Has(name) && s.AttributesRead.Has(name) })
}

// isCommon reports whether a name means too many things to say, across files, which function is called.
func isCommon(name string) bool {
	return slices.Contains([]string{"forward", "backward", "step", "train", "update", "main", "run", "fit"}, name)
}

// callers finds, by name, the functions that call one of the given ones and are not among the known.
func callers(index *project.Index, reach Reach, of, known []Root) (found []Root) {
	seen := map[*syntax.Function]bool{}
	for _, r := range known {
		seen[r.Function] = true
	}
	searched := map[string]bool{}
	for _, callee := range of {
		name, count, files := callee.Function.Name, 0, index.Files
		if strings.HasPrefix(name, "__") || strings.HasPrefix(name, "test") || searched[name] {
			continue
		}
		if searched[name] = !isCommon(name); isCommon(name) {
			files = []*project.File{callee.File}
		}
		word := project.NewWord(name)
		for _, file := range files {
			for _, function := range file.FunctionsNaming(word) {
				// A function without parameters would only repeat the run that entered it.
				repeats := reach.Entered[function] && len(function.Params) == 0
				if !seen[function] && !repeats && count < precision.CallersPerName && summary.Of(function).Calls.Has(name) {
					seen[function] = true
					if count++; source.IsTest(file.Path) {
						count += precision.CallersPerTest - 1
					}
					found = append(found, Root{Kind: Function, File: file, Function: function, Trains: true})
				}
			}
		}
	}
	return found
}
