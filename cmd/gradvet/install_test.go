//go:build install

package main

import (
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"gradvet/internal/check/checktest"
)

const checkout = "../.."

// shell runs commands in a folder, with variables added to the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) with(env ...string) shell { return shell{s.t, s.dir, slices.Concat(s.env, env)} }

// expect runs a command, and checks its exit status and a part of its output.
func (s shell) expect(status int, part string, command ...string) string {
	s.t.Helper()
	process := exec.CommandContext(s.t.Context(), command[0], command[1:]...)
	process.Dir = s.dir
	process.Env = append(process.Environ(), s.env...)
	output, err := process.CombinedOutput()
	if process.ProcessState.ExitCode() != status || !strings.Contains(string(output), part) {
		s.t.Fatalf("%v gave %v, want status %d and %q:\n%s", command, err, status, part, output)
	}
	return string(output)
}

func (s shell) run(command ...string) string {
	s.t.Helper()
	return s.expect(0, "", command...)
}

// repository commits a copy of a folder of the working tree, outside the checkout.
func repository(t *testing.T, folder string) shell {
	t.Helper()
	listing := shell{t: t, dir: folder}.run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	files := checktest.Files{}
	for path := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		if _, err := os.Stat(filepath.Join(folder, path)); !errors.Is(err, fs.ErrNotExist) {
			files[path] = checktest.Read(t, folder, path)
		}
	}
	copied := shell{t: t, dir: checktest.Write(t, files)}
	copied.run("git", "init", "--quiet")
	copied.run("git", "add", ".")
	copied.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message", "copy")
	return copied
}

func example(t *testing.T) shell {
	return repository(t, filepath.Join(checkout, "testdata", "example"))
}

// expectFinds runs an installed binary with no compiler and no Python within reach.
func expectFinds(t *testing.T, binary string) {
	t.Helper()
	example(t).with("PATH=").expect(1, "[stale-graph]", binary, "check")
}

// newEnvironment gives the bin folder of a new virtual environment.
func newEnvironment(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	shell{t: t}.run("python3", "-m", "venv", dir)
	return filepath.Join(dir, "bin")
}

func TestWheel(t *testing.T) {
	clone, bin := repository(t, checkout), newEnvironment(t)
	clone.run(filepath.Join(bin, "pip"), "wheel", "--no-deps", "--wheel-dir", "dist", ".")
	wheels, _ := filepath.Glob(filepath.Join(clone.dir, "dist", "gradvet-*-py3-none-*.whl"))
	if len(wheels) != 1 || strings.HasSuffix(wheels[0], "-any.whl") {
		t.Fatalf("want one platform wheel, got %v", wheels)
	}
	shell{t: t}.with("PATH="+bin).run(filepath.Join(bin, "pip"), "install", "--no-index", wheels[0])
	expectFinds(t, filepath.Join(bin, "gradvet"))
	if runtime.GOOS != "linux" {
		return
	}
	binary, err := elf.Open(filepath.Join(bin, "gradvet"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = binary.Close() }()
	if binary.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
}

func TestPipFromGitURL(t *testing.T) {
	url, bin := "git+file://"+repository(t, checkout).dir, newEnvironment(t)
	shell{t: t}.run(filepath.Join(bin, "pip"), "install", "--no-cache-dir", url)
	expectFinds(t, filepath.Join(bin, "gradvet"))
}

func TestPipNamesAMissingCompiler(t *testing.T) {
	clone, bin := repository(t, checkout), newEnvironment(t)
	clone.with("PATH="+bin).expect(1, "building gradvet needs Go", filepath.Join(bin, "pip"), "install", ".")
	clone.with("CC=no-such-compiler").expect(1, "building gradvet needs a C compiler", filepath.Join(bin, "pip"), "install", ".")
}

func TestGoInstall(t *testing.T) {
	bin := t.TempDir()
	repository(t, checkout).with("GOBIN="+bin).run("go", "install", "./cmd/gradvet")
	expectFinds(t, filepath.Join(bin, "gradvet"))
}

func TestPreCommit(t *testing.T) {
	modules := strings.TrimSpace(shell{t: t}.run("go", "env", "GOMODCACHE"))
	example(t).with("PRE_COMMIT_HOME="+t.TempDir(), "GOMODCACHE="+modules).
		expect(1, "[stale-graph]", "pre-commit", "try-repo", repository(t, checkout).dir, "--files", "train.py")
}

// TestAction runs the action's shell steps as GitHub's runner would.
func TestAction(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(checktest.Read(t, checkout, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	temporary, workspace := t.TempDir(), example(t)
	runner := workspace.with(
		"GITHUB_ACTION_PATH="+repository(t, checkout).dir, "GITHUB_WORKSPACE="+workspace.dir, "RUNNER_TEMP="+temporary,
		"GITHUB_PATH="+filepath.Join(temporary, "path"), "INPUT_OUTPUT_FORMAT=github",
	)
	build, lint := action.Runs.Steps[1].Run, action.Runs.Steps[2].Run
	runner.run("bash", "-eo", "pipefail", "-c", build)
	runner.with("INPUT_PATHS=train.py\nmodel\n", "INPUT_ARGS=").expect(1, "title=gradvet (stale-graph),file=", "bash", "-eo", "pipefail", "-c", lint)
	runner.with("INPUT_PATHS=.", "INPUT_ARGS=--ignore stale-graph").expect(0, "No findings", "bash", "-eo", "pipefail", "-c", lint)
}
