package engine_test

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"gradvet/internal/cases"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// FuzzEngine runs every rule on arbitrary projects, written as archives. The fuzzer reports a hang itself.
// A disguise other than 0 seeds the rewriting of some methods, which no change of bytes would arrive at.
func FuzzEngine(f *testing.F) {
	for _, c := range cases.All(f) {
		files := c.Trees[0].Files
		var archive txtar.Archive
		for _, path := range slices.Sorted(maps.Keys(files)) {
			archive.Files = append(archive.Files, txtar.File{Name: path, Data: []byte(files[path])})
		}
		f.Add(string(txtar.Format(&archive)), uint64(0))
	}
	f.Add(usesSpecialMethods, uint64(1))
	f.Add(usesHooks, uint64(1))
	f.Fuzz(func(t *testing.T, archive string, disguise uint64) {
		files, random := enginetest.Files(archive), rand.New(rand.NewPCG(disguise, 0))
		for _, path := range slices.Sorted(maps.Keys(files)) {
			if disguise != 0 {
				files[path] = disguiseSome(files[path], random)
			}
		}
		project := source.InMemory(files)
		for path := range project {
			if !fs.ValidPath(path) || path == "." {
				delete(project, path)
			}
		}
		for _, found := range enginetest.Analyze(t, project).Findings {
			checkShape(t, found)
		}
	})
}

// checkShape asserts what the front ends take for granted.
func checkShape(t *testing.T, found finding.Finding) {
	t.Helper()
	if found.Rule == "" || found.Message == "" || len(found.Trace) > finding.MaxTrace {
		t.Errorf("malformed finding: %+v", found)
	}
	places := []source.Span{found.At}
	for _, step := range found.Trace {
		places = append(places, step.At)
	}
	for _, fix := range found.Fixes {
		for _, edit := range fix.Edits {
			places = append(places, edit.At)
		}
	}
	for _, at := range places {
		if at.File == nil || at.Start < 0 || at.Start > at.End || at.End > len(at.File.Text) {
			t.Errorf("%s names bytes %d to %d, which lie outside its file", found.Rule, at.Start, at.End)
		}
	}
}
