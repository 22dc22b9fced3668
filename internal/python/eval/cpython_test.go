//go:build pytorch

package eval_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gradvet/internal/cases"
)

const realProbe = `import os, sys
a, b, unknown = bool(int(sys.argv[1]) & 1), bool(int(sys.argv[1]) & 2), None
def show(value):
    caller = sys._getframe(1)
    print(f"{os.path.relpath(caller.f_code.co_filename)}:{caller.f_lineno} {value!r}")
`

// TestCPythonAgrees checks the expectations themselves.
func TestCPythonAgrees(t *testing.T) {
	executable := os.Getenv("GRADVET_PYTHON")
	if executable == "" {
		t.Fatal("GRADVET_PYTHON must name a Python; .ci/pytorch sets it")
	}
	forPrograms(t, "exact", func(t *testing.T, files map[string]string) {
		folder, got := t.TempDir(), shown{}
		for _, tree := range []map[string]string{files, {"probe.py": realProbe}} {
			if err := (cases.Tree{Files: tree}).Write(folder); err != nil {
				t.Fatal(err)
			}
		}
		for world := range 4 {
			python := exec.CommandContext(t.Context(), executable, "-S", "main.py", fmt.Sprint(world))
			python.Dir = folder
			output, err := python.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for line := range strings.Lines(string(output)) {
				place, value, _ := strings.Cut(strings.TrimSpace(line), " ")
				got.add(place, world, value)
			}
		}
		compare(t, files, got)
	})
}
