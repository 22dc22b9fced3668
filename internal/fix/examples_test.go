package fix_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"gradvet/internal/cases"
	"gradvet/internal/check"
	"gradvet/internal/check/checktest"
	"gradvet/internal/fix"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

// example is an archive of testdata/fixes. Its comment is "rule: why", and its file "changes" has
// the lines that the fixes remove and add. That is empty where no fix is right.
type example struct {
	name, rule, changes string
	files               checktest.Files
}

func examples(t *testing.T) (all []example) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(cases.Repository(t), "testdata", "fixes", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		e := example{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), files: checktest.Files{}}
		e.rule, _, _ = strings.Cut(string(archive.Comment), ":")
		for _, file := range archive.Files {
			e.files[file.Name] = string(file.Data)
		}
		e.changes = e.files["changes"]
		delete(e.files, "changes")
		all = append(all, e)
	}
	return all
}

// fix gives the files after --fix --unsafe-fixes. The selected rules may be nil.
func (e example) fix(t *testing.T, selected []string) map[string]string {
	t.Helper()
	folder, checker, snapshot := checktest.Write(t, e.files), check.New(), source.NewSnapshot()
	request := check.Request{Paths: []string{folder}, Isolated: true, DeferFixes: true}
	request.Overrides.Select = selected
	lint := func(snapshot *source.Snapshot) (*check.Result, error) {
		return checker.Check(t.Context(), snapshot, request)
	}
	result, err := lint(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(result.Findings, func(found check.Finding) bool { return found.Rule == e.rule }) {
		t.Fatalf("%s has no %s finding", e.name, e.rule)
	}
	outcome, err := fix.Fixer{Check: lint, Load: os.ReadFile, Unsafe: true}.Run(t.Context(), snapshot, result)
	if err != nil || outcome.Withheld > 0 {
		t.Fatalf("%s: %v, with %d fixes offered in vain", e.name, err, outcome.Withheld)
	}
	files := maps.Clone(e.files)
	for _, change := range outcome.Changes {
		files[source.Relative(folder, change.Abs)] = string(change.After)
	}
	return files
}

var changedLine = regexp.MustCompile(`(?m)^[+-][^+\n-].*\n`)

// Selecting one rule must not blind the trial to the others.
func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			for _, selected := range [][]string{nil, {e.rule}} {
				var changes []string
				fixed := e.fix(t, selected)
				for _, path := range slices.Sorted(maps.Keys(fixed)) {
					changes = append(changes, changedLine.FindAllString(report.Patch(path, []byte(e.files[path]), []byte(fixed[path])), -1)...)
				}
				if got := strings.Join(changes, ""); got != e.changes {
					t.Errorf("with the rules %v, got\n%swant\n%s", selected, got, e.changes)
				}
			}
		})
	}
}

// The reset lies in another file than the store, behind a patched forward and a framework's test.
func TestReportedListIsClearedAfterEveryBackward(t *testing.T) {
	all := cases.All(t)
	bug, _ := all[slices.IndexFunc(all, func(c cases.Case) bool { return c.Name == "reported/notes-cleared-only-on-sync" })].Tree(cases.Bug)
	fixed := example{name: "notes", rule: "stale-graph", files: bug.Files}.fix(t, nil)
	want := regexp.MustCompile(`painter_notes.forget\(\)\s+guide_notes.forget\(\)\s+if accelerator.sync_gradients:\s+updates`)
	if !want.MatchString(fixed["main.py"]) || fixed["restyle/sharing.py"] != bug.Files["restyle/sharing.py"] {
		t.Errorf("got %v", fixed)
	}
}

// An editor checks at each keystroke, and must not pay for trials then.
func TestDeferredFixesAreNotOfferedUntried(t *testing.T) {
	folder := checktest.Write(t, checktest.Files{"main.py": "import torch\ny = torch.ones(2, requires_grad=True).exp()\ny += 1\ny.sum().backward()\n"})
	result, err := check.New().Check(t.Context(), source.NewSnapshot(), check.Request{Paths: []string{folder}, Isolated: true, DeferFixes: true})
	if err != nil || len(result.Findings) != 1 || result.Findings[0].Fixes != nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	if err := result.SettleFixes(t.Context()); err != nil || len(result.Findings[0].Fixes) != 1 {
		t.Errorf("got %+v, %v", result.Findings[0].Fixes, err)
	}
}
