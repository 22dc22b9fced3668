package check_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check"
	"gradvet/internal/check/checktest"
	"gradvet/internal/config"
	"gradvet/internal/source"
)

type files = checktest.Files

// run checks some paths of dir, and gives the findings as "path:line severity rule".
func run(t *testing.T, dir string, request check.Request, paths ...string) ([]string, []checktest.Run) {
	t.Helper()
	for _, path := range paths {
		request.Paths = append(request.Paths, filepath.Join(dir, path))
	}
	checker, engine := checktest.New()
	result, err := checker.Check(t.Context(), source.NewSnapshot(), request)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, found := range result.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", source.Relative(dir, found.At.File.Abs), found.At.File.Place(found.At.Start).Line, found.Severity, found.Rule))
	}
	return lines, engine.Runs
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestProjectOfANamedPath(t *testing.T) {
	for name, test := range map[string]struct{ markers, named, project string }{
		"repository":              {"p/.git/HEAD", "p/sub/a.py", "b.py sub/a.py"},
		"folder in a repository":  {"p/.git/HEAD", "p/sub", "b.py sub/a.py"},
		"nearest marker":          {".git/HEAD p/setup.py", "p/sub/a.py", "b.py setup.py sub/a.py"},
		"weak marker":             {"p/requirements.txt", "p/sub/a.py", "b.py requirements.txt sub/a.py"},
		"weak under strong":       {"p/.git p/sub/gradvet.toml", "p/sub/a.py", "b.py sub/a.py sub/gradvet.toml"},
		"unmarked folder":         {"", "p/sub", "a.py"},
		"unmarked file":           {"", "p/sub/a.py", "a.py"},
		"unmarked package":        {"p/sub/__init__.py", "p/sub/a.py", "b.py sub/__init__.py sub/a.py"},
		"folder beside a package": {"p/sub/__init__.py p/other/e.py", "p/sub", "b.py sub/__init__.py sub/a.py"},
		"unmarked settings":       {"p/conf/run.yaml", "p/conf/run.yaml", "b.py conf/run.yaml sub/a.py"},
		"file at home":            {"home/.git/HEAD", "home/c.py", "c.py"},
		"folder at home":          {"home/.git/HEAD", "home/world", "d.py"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{"p/sub/a.py": "", "p/b.py": "", "home/c.py": "", "home/world/d.py": ""}
			for marker := range strings.FieldsSeq(test.markers) {
				tree[marker] = ""
			}
			dir := checktest.Write(t, tree)
			t.Setenv("HOME", filepath.Join(dir, "home"))
			_, runs := run(t, dir, check.Request{}, test.named)
			expect(t, runs[0].Paths, strings.Fields(test.project)...)
		})
	}
}

func TestOnlyFindingsThatTouchNamedPaths(t *testing.T) {
	dir := checktest.Write(t, files{".git": "", "a.py": "origin()", "b.py": "crash()\ndrift()", "c.py": ""})
	got, _ := run(t, dir, check.Request{}, "a.py", "c.py")
	expect(t, got, "b.py:1 error crash")

	got, _ = run(t, dir, check.Request{}, "c.py")
	expect(t, got)

	got, runs := run(t, dir, check.Request{}, "b.py", ".", "b.py")
	expect(t, got, "b.py:1 error crash", "b.py:2 warning drift")
	if len(runs) != 1 {
		t.Errorf("the whole project takes one run, not %+v", runs)
	}
}

