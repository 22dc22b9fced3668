//go:build pytorch

package fix_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/check"
	"gradvet/internal/fix"
	"gradvet/internal/source"
)

// Each fix that a failing case is offered, not only the best one, must make PyTorch run it to the end.
func TestOfferedFixesRemoveTheCrash(t *testing.T) {
	var mended []cases.Case
	for _, c := range cases.All(t) {
		bug, ok := c.Tree(cases.Bug)
		if !ok {
			continue
		}
		folder := t.TempDir()
		if err := bug.Write(folder); err != nil {
			t.Fatal(err)
		}
		for choice := 0; ; choice++ {
			files, offered := applyChoice(t, c, folder, choice)
			if !offered {
				break
			}
			for path, text := range bug.Files {
				if _, changed := files[path]; !changed {
					files[path] = text
				}
			}
			fixed := cases.Case{Name: fmt.Sprintf("%s/fix-%d", c.Name, choice+1), Spec: c.Spec, Trees: []cases.Tree{{Kind: cases.Fixed, Files: files}}}
			mended = append(mended, fixed)
		}
	}
	if len(mended) == 0 {
		t.Fatal("no case is offered a fix")
	}
	cases.Confirm(t, mended)
}

// applyChoice fixes a project as --unsafe-fixes would, but prefers each finding's fix of the given rank.
// It returns the changed files, and whether any finding has such a fix.
func applyChoice(t *testing.T, c cases.Case, folder string, choice int) (files map[string]string, offered bool) {
	t.Helper()
	fixer := fix.Fixer{Load: os.ReadFile, Unsafe: true, Check: func(snapshot *source.Snapshot) (*check.Result, error) {
		result, err := check.New().Check(t.Context(), snapshot, check.Request{Paths: []string{folder}, Isolated: true})
		if err != nil {
			return nil, err
		}
		for i, found := range result.Findings {
			if choice < len(found.Fixes) {
				result.Findings[i].Fixes, offered = found.Fixes[choice:], true
			}
		}
		return result, nil
	}}
	snapshot := source.NewSnapshot()
	result, err := fixer.Check(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	if !offered {
		return nil, false
	}
	outcome, err := fixer.Run(t.Context(), snapshot, result)
	if err != nil {
		t.Fatal(err)
	}
	if outcome.Fixed == 0 {
		t.Errorf("%s: fix %d does not remove its finding", c.Name, choice+1)
		return nil, false
	}
	// A fix of another finding cannot mend the case's own fault, if that has none.
	if slices.ContainsFunc(outcome.Remaining.Findings, func(f check.Finding) bool { return f.Rule == c.Rule }) &&
		!slices.ContainsFunc(result.Findings, func(f check.Finding) bool { return f.Rule == c.Rule && len(f.Fixes) > 0 }) {
		return nil, false
	}
	files = map[string]string{}
	for _, change := range outcome.Changes {
		files[filepath.ToSlash(source.Relative(folder, change.Abs))] = string(change.After)
	}
	return files, true
}

func TestFixedExamplesRun(t *testing.T) {
	var mended []cases.Case
	for _, e := range examples(t) {
		if e.changes != "" {
			fixed := cases.Tree{Kind: cases.Fixed, Files: e.fix(t, nil)}
			mended = append(mended, cases.Case{Name: e.name, Spec: cases.Spec{Rule: e.rule, Why: "It was fixed."}, Trees: []cases.Tree{fixed}})
		}
	}
	cases.Confirm(t, mended)
}
