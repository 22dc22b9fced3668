package engine

import (
	"path"
	"reflect"
	"slices"
	"testing"

	"gradvet/internal/finding"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// An outcome outlives its run, whose memory the next run uses.
func TestAnOutcomeCannotPointIntoItsRun(t *testing.T) {
	ofRuns := []string{"py", "site", "event", "meta", "tensor", "guard"}
	// These are known to hold only parsed code, errors, and questions about the project. A trial is added after the run.
	trusted := []reflect.Type{
		reflect.TypeFor[syntax.Node](), reflect.TypeFor[*syntax.Function](), reflect.TypeFor[error](), reflect.TypeFor[project.Reads](), reflect.TypeFor[finding.Trial](),
	}
	seen := map[reflect.Type]bool{}
	var visit func(kind reflect.Type, way string)
	visit = func(kind reflect.Type, way string) {
		if seen[kind] || slices.Contains(trusted, kind) || path.Base(kind.PkgPath()) == "source" {
			return
		}
		seen[kind] = true
		switch kind.Kind() {
		case reflect.Interface, reflect.Func:
			t.Errorf("%s is a %s, which may hold anything", way, kind)
		case reflect.Map:
			visit(kind.Key(), way)
			visit(kind.Elem(), way)
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(kind.Elem(), way)
		case reflect.Struct:
			if slices.Contains(ofRuns, path.Base(kind.PkgPath())) || kind.Name() == "Loss" {
				t.Errorf("%s is a %s", way, kind)
				return
			}
			for field := range kind.Fields() {
				visit(field.Type, way+"."+field.Name)
			}
		}
	}
	visit(reflect.TypeFor[outcome](), "outcome")
}
