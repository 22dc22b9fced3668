package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gradvet/internal/check/checktest"
)

type files = checktest.Files

type outcome struct {
	status         int
	stdout, stderr string
}

// enter makes a new project the working folder, in an environment that bears on nothing.
func enter(t *testing.T, project files) {
	t.Helper()
	t.Chdir(checktest.Write(t, project))
	for _, name := range []string{"NO_COLOR", "FORCE_COLOR", "CLICOLOR_FORCE", "GRADVET_OUTPUT_FORMAT", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "GRADVET_BACKTRACE"} {
		t.Setenv(name, "")
	}
}

// dictated runs a command line over the engine of checktest.
func dictated(t *testing.T, stdin, line string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	checker, _ := checktest.New()
	status := (&app{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr, checker: checker}).run(t.Context(), strings.Fields(line))
	return outcome{status, stdout.String(), stderr.String()}
}

// expect checks the status, and a part of each stream. An empty part stands for an empty stream.
func (got outcome) expect(t *testing.T, status int, stdout, stderr string) {
	t.Helper()
	holds := func(stream, part string) bool { return strings.Contains(stream, part) && (part != "" || stream == "") }
	if got.status != status || !holds(got.stdout, stdout) || !holds(got.stderr, stderr) {
		t.Errorf("got status %d\nstdout: %s\nstderr: %s\nwant %d, %q and %q", got.status, got.stdout, got.stderr, status, stdout, stderr)
	}
}

func TestCommandLines(t *testing.T) {
	enter(t, files{
		"a.py": "crash()", "b.py": "drift()", "clean.py": "backward()\nbackward(it is lost)", "junk.py": "\x00",
		"empty/data.csv": "", "bad.toml": "\nselekt = []",
	})
	for line, want := range map[string]outcome{
		"check":                                   {1, "error[crash]: `crash` is called\n --> a.py:1:1", "Found 1 error and 1 warning in 4 files; 1 fixable with --fix; 1 fixable with --fix --unsafe-fixes. Followed 1 of 2"},
		"check clean.py":                          {0, "", "No findings in 1 file. Followed 1 of 2 training steps; see --coverage.\n"},
		"check -q b.py --output-format concise":   {1, "b.py:1:1: warning[drift] `drift` is called\n", ""},
		"check -q b.py --fail-on error":           {0, "drift", ""},
		"check -q a.py --fail-on error":           {1, "crash", ""},
		"check -q a.py --exit-zero":               {0, "crash", ""},
		"check --ignore crash,drift":              {0, "", "warning: skipped junk.py: not text"},
		"check --select nitpick --select drift":   {1, "drift", "Found 1 warning in"},
		"check --exclude {a,b}.py,junk.py":        {0, "", "No findings in 1 file"},
		"check clean.py --coverage":               {0, "", "clean.py:2:1: missed\nNo findings in 1 file. Followed 1 of 2 training steps.\n"},
		"check empty":                             {0, "", "no Python files or notebooks"},
		"check -q a.py --color always":            {1, "\x1b[1;31merror[crash]", ""},
		"check missing.py":                        {2, "", "error: missing.py: no such file"},
		"check --config bad.toml":                 {2, "", "error: bad.toml:2: unknown key `selekt`; did you mean `select`?"},
		"check --config none.toml":                {2, "", "none.toml: no such file"},
		"check --config bad.toml --isolated":      {2, "", "cannot be used with"},
		"check --baseline none.json":              {2, "", "none.json: no such baseline"},
		"check --select crahs":                    {2, "", "did you mean `crash`?"},
		"check --select=":                         {2, "", "names no rule"},
		"check --output-format sarf":              {2, "", "did you mean `sarif`?"},
		"check --torch-version two":               {2, "", "not a PyTorch version"},
		"check --fail-on info":                    {2, "", "unknown severity"},
		"check --nope":                            {2, "", "gradvet check --help"},
		"check --stdin-filename a.py b.py":        {2, "", "cannot be used with"},
		"check --write-baseline clean.py":         {2, "", "not a gradvet baseline"},
		"check --output-file clean.py":            {2, "", "source file"},
		"a.py":                                    {2, "", "did you mean `gradvet check a.py`?"},
		"":                                        {2, "", "Usage:"},
		"version":                                 {0, "gradvet " + Version + "\n", ""},
		"--version":                               {0, "gradvet " + Version + "\n", ""},
		"rule":                                    {0, "nitpick             It could be nicer (off by default)\n", ""},
		"rule drift":                              {0, "# drift\n", ""},
		"rule draft":                              {2, "", "did you mean `drift`?"},
		"completion bash":                         {0, "__start_gradvet", ""},
		"__complete check --select cr":            {0, "crash\n", "NoFileComp"},
		"check -q a.py --output-format json -e":   {0, `"path": "a.py"`, ""},
		"check -q a.py --output-format gitlab -e": {0, `"severity": "critical"`, ""},
	} {
		t.Run(line, func(t *testing.T) { dictated(t, "", line).expect(t, want.status, want.stdout, want.stderr) })
	}
}

