package project

import (
	"path"
	"strings"
)

// method is a class's method that calls backward.
type method struct{ file, class string }

// tooCommon holds the names that mean too many things to say which method is called.
var tooCommon = map[string]bool{"forward": true, "backward": true, "step": true, "train": true, "update": true, "run": true, "fit": true}

func trainingMethodsOf(file *File) map[string]string {
	if !strings.Contains(file.Text, ".backward(") {
		return nil
	}
	module, err := file.Parse()
	if err != nil {
		return nil
	}
	classes := map[string]string{}
	for _, function := range module.Functions {
		if function.Class != nil && !tooCommon[function.Name] && strings.Contains(function.BodyRange.In(file.File).Text(), ".backward(") {
			classes[function.Name] = function.Class.Target.ID
		}
	}
	return classes
}

func (x *Index) findTrainingMethods() map[string][]method {
	methods := map[string][]method{}
	for _, file := range x.Files {
		for name, class := range Memo(file, "training methods", trainingMethodsOf) {
			methods[name] = append(methods[name], method{file.Path, class})
		}
	}
	return methods
}

// trainingMethod returns the only method of a name that calls backward, in the nearest folder around the caller that has any.
func (x *Index) trainingMethod(name, caller string) (found method) {
	candidates := x.trainingMethods()[name]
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

// TrainingMethod implements eval.Loader.
func (r *Reader) TrainingMethod(name, caller string) (file, class string) {
	found := r.trainingMethod(name, caller)
	r.Reads.methods[[2]string{name, caller}] = found
	return found.file, found.class
}
