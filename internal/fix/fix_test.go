package fix_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gradvet/internal/check"
	"gradvet/internal/check/checktest"
	"gradvet/internal/finding"
	"gradvet/internal/fix"
	"gradvet/internal/source"
)

// plan works out the fixes for a path; meanwhile runs between the analysis and the fixing.
func plan(t *testing.T, abs string, unsafe bool, meanwhile func()) fix.Outcome {
	t.Helper()
	checker, _ := checktest.New()
	lint := func(snapshot *source.Snapshot) (*check.Result, error) {
		return checker.Check(t.Context(), snapshot, check.Request{Paths: []string{abs}})
	}
	snapshot := source.NewSnapshot()
	result, err := lint(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	meanwhile()
	outcome, err := fix.Fixer{Check: lint, Load: os.ReadFile, Unsafe: unsafe}.Run(t.Context(), snapshot, result)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestFixes(t *testing.T) {
	for name, test := range map[string]struct {
		before, after    string
		unsafe           bool
		fixed, remaining int
	}{
		"safe only":           {"crash()\r\ndrift()\r\n", "fine()\r\ndrift()\r\n", false, 1, 1},
		"unsafe too":          {"crash(); drift()", "fine(); fine()", true, 2, 0},
		"one reveals another": {"crash(a, b); crash(c, d, crash())", "fine(a, b); fine(c, d, fine())", false, 3, 0},
		"fix does not help":   {"crash()\nstubborn()\ncrash()", "fine()\nstubborn()\nfine()", false, 2, 1},
		"idle comments": {
			"# gradvet: ignore[crash] why\na  # gradvet: ignore[drift]\nb  # gradvet: ignore[drift] # noqa\ndrift()  # gradvet: ignore[crash, drift] why\n",
			"a\nb  # noqa\ndrift()  # gradvet: ignore[drift] why\n", true, 4, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := checktest.Write(t, checktest.Files{"a.py": test.before})
			outcome := plan(t, dir, test.unsafe, func() {})
			if err := outcome.Changes[0].Write(); err != nil {
				t.Fatal(err)
			}
			if got := checktest.Read(t, dir, "a.py"); got != test.after || outcome.Fixed != test.fixed || len(outcome.Remaining.Findings) != test.remaining {
				t.Errorf("got %q with %d fixed and %d left", got, outcome.Fixed, len(outcome.Remaining.Findings))
			}
			if again := plan(t, dir, test.unsafe, func() {}); len(again.Changes) != 0 {
				t.Errorf("a second run gives %q", again.Changes[0].After)
			}
		})
	}
}

func TestOnlyNamedFilesAreFixed(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{"a.py": "origin()", "b.py": "crash()"})
	if outcome := plan(t, filepath.Join(dir, "a.py"), true, func() {}); len(outcome.Changes) != 0 || len(outcome.Remaining.Findings) != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestChangedFileIsLeftAlone(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{"a.py": "crash()", "b.py": "crash()"})
	outcome := plan(t, dir, false, func() { checktest.WriteIn(t, dir, checktest.Files{"a.py": "# new\ncrash()"}) })
	if !errors.Is(outcome.Refused[filepath.Join(dir, "a.py")], source.ErrChanged) || len(outcome.Changes) != 1 {
		t.Fatalf("got %+v", outcome)
	}
	checktest.WriteIn(t, dir, checktest.Files{"b.py": "newer"})
	if err := outcome.Changes[0].Write(); !errors.Is(err, source.ErrChanged) || checktest.Read(t, dir, "b.py") != "newer" {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("something was left behind: %v", entries)
	}
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{"real.py": "old"})
	target, link := filepath.Join(dir, "real.py"), filepath.Join(dir, "link.py")
	if err := errors.Join(os.Chmod(target, 0o750), os.Symlink("real.py", link), fix.WriteFile(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(target); err != nil || info.Mode() != 0o750 || checktest.Read(t, dir, "real.py") != "new" {
		t.Errorf("got %v, %v", info, err)
	}
	if _, err := os.Readlink(link); err != nil {
		t.Error(err)
	}
	if err := os.Chmod(target, 0o444); err != nil {
		t.Fatal(err)
	}
	if err := fix.WriteFile(link, nil); err == nil {
		t.Error("a read-only file was replaced")
	}
}

func TestMergeSharesEqualEditsAndDefersClashes(t *testing.T) {
	file := source.NewFile("a.py", "0123456789")
	choice := func(start, end int, text string) fix.Choice {
		return fix.Choice{Fix: finding.Fix{Edits: []finding.Edit{{At: source.Span{File: file, Start: start, End: end}, Text: text}}}}
	}
	taken, edits := fix.Merge([]fix.Choice{choice(5, 7, "a"), choice(5, 7, "a"), choice(6, 9, "b"), choice(1, 1, "c"), choice(1, 1, "d")})
	if len(taken) != 3 || len(edits) != 2 || edits[0].Text != "c" || edits[1].Text != "a" {
		t.Errorf("got %d choices and %+v", len(taken), edits)
	}
}