func TestInternalErrorKeepsTheFindings(t *testing.T) {
	enter(t, files{"a.py": "crash(); fail()"})
	dictated(t, "", "check").expect(t, 2, "error[crash]", "internal error: the engine failed")
	dictated(t, "", "check").expect(t, 2, "error[crash]", "; 1 run broke off.")
}

func TestInternalErrorsTakeOneLineUnlessTheStackIsAskedFor(t *testing.T) {
	enter(t, files{"a.py": "fail(); fail()"})
	got := dictated(t, "", "check -q --output-format sarif")
	got.expect(t, 2, "please report it", "please report it")
	if strings.Count(got.stderr, "\n") != 1 || strings.Contains(got.stdout+got.stderr, "its stack") {
		t.Errorf("got %s", got.stdout+got.stderr)
	}
	t.Setenv("GRADVET_BACKTRACE", "1")
	dictated(t, "", "check -q").expect(t, 2, "", "\n    its stack\n")
}

func TestNamedPathThatCannotBeRead(t *testing.T) {
	enter(t, files{"a.py": "crash()"})
	if err := os.Symlink(os.DevNull, "device.py"); err != nil {
		t.Fatal(err)
	}
	dictated(t, "", "check device.py").expect(t, 2, "", "device.py: not a regular file")
	dictated(t, "", "check").expect(t, 1, "crash", "skipped device.py: not a regular file")
}

func TestColourFollowsTheEnvironment(t *testing.T) {
	enter(t, files{"a.py": "crash()"})
	t.Setenv("FORCE_COLOR", "1")
	dictated(t, "", "check -q").expect(t, 1, "\x1b[", "")
	t.Setenv("NO_COLOR", "1")
	dictated(t, "", "check -q").expect(t, 1, "error[crash]: `crash`", "")
}

func TestStandardInput(t *testing.T) {
	enter(t, files{"a.py": "x = 1", "b.py": "origin()"})
	dictated(t, "\ncrash()", "check -q --stdin-filename a.py").expect(t, 1, "::: b.py:1:1", "")
	dictated(t, "\ncrash()", "check -q --stdin-filename new/c.py -").expect(t, 1, "new/c.py:2:1", "")
	dictated(t, "crash()\r\ndrift()", "check --stdin-filename a.py --fix").expect(t, 1, "fine()\r\ndrift()", "warning[drift]")
	dictated(t, "y = 2", "check -q --fix -").expect(t, 0, "y = 2", "")
	if got := checktest.Read(t, ".", "a.py"); got != "x = 1" {
		t.Errorf("the file on disk became %q", got)
	}
}

