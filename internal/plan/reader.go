package plan

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// Reader adds the questions about training to a run's access to the project.
type Reader struct {
	*project.Reader
	// leads caches what a run asks at many calls.
	leads map[*syntax.Function]nearness
}

// NewReader returns a reader that has read nothing yet.
func NewReader(index *project.Index) Reader {
	return Reader{index.NewReader(), map[*syntax.Function]nearness{}}
}

// nearness says how sure it is that a function leads to a training step.
type nearness struct{ byNames, byCallGraph bool }

// LeadsToGoal reports whether a function of the project may lead to a training step, as far as the names of its calls tell.
func (r Reader) LeadsToGoal(function *syntax.Function) bool { return r.nearness(function).byNames }

// IsNearGoal reports whether the call graph has a way from a function to a training step.
func (r Reader) IsNearGoal(function *syntax.Function) bool { return r.nearness(function).byCallGraph }

func (r Reader) nearness(function *syntax.Function) nearness {
	near, known := r.leads[function]
	if !known {
		near = project.Ask(r.Reader, function, func(index *project.Index, function *syntax.Function) nearness {
			t := trainingOf(index)
			return nearness{t.leadsTo(function), t.functions[function] || startsTraining(summary.Of(function))}
		})
		r.leads[function] = near
	}
	return near
}

// method is a class's method that calls backward.
type method struct{ file, class string }

// TrainingMethod returns the only method of a name that calls backward, in the nearest folder around the caller that has any.
func (r Reader) TrainingMethod(name, caller string) (file, class string) {
	found := project.Ask(r.Reader, [2]string{name, caller}, func(index *project.Index, asked [2]string) method {
		return nearest(trainingMethods(index)[asked[0]], asked[1])
	})
	return found.file, found.class
}

func trainingMethods(index *project.Index) map[string][]method {
	return project.Shared(index, "training methods", func() map[string][]method {
		methods := map[string][]method{}
		for _, file := range index.Files {
			backwards := BackwardsIn(file)
			if len(backwards) == 0 {
				continue
			}
			for _, function := range file.Functions() {
				if function.Class == nil || isCommon(function.Name) || len(backwards[function]) == 0 || !summary.Of(function).Calls.Has("backward") {
					continue
				}
				// Of a file's several, the last stands for all.
				others := slices.DeleteFunc(methods[function.Name], func(m method) bool { return m.file == file.Path })
				methods[function.Name] = append(others, method{file.Path, function.Class.Target.ID})
			}
		}
		return methods
	})
}

func nearest(candidates []method, caller string) (found method) {
	for dir := path.Dir(caller); len(candidates) > 0; dir = path.Dir(dir) {
		count := 0
		for _, candidate := range candidates {
			if dir == "." || strings.HasPrefix(candidate.file, dir+"/") {
				found, count = candidate, count+1
			}
		}
		if count == 1 {
			return found
		}
		if count > 1 || dir == "." || dir == "/" {
			break
		}
	}
	return method{}
}
