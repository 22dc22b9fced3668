//go:build pytorch

package eval_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/guard"
)

const realProbe = `import os, sys
a, b, unknown = bool(int(sys.argv[1]) & 1), bool(int(sys.argv[1]) & 2), None
def shipped(value):
    return value
def show(value):
    caller = sys._getframe(1)
    print(f"{os.path.relpath(caller.f_code.co_filename)}:{caller.f_lineno} {value!r}", flush=True)
`

// underCPython runs main.py in each of the first worlds. The later ones are taken to show the same.
func underCPython(t *testing.T, files map[string]string, worlds int) shown {
	t.Helper()
	executable := os.Getenv("GRADVET_PYTHON")
	if executable == "" {
		t.Fatal("GRADVET_PYTHON must name a Python; .ci/pytorch sets it")
	}
	folder, got := t.TempDir(), shown{}
	for _, tree := range []map[string]string{files, {"probe.py": realProbe}} {
		if err := (cases.Tree{Files: tree}).Write(folder); err != nil {
			t.Fatal(err)
		}
	}
	for world := range worlds {
		var complaints strings.Builder
		python := exec.CommandContext(t.Context(), executable, "-S", "main.py", fmt.Sprint(world))
		python.Dir, python.Stderr = folder, &complaints
		python.Env = append(os.Environ(), "PYTHONPATH="+os.Getenv("GRADVET_PYTHON_PACKAGES"))
		output, err := python.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, &complaints)
		}
		for line := range strings.Lines(string(output)) {
			place, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			for same := world; same < 4; same += worlds {
				got.add(place, same, value)
			}
		}
	}
	return got
}

// TestCPythonAgrees checks the expectations themselves.
func TestCPythonAgrees(t *testing.T) {
	forPrograms(t, "exact", func(t *testing.T, files map[string]string) { compare(t, files, underCPython(t, files, 4)) })
}

// TestRealLibrariesAgree checks that each value of a model is the real one, as far as the model claims to know it.
func TestRealLibrariesAgree(t *testing.T) {
	forPrograms(t, "libraries", func(t *testing.T, files map[string]string) {
		actual, modelled := underCPython(t, files, 1), interpret(t, files, guard.Environment)
		for line, worlds := range actual {
			if modelled[line] == nil || !allows(modelled[line][0], worlds[0]) {
				t.Errorf("%s shows %s, and in the model %s", line, actual.comment(line), modelled.comment(line))
			}
		}
		if len(actual) != len(modelled) {
			t.Errorf("%d lines show something, and %d in the model", len(actual), len(modelled))
		}
	})
}
