//go:build repositories

package invariance

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gradvet/analyzers"
	"gradvet/internal/engine"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// The folders follow -args. Each must give the same findings and the same coverage in another layout.
func TestRepositoriesSurviveRelayout(t *testing.T) {
	if flag.NArg() == 0 {
		t.Fatal("name the folders of some repositories after -args")
	}
	for _, folder := range flag.Args() {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			sound, others := readRepository(t, folder)
			before, after := outline(t, sound, others), outline(t, relayout(t, reformat(t, sound)), others)
			for _, line := range before {
				if !slices.Contains(after, line) {
					t.Error("lost:", line)
				}
			}
			for _, line := range after {
				if !slices.Contains(before, line) {
					t.Error("new:", line)
				}
			}
		})
	}
}

// readRepository sets the Python files that parse in full apart from the others.
func readRepository(t *testing.T, folder string) (sound, others files) {
	root, err := filepath.Abs(folder)
	if err != nil {
		t.Fatal(err)
	}
	tree := source.NewSnapshot().Tree(root, math.MaxInt, nil)
	sound, others = files{}, files{}
	for _, path := range tree.Paths() {
		if file, err := tree.Read(path); err == nil && strings.HasSuffix(path, ".py") && parses(file) {
			sound[path] = file.Text
		} else if err == nil {
			others[path] = file.Text
		}
	}
	if len(sound)+len(others) == 0 {
		t.Fatal("no files")
	}
	return sound, others
}

func parses(file *source.File) bool {
	module, err := syntax.Parse(file)
	if err != nil {
		return false
	}
	inspect(module, func(syntax.Node) bool { return true })
	return len(module.Damage()) == 0
}

// outline lists the findings, and the state of each training step.
func outline(t *testing.T, sound, others files) (lines []string) {
	all := maps.Clone(others)
	maps.Copy(all, sound)
	for path, text := range sound {
		if !parses(source.NewFile(path, text)) {
			t.Fatalf("the rewrite broke %s", path)
		}
	}
	result, err := new(engine.Engine).Analyze(t.Context(), source.InMemory(all), engine.Options{Analyzers: analyzers.All()})
	if err != nil || len(result.Failures) > 0 {
		t.Fatal(err, result.Failures)
	}
	for _, found := range result.Findings {
		lines = append(lines, fmt.Sprint(found.At.File.Path, " ", found.Rule, " ", found.Severity, " ", bare(found.At.Text())))
	}
	for i, step := range result.Steps {
		lines = append(lines, fmt.Sprint(step.At.File.Path, " step ", i, " ", step.State))
	}
	return lines
}
