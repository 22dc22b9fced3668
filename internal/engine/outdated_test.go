package engine_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/source"
)

func TestAProvisionalResultRerunsFewRoots(t *testing.T) {
	const scripts = 6
	archive := `-- net.py --
import torch
class Net(torch.nn.Linear):
    def forward(self, x):
        y = super().forward(x).exp()
        return y
`
	var trainers strings.Builder
	for i := range scripts {
		fmt.Fprintf(&trainers, "-- train%d.py --\nimport torch, net\nloss = net.Net(1, 1)(torch.ones(1))\nloss.backward()\n", i)
	}
	// The last script has a fault of its own.
	project := enginetest.Project(archive + trainers.String() + "other = torch.ones(1, requires_grad=True)\nother += 1\n")
	s := newSession(t, project)
	original := project["net.py"].Text
	for _, typed := range []struct {
		above, line    string
		runs, findings int
	}{
		{"return y", "z = 1\n        ", 0, 1},
		{"return y", "z =\n        ", 0, 1},
		{"return y", "z = \n        ", 0, 1},
		{"return y", "print(f'{y.shape}', max(1,\n        ", 0, 1},
		{"return y", "y += 1\n        ", 1, 2},
		{"return y", "y += 1\n        z = y + 1\n        ", 0, 2},
		{"return y", "z = y.add_(1)\n        ", 1, 2},
		{"return y", "z = y\n        ", 1, 1},
		{"return y", "y = y * 2\n        ", 1, 1},
		{"return y", "self.y = y\n        ", 1, 1},
		{"class", "import o\n", 1, 1},
		{"class", "def helper(\n", 1, 1},
		{"class", "def helper(): pass\n", 1, 1},
		{"):\n        y", ", scale=1", 1, 1},
	} {
		project = maps.Clone(project)
		project["net.py"] = source.NewFile("net.py", strings.Replace(original, typed.above, typed.line+typed.above, 1))
		quick := s.options
		quick.Provisional = true
		s.runs.Store(0)
		result := enginetest.Run(t, &s.engine, project, quick)
		if runs := s.runs.Load(); !result.Provisional || runs != int64(typed.runs) || len(result.Findings) != typed.findings {
			t.Errorf("after %q: provisional is %t, %d roots ran, and found\n%s", typed.line, result.Provisional, runs, enginetest.Text(result))
		}
	}
	s.runs.Store(0)
	final := enginetest.Run(t, &s.engine, project, s.options)
	if runs := s.runs.Load(); final.Provisional || runs != scripts-1 {
		t.Errorf("at the end provisional is %t, and %d roots ran", final.Provisional, runs)
	}
	if got, want := exactly(t, project, final), exactly(t, project, enginetest.Analyze(t, project)); got != want {
		t.Errorf("got\n%s\nbut a cold run gives\n%s", got, want)
	}
}