func TestConfigurationIsFoundForEachFile(t *testing.T) {
	const both = "crash()\ndrift()"
	dir := checktest.Write(t, files{
		".git": "", "a.py": both, "old/a.py": both, "tests/a.py": both, "sub/a.py": both + "\nnitpick()\norigin()",
		"pyproject.toml": `[tool.gradvet]
exclude = ["old"]
src = ["lib"]
torch-version = "2.1"
severity.drift = "error"
per-file-ignores."tests/*" = ["crash"]`,
		"tests/pyproject.toml": "[tool.ruff]",
		"sub/gradvet.toml":     "\ufeffselect = ['crash', 'nitpick']\r\n",
		"sub/pyproject.toml":   "[tool.gradvet]\nselect = []",
		"other.toml":           "select = ['nitpick']",
	})
	got, runs := run(t, dir, check.Request{}, ".")
	expect(t, got[:2], "a.py:1 error crash", "a.py:2 error drift")
	expect(t, got[2:], "sub/a.py:1 error crash", "sub/a.py:3 warning nitpick", "tests/a.py:2 error drift")
	if first := runs[0]; first.TorchVersion != "2.1" || !slices.Equal(first.Src, []string{"lib"}) || !slices.Contains(first.Paths, "old/a.py") {
		t.Errorf("the engine got %+v", first)
	}

	got, _ = run(t, dir, check.Request{}, "old")
	expect(t, got, "old/a.py:1 error crash", "old/a.py:2 error drift")
	got, _ = run(t, dir, check.Request{ForceExclude: true}, "old/a.py")
	expect(t, got)
	got, _ = run(t, dir, check.Request{Isolated: true}, "tests")
	expect(t, got, "tests/a.py:1 error crash", "tests/a.py:2 warning drift")
	got, _ = run(t, dir, check.Request{ConfigFile: filepath.Join(dir, "other.toml")}, ".")
	expect(t, got, "sub/a.py:3 warning nitpick")
}

func TestConfigurationsShareOneAnalysis(t *testing.T) {
	const code = "crash()\ndrift()\nnitpick()"
	dir := checktest.Write(t, files{
		".git": "", "a/x.py": code, "a/gradvet.toml": "select = ['drift']\ntorch-version = '1.4'",
		"b/x.py": code, "b/gradvet.toml": "select = ['nitpick']\nsrc = ['lib']", "c/gradvet.toml": "broken",
	})
	got, runs := run(t, dir, check.Request{}, ".")
	expect(t, got, "a/x.py:2 warning drift", "b/x.py:3 warning nitpick")
	if len(runs) != 1 || len(runs[0].Analyzers) != 2 || runs[0].Nested["a"].TorchVersion != "1.4" || !slices.Equal(runs[0].Nested["b"].Src, []string{"b/lib"}) {
		t.Errorf("the engine got %+v", runs)
	}
}

