package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// exactly spells out a result with the offsets of its places, and fails on a place in an earlier version of a file.
func exactly(t *testing.T, project source.Memory, result engine.Result) string {
	t.Helper()
	var text strings.Builder
	place := func(at source.Span) {
		if at.File != nil && project[at.File.Path] != at.File {
			t.Errorf("a place is in the old text of %s", at.File.Path)
		}
		fmt.Fprintf(&text, "%d-%d ", at.Start, at.End)
	}
	for _, found := range result.Findings {
		place(found.At)
		for _, step := range found.Trace {
			place(step.At)
		}
		for _, call := range found.Evidence.Stack {
			place(call)
		}
	}
	for _, step := range result.Steps {
		place(step.At)
		if text.WriteString(step.State.String()); step.Obstacle != nil {
			place(step.Obstacle.At)
			text.WriteString(step.Obstacle.Message())
		}
	}
	return text.String() + "\n" + enginetest.Text(result)
}

// session analyses the states of one project, counts the roots that run, and compares each result with a cold run's.
type session struct {
	*testing.T
	engine  engine.Engine
	runs    atomic.Int64
	options engine.Options
}

func newSession(t *testing.T, project source.Memory) *session {
	s := &session{T: t}
	// Options are compared, and a function equals nothing, so the rule that counts must be the same one each time.
	s.options = countRuns(&s.runs)
	s.options.Analyzers = append(s.options.Analyzers, enginetest.Options().Analyzers...)
	enginetest.Run(t, &s.engine, project, s.options)
	return s
}

func (s *session) update(project source.Memory) (runs int64, result string) {
	s.Helper()
	s.runs.Store(0)
	warm := enginetest.Run(s, &s.engine, project, s.options)
	runs = s.runs.Load()
	got, want := exactly(s.T, project, warm), exactly(s.T, project, enginetest.Analyze(s, project))
	if got != want {
		s.Errorf("the rerun gives\n%s\nand a cold run\n%s", got, want)
	}
	return runs, want
}

func commented(project source.Memory) source.Memory {
	project = maps.Clone(project)
	for path, file := range project {
		// Any edit of a launch script, also one in Python, renews its launches.
		if !strings.HasSuffix(path, ".py") || settings.StartsProcesses(file.Text) {
			continue
		}
		text := file.Text
		for _, line := range slices.Backward(syntax.LogicalLines(file)) {
			text = text[:line.End] + "  # loss.backward()\n\n#" + text[line.End:]
		}
		project[path] = source.NewFile(path, "# A note.\n"+text)
	}
	return project
}

func TestCommentsRerunNoRoot(t *testing.T) {
	for _, c := range cases.All(t) {
		bug, ok := c.Tree(cases.Bug)
		if !ok {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			project := source.InMemory(bug.Files)
			readsAsData := slices.ContainsFunc(project.Paths(), func(path string) bool { return strings.Contains(path, "config") })
			if runs, _ := newSession(t, project).update(commented(project)); runs > 0 && !readsAsData {
				t.Errorf("%d roots ran again", runs)
			}
		})
	}
}

const shared = `
-- first.py --
from helpers import Net, fit
fit(Net())
-- second.py --
import torch
from helpers import report
report(torch.ones(1, requires_grad=True))
-- helpers.py --
import torch
def unused():
    return 1
def report(x):
    print(x)
def fit(net):
    loss = net(torch.ones(2)).exp()
    loss.backward()
    loss.backward()
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)
    def forward(self, x):
        return self.layer(x)
    def describe(self):
        return "net"
-- cell.py --
import torch
class Cell(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.h = torch.nn.Linear(2, 2), torch.zeros(2)
    def forward(self, x):
        self.h = self.layer(x * self.h).tanh()
        return self.h
    def begin(self):
        pass
`

func TestOnlyRootsThatLookIntoAFunctionRunAgain(t *testing.T) {
	project := enginetest.Project(shared)
	s := newSession(t, project)
	_, previous := s.update(project)
	for _, edit := range []struct {
		name, path, old, replacement string
		runs                         int64
	}{
		{"a function that nothing calls", "helpers.py", "return 1", "x = 1\n    return x", 0},
		{"half of a statement in it", "helpers.py", "x = 1", "x = (1,\n", 0},
		{"its repair", "helpers.py", "x = (1,\n", "x = 22", 0},
		{"a function of one script", "helpers.py", "print(x)", "x.add_(1)", 1},
		{"a comment after moves", "helpers.py", "    loss.backward()\n", "    loss.backward()  # first\n", 0},
		{"the last method of a class", "helpers.py", `return "net"`, "return 'a net'\n\n", 0},
		{"a default", "helpers.py", "def unused()", "def unused(x=1)", 2},
		{"an indentation", "helpers.py", "\n    loss.backward()\nclass", "\n    if False: pass\n    else:\n        loss.backward()\nclass", 1},
		{"a method that only a rule reads", "cell.py", "pass", "self.h = torch.zeros(2)", 1},
	} {
		project = edited(t, project, edit.path, edit.old, edit.replacement)
		runs, result := s.update(project)
		if runs != edit.runs {
			t.Errorf("%s: %d roots ran, want %d", edit.name, runs, edit.runs)
		}
		if result == previous && edit.old != `return "net"` {
			t.Errorf("%s: the edit changes nothing, so it tests nothing:\n%s", edit.name, result)
		}
		previous = result
	}
}

func TestEditThatChangesAnAnswerAboutAFileRerunsItsAskers(t *testing.T) {
	project := enginetest.Project(`
import torch
import plugin
from state import LOSS
LOSS.backward()
def unused():
    pass
-- plugin.py --
from state import LOSS
LOSS.backward()
-- state.py --
import torch
LOSS = torch.ones(1, requires_grad=True).exp()
`)
	if runs, _ := newSession(t, project).update(edited(t, project, "main.py", "pass", "plugin.x")); runs == 0 {
		t.Error("an import that is no longer only for its effects was not run again")
	}
}
