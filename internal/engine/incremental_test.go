package engine_test

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"gradvet/internal/analysis"
	"gradvet/internal/cases"
	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/source"
)

const twoJobs = `
-- first.py --
import argparse, torch, yaml
from loop import train
from zoo import ZOO
parser = argparse.ArgumentParser()
parser.add_argument("--retain", action="store_true")
config = yaml.safe_load(open("config.yaml"))
train(ZOO[config["net"]](), config["twice"], parser.parse_args().retain)
-- loop.py --
import torch
def train(net, twice, retain):
    loss = net(torch.ones(2)).sum()
    loss.backward(retain_graph=retain)
    if twice:
        loss.backward()
-- zoo.py --
ZOO = {}
def register(cls):
    ZOO[cls.__name__] = cls
    return cls
-- nets.py --
import torch
from zoo import register
@register
class Other(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 2)
    def forward(self, x):
        return self.layer(x).exp()
-- config.yaml --
net: Net
twice: true
-- run.sh --
python first.py
-- second.py --
import torch
weight = torch.ones(2, requires_grad=True)
weight += 1
`

// edited returns a project with one text replaced. The other files keep their identity, as in a snapshot.
func edited(t *testing.T, project source.Memory, path, old, replacement string) source.Memory {
	t.Helper()
	text := ""
	if file := project[path]; file != nil {
		text = file.Text
	}
	if !strings.Contains(text, old) {
		t.Fatalf("%s lacks %q", path, old)
	}
	project = maps.Clone(project)
	project[path] = source.NewFile(path, strings.Replace(text, old, replacement, 1))
	return project
}

func TestRerunsEqualColdRuns(t *testing.T) {
	project, warm := enginetest.Project(twoJobs), new(engine.Engine)
	previous := enginetest.Text(enginetest.Run(t, warm, project, enginetest.Options()))
	for _, edit := range []struct{ name, path, old, replacement string }{
		{"a class that the run looked for appears", "nets.py", "Other", "Net"},
		{"an imported file moves down", "loop.py", "", "\n\n"},
		{"a configuration value", "config.yaml", "true", "false"},
		{"and back", "config.yaml", "false", "true"},
		{"a launch", "run.sh", "first.py", "first.py --retain"},
		{"a syntax error", "loop.py", "sum()", "sum("},
		{"its repair", "loop.py", "sum(", "sum()"},
		{"a new file hides a module", "loop/__init__.py", "", "def train(*args): pass\n"},
		{"the other script", "second.py", "weight += 1", "weight.data += 1"},
	} {
		project = edited(t, project, edit.path, edit.old, edit.replacement)
		got, want := enginetest.Text(enginetest.Run(t, warm, project, enginetest.Options())), enginetest.Text(enginetest.Analyze(t, project))
		if got != want {
			t.Fatalf("%s: the rerun gives\n%s\nand a cold run\n%s", edit.name, got, want)
		}
		if want == previous {
			t.Fatalf("%s: the edit changes nothing, so it tests nothing:\n%s", edit.name, want)
		}
		previous = want
	}
}

func TestRerunsOfTheCasesEqualColdRuns(t *testing.T) {
	for _, c := range cases.All(t) {
		warm, project := new(engine.Engine), source.Memory{}
		for _, tree := range c.Trees {
			next := source.InMemory(tree.Files)
			for path, file := range project {
				if tree.Files[path] == file.Text {
					next[path] = file
				}
			}
			project = next
			got, want := enginetest.Text(enginetest.Run(t, warm, project, enginetest.Options())), enginetest.Text(enginetest.Analyze(t, project))
			if got != want {
				t.Errorf("%s/%s: the rerun gives\n%s\nand a cold run\n%s", c.Name, tree.Kind, got, want)
			}
		}
	}
}

// countRuns returns options whose one rule counts the roots that run.
func countRuns(runs *atomic.Int64) engine.Options {
	return engine.Options{Analyzers: []*analysis.Analyzer{{Name: "count", Run: func(*analysis.Pass) { runs.Add(1) }}}}
}