func TestBaselineHidesOldFindingsAlone(t *testing.T) {
	enter(t, files{".git": "", "a.py": "def f():\n  crash('a')\n", "sub/b.py": "drift()", "gone.py": "drift()"})
	dictated(t, "", "check --write-baseline ci/base.json").expect(t, 0, "", "wrote ci/base.json")
	checktest.WriteIn(t, ".", files{"a.py": "import os\n\ndef f():\n    crash(\n        \"a\",\n    )\n", "gradvet.toml": "baseline = 'ci/base.json'"})
	dictated(t, "", "check").expect(t, 0, "", "No findings in 3 files; 3 in the baseline.")

	checktest.WriteIn(t, ".", files{"sub/b.py": "crash('a')\ndrift()"})
	dictated(t, "", "check --output-format concise").expect(t, 1, "sub/b.py:1:1: error[crash]", "Found 1 error in 3 files; 3 in the baseline")

	if err := os.Remove("gone.py"); err != nil {
		t.Fatal(err)
	}
	t.Chdir("sub")
	dictated(t, "", "check b.py --write-baseline ../ci/base.json").expect(t, 0, "", "wrote")
	dictated(t, "", "check ..").expect(t, 0, "", "3 in the baseline")
	if stored := checktest.Read(t, "..", "ci/base.json"); strings.Contains(stored, "gone.py") {
		t.Errorf("a deleted file stayed in %s", stored)
	}
}

func TestPatchDoesWhatFixDoes(t *testing.T) {
	before := files{
		"a b.py": "\ufeffcrash()\r\nx\r\n", "é\"\t.py": "x\ndrift()",
		"n.ipynb": "{\"cells\": [\n{\"cell_type\": \"code\", \"source\": [\"!ls\\n\", \"crash()\"]}\n]}\n",
	}
	expectFixed := func() {
		t.Helper()
		for path, content := range before {
			if got, want := checktest.Read(t, ".", path), strings.NewReplacer("crash", "fine", "drift", "fine").Replace(content); got != want {
				t.Errorf("%s holds %q, want %q", path, got, want)
			}
		}
	}
	enter(t, before)
	dictated(t, "", "check --fix --unsafe-fixes").expect(t, 0, "", "No findings in 3 files; 3 fixed.")
	expectFixed()

	enter(t, before)
	diff := dictated(t, "", "check --diff --unsafe-fixes")
	diff.expect(t, 1, "+++ b/n.ipynb", "3 would be fixed")
	apply := exec.Command("git", "apply")
	apply.Stdin = strings.NewReader(diff.stdout)
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, output, diff.stdout)
	}
	expectFixed()
}

func TestFixThatDoesNotHelpIsMentioned(t *testing.T) {
	enter(t, files{"a.py": "stubborn()"})
	dictated(t, "", "check --fix").expect(t, 1, "a.py:1:1", "1 left as is, because the fix did not remove the finding")
}

func TestFileThatCannotBeFixedIsNamed(t *testing.T) {
	enter(t, files{"a.py": "crash()", "b.py": "crash()"})
	if err := os.Chmod("a.py", 0o444); err != nil {
		t.Fatal(err)
	}
	dictated(t, "", "check --fix").expect(t, 2, "a.py:1:1", "did not fix a.py: it is read-only\nFound 1 error in 2 files; 1 fixed.")
}

func TestAnnotationsStartFromTheCheckout(t *testing.T) {
	enter(t, files{"sub/a.py": "crash()"})
	checkout, _ := filepath.Abs(".")
	t.Setenv("GITHUB_WORKSPACE", checkout)
	t.Chdir("sub")
	dictated(t, "", "check -q --output-format github -o out/notes").expect(t, 1, "", "")
	if got := checktest.Read(t, ".", "out/notes"); !strings.Contains(got, "file=sub/a.py,") {
		t.Errorf("got %s", got)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestFailedOutputIsAnError(t *testing.T) {
	enter(t, files{"a.py": ""})
	var stderr strings.Builder
	status := Main(t.Context(), []string{"check", "--output-format", "json"}, nil, fullDisk{}, &stderr)
	outcome{status, "", stderr.String()}.expect(t, 2, "", syscall.ENOSPC.Error())
}

// lines hands each write to the test.
type lines chan string

func (l lines) Write(text []byte) (int, error) {
	l <- string(text)
	return len(text), nil
}

func TestProgressShowsAndClears(t *testing.T) {
	shown := make(lines, 1000)
	progress := startProgress(shown, 0)
	progress.update(2, 5)
	for line := range shown {
		if strings.Contains(line, "2 of 5") {
			break
		}
	}
	progress.finish()
	close(shown)
	last := ""
	for last = range shown {
	}
	if last != clearLine {
		t.Errorf("it ended with %q", last)
	}
}
