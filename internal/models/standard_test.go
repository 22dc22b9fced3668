//go:build pytorch

package models_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gradvet/internal/cases"
)

func TestStandardSignatures(t *testing.T) {
	executable := os.Getenv("GRADVET_PYTHON")
	if executable == "" {
		t.Fatal("GRADVET_PYTHON must name a Python; .ci/pytorch sets it")
	}
	script := filepath.Join(cases.Repository(t), "testdata", "tools", "standard_signatures.py")
	if output, err := exec.CommandContext(t.Context(), executable, script, "python").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