func TestOnlyRootsThatReadAChangeRunAgain(t *testing.T) {
	var runs atomic.Int64
	e, options := new(engine.Engine), countRuns(&runs)
	project := edited(t, enginetest.Project(twoJobs), "nets.py", "Other", "Net")
	project = edited(t, project, "unused.py", "", "x = 1\n")
	expect := func(after string, want int64) {
		t.Helper()
		enginetest.Run(t, e, project, options)
		if got := runs.Swap(0); got != want {
			t.Errorf("after %s, %d roots ran, want %d", after, got, want)
		}
	}
	expect("the start", 2)
	expect("no change", 0)
	for path, want := range map[string]int64{"unused.py": 0, "second.py": 1, "loop.py": 1, "nets.py": 1, "config.yaml": 1, "run.sh": 1} {
		project = edited(t, project, path, "", map[bool]string{true: "y = 1\n", false: "\n"}[source.IsCode(path)])
		expect("an edit of "+path, want)
	}
	options.TorchVersion = "2.1"
	expect("a change of options", 2)
}

func TestCancelledRunLeavesNoTrace(t *testing.T) {
	project := edited(t, enginetest.Project(twoJobs), "nets.py", "Other", "Net")
	want := enginetest.Text(enginetest.Analyze(t, project))
	for name, prepare := range map[string]func(*engine.Options, func()){
		"before the start":     func(_ *engine.Options, cancel func()) { cancel() },
		"after the first root": func(options *engine.Options, cancel func()) { options.Progress = func(int, int) { cancel() } },
	} {
		e, options := new(engine.Engine), enginetest.Options()
		ctx, cancel := context.WithCancel(t.Context())
		prepare(&options, cancel)
		if _, err := e.Analyze(ctx, project, options); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
		if got := enginetest.Text(enginetest.Run(t, e, project, enginetest.Options())); got != want {
			t.Errorf("%s: the next run gives\n%s\nwant\n%s", name, got, want)
		}
	}
}

// tripwire cancels when a run opens a data file.
type tripwire struct {
	source.Memory
	cancel func()
}

func (w tripwire) Read(path string) (*source.File, error) {
	if path == "config.yaml" {
		w.cancel()
	}
	return w.Memory.Read(path)
}

func TestCancellationStopsARootMidway(t *testing.T) {
	project := enginetest.Project("import torch, yaml\nyaml.safe_load(open('config.yaml'))\n" + strings.Repeat("x = len([1, 2])\n", 5000) + "-- config.yaml --\nx: 1\n")
	var runs atomic.Int64
	e, options := new(engine.Engine), countRuns(&runs)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := e.Analyze(ctx, tripwire{project, cancel}, options); !errors.Is(err, context.Canceled) || runs.Load() != 0 {
		t.Fatalf("got %v, and %d roots finished", err, runs.Load())
	}
	if enginetest.Run(t, e, project, options); runs.Load() != 1 {
		t.Error("the interrupted root was taken for finished")
	}
}

func TestResultsRepeatOnAnyNumberOfCores(t *testing.T) {
	files := map[string]string{}
	for _, c := range cases.All(t) {
		for path, text := range c.Trees[0].Files {
			files[c.Name+"/"+path] = text
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first := enginetest.Analyze(t, source.InMemory(files))
	if len(first.Findings) == 0 {
		t.Fatal("the cases give no findings")
	}
	runtime.GOMAXPROCS(8)
	if got, want := enginetest.Text(enginetest.Analyze(t, source.InMemory(files))), enginetest.Text(first); got != want {
		t.Error(udiff.Unified("one core", "eight", want, got))
	}
}

func TestAMethodThatWasOnlyLookedIntoRerunsItsRoot(t *testing.T) {
	var runs atomic.Int64
	e, options := new(engine.Engine), countRuns(&runs)
	project := enginetest.Project(`
-- train.py --
import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.used, self.unused = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2)
    def forward(self, x):
        return self.used(x)
    def parts(self):
        return []
torch.distributed.init_process_group("gloo")
torch.nn.parallel.DistributedDataParallel(Net())(torch.ones(2)).sum().backward()
`)
	enginetest.Run(t, e, project, options)
	runs.Store(0)
	if enginetest.Run(t, e, edited(t, project, "train.py", "return []", "return self.children()"), options); runs.Load() == 0 {
		t.Error("the root did not run again")
	}
}