func TestSuppressionComments(t *testing.T) {
	const crash, idle = " error crash", " warning unused-suppression"
	for text, want := range map[string][]string{
		"crash()  # gradvet: ignore[crash] we know":                         nil,
		"crash()  # noqa: E1 #gradvet:ignore[ drift,crash ]\n":              {"1" + idle},
		"# gradvet: ignore[crash]\n# more\nf(\n  crash())\ncrash()":         {"5" + crash},
		"crash(\n  a,\n)  # gradvet: ignore[crash]":                         nil,
		"x = 1  # gradvet: ignore[crash]\ncrash()":                          {"1" + idle, "2" + crash},
		"def f():  # gradvet: ignore[crash]\n  crash()":                     {"1" + idle, "2" + crash},
		"crash('# gradvet: ignore[crash]')":                                 {"1" + crash},
		"crash()\ncrash()\n# gradvet: ignore-file[crash]":                   nil,
		"crash()  # gradvet: ignore":                                        {"1" + crash, "1" + idle},
		"crash()  # gradvet: ignore[crahs]":                                 {"1" + crash, "1" + idle},
		"x  # gradvet: ignore[nitpick] it did not run":                      nil,
		"x  # gradvet: ignore[crash, unused-suppression]":                   nil,
		"# gradvet: ignore-file[unused-suppression]\n# gradvet: ignore[no]": nil,
		"fail()  # gradvet: ignore[crash]":                                  nil,
		"# gradvet: a linter for PyTorch":                                   nil,
	} {
		got, _ := run(t, checktest.Write(t, files{"a.py": text}), check.Request{}, ".")
		for i := range got {
			got[i] = strings.TrimPrefix(got[i], "a.py:")
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestCommentInAFileThatIsNotNamedStillSilences(t *testing.T) {
	dir := checktest.Write(t, files{"a.py": "origin()", "b.py": "crash()  # gradvet: ignore[crash]"})
	got, _ := run(t, dir, check.Request{}, "a.py")
	expect(t, got)
}

func TestFingerprintDoesNotDependOnWhatIsNamed(t *testing.T) {
	dir := checktest.Write(t, files{".git": "", "sub/pyproject.toml": "", "sub/a.py": "crash()"})
	var prints []string
	for _, named := range []string{".", "sub", "sub/a.py"} {
		checker, _ := checktest.New()
		result, err := checker.Check(t.Context(), source.NewSnapshot(), check.Request{Paths: []string{filepath.Join(dir, named)}})
		if err != nil {
			t.Fatal(err)
		}
		prints = append(prints, result.Findings[0].StablePath+" "+result.Findings[0].Fingerprint)
	}
	if len(slices.Compact(prints)) != 1 {
		t.Errorf("got %v", prints)
	}
}

func TestEditorSnapshots(t *testing.T) {
	dir := checktest.Write(t, files{"a.py": "x = 1"})
	unsaved, request := filepath.Join(dir, "unsaved.py"), check.Request{Paths: []string{dir}}
	checker, _ := checktest.New()
	snapshot := source.NewSnapshot().WithText(unsaved, "y = crash()")
	result, err := checker.Check(t.Context(), snapshot, request)
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if file, _, _ := result.Inspect(unsaved); file != result.Findings[0].At.File {
		t.Errorf("Inspect gave %v", file)
	}

	_, err = checker.Check(t.Context(), snapshot.WithText(filepath.Join(dir, "gradvet.toml"), "\nsrcs = []"), request)
	if fault, ok := errors.AsType[*config.Error](err); !ok || fault.Line != 2 {
		t.Errorf("a bad configuration gave %v", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := checker.Check(cancelled, snapshot, request); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check gave %v", err)
	}
}

func TestActiveEnvironmentUnlessIsolated(t *testing.T) {
	dir := checktest.Write(t, files{"a.py": "", "env/pyvenv.cfg": "", "env/lib/python3.12/site-packages/torch-2.3.1.dist-info/METADATA": ""})
	t.Setenv("VIRTUAL_ENV", filepath.Join(dir, "env"))
	if _, runs := run(t, dir, check.Request{}, "."); runs[0].Installed["torch"].Min.Minor != 3 {
		t.Errorf("got %v", runs[0].Installed)
	}
	if _, runs := run(t, dir, check.Request{Isolated: true}, "."); runs[0].Installed != nil {
		t.Errorf("an isolated run got %v", runs[0].Installed)
	}
}

func TestIgnoredImportsFollowEdits(t *testing.T) {
	const crash = "import torch\nloss = torch.nn.Linear(2, 2)(torch.ones(2)).sum()\nloss.backward()\nloss.backward()\n"
	const importing = "import torch\nfrom models.net import loss\nloss.item()\n"
	dir := checktest.Write(t, files{".git/HEAD": "", ".gitignore": "models/", "models/net.py": crash, "train.py": ""})
	checker, snapshot := check.New(), source.NewSnapshot()
	for _, text := range []string{"import torch\n", importing, "import torch\n", importing} {
		snapshot = snapshot.WithText(filepath.Join(dir, "train.py"), text)
		result, err := checker.Check(t.Context(), snapshot, check.Request{Paths: []string{dir}})
		if err != nil || (len(result.Findings) == 1) != (text == importing) {
			t.Errorf("%q gave %+v, %v", text, result, err)
		}
	}
}
