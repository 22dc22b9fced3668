package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// Confirm runs cases under real PyTorch, and fails the test unless each behaves as labelled.
// It needs the variables that .ci/pytorch sets, so its callers stand behind the pytorch build tag.
func Confirm(tb testing.TB, all []Case) {
	tb.Helper()
	python, older := os.Getenv("GRADVET_PYTHON"), os.Getenv("GRADVET_OLDER_PYTHON")
	if python == "" || older == "" {
		tb.Fatal("GRADVET_PYTHON and GRADVET_OLDER_PYTHON must name Pythons with PyTorch; .ci/pytorch sets them")
	}
	folder := tb.TempDir()
	for _, c := range all {
		if err := c.write(filepath.Join(folder, filepath.FromSlash(c.Name))); err != nil {
			tb.Fatal(err)
		}
	}
	runner := filepath.Join(Repository(tb), "testdata", "tools", "run_cases.py")
	command := exec.CommandContext(tb.Context(), python, runner, "--older", older, ".")
	command.Dir, command.Env = folder, append(os.Environ(), "PYTHONPATH="+os.Getenv("GRADVET_PYTHON_PACKAGES"))
	output, err := command.CombinedOutput()
	if err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	tb.Logf("%s", output)
}

func (c Case) write(folder string) error {
	for _, tree := range c.Trees {
		if err := tree.Write(filepath.Join(folder, string(tree.Kind))); err != nil {
			return err
		}
	}
	spec, err := toml.Marshal(c.Spec)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "case.toml"), spec, 0o600)
}
