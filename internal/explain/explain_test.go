package explain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check"
	"gradvet/internal/check/checktest"
	"gradvet/internal/source"
)

type project struct {
	root     string
	snapshot *source.Snapshot
	checker  *check.Checker
}

func read(t testing.TB, text string) *Log {
	t.Helper()
	log, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func (p project) explain(t *testing.T, log string) Answer {
	t.Helper()
	answer, err := Explain(t.Context(), p.checker, p.snapshot, check.Request{Paths: []string{p.root}}, read(t, log))
	if err != nil {
		t.Fatal(err)
	}
	if len(answer.Failures) > 0 {
		t.Fatal(answer.Failures)
	}
	return answer
}

func places(answer Answer) (all []string) {
	for _, found := range answer.Findings {
		all = append(all, fmt.Sprintf("%s %s:%d", found.Rule, found.At.File.Path, found.At.File.Position(found.At.Start).Line))
	}
	return all
}

type files = checktest.Files

func written(t *testing.T, texts files) project {
	t.Helper()
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	return project{checktest.Write(t, texts), source.NewSnapshot(), check.New()}
}

func (p project) expect(t *testing.T, log string, want ...string) Answer {
	t.Helper()
	answer := p.explain(t, log)
	if got := places(answer); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v, for the log\n%s", got, want, log)
	}
	return answer
}

// expectHidden shows that it takes the log to find a cause.
func (p project) expectHidden(t *testing.T) {
	t.Helper()
	result, err := p.checker.Check(t.Context(), p.snapshot, check.Request{Paths: []string{p.root}})
	if err != nil || len(result.Findings) > 0 {
		t.Fatalf("check gives %v, %v", result, err)
	}
}

// traceback takes a path, a line, a function and its code for each frame.
func traceback(frames ...string) string {
	lines := []string{"Traceback (most recent call last):\n"}
	for part := range slices.Chunk(frames, 4) {
		lines = append(lines, fmt.Sprintf("  File \"%s\", line %s, in %s\n    %s\n", part[0], part[1], part[2], part[3]))
	}
	return strings.Join(lines, "")
}

const (
	twoLosses = `import torch

def fit(net, x):
    hidden = net(x).tanh()
    hidden.sum().backward()
    hidden.mean().backward()

def probe(net, x):
    scores = net(x).exp()
    scores.sum().backward()
    scores.max().backward()

fit(torch.nn.Linear(2, 2), torch.ones(2))
probe(torch.nn.Linear(2, 2), torch.ones(2))
`
	tensorFile = "/env/lib/python3.12/site-packages/torch/_tensor.py"
)

var twoLossesLog = traceback(
	"/home/me/w/train.py", "14", "<module>", "probe(torch.nn.Linear(2, 2), torch.ones(2))",
	"/home/me/w/train.py", "11", "probe", "scores.max().backward()",
	tensorFile, "623", "backward", "torch.autograd.backward(",
) + freedError

func TestFramesChooseTheCause(t *testing.T) {
	p := written(t, files{"train.py": twoLosses})
	for _, d := range damages {
		t.Run(d.name, func(t *testing.T) {
			log := d.apply(twoLossesLog, rand.New(rand.NewPCG(1, 2)))
			if d.name == "error line alone" {
				p.expect(t, log, "backward-twice train.py:5", "backward-twice train.py:10")
			} else {
				p.expect(t, log, "backward-twice train.py:10")
			}
		})
	}
}

func TestFramePartedFromItsCode(t *testing.T) {
	written(t, files{"train.py": twoLosses}).expect(t, `Traceback (most recent call last):
Traceback (most recent call last):
  File "train.py", line 8, in probe
    torch.autograd.backward(
  File "`+tensorFile+`", line 623, in backward
    scores.max().backward()
`+freedError, "backward-twice train.py:10")
}

func TestBackwardOfAnotherBranch(t *testing.T) {
	p := written(t, files{"train.py": `import torch
loss = torch.nn.Linear(2, 1)(torch.ones(2)).exp()
loss.backward()
if False:
    scaler.scale(loss).backward()
else:
    loss.sum().backward()
if False:
    other.backward()
`})
	p.expect(t, traceback("train.py", "5", "<module>", "scaler.scale(loss).backward()")+freedError, "backward-twice train.py:3")
	p.expect(t, traceback("train.py", "9", "<module>", "other.backward()")+freedError)
}

func TestFramesOutsideTheProject(t *testing.T) {
	p := written(t, files{"train.py": twoLosses})
	p.expect(t, strings.ReplaceAll(twoLossesLog, "train.py", "my_copy.py"), "backward-twice train.py:10")
	p.expect(t, "    scores.max().backward()\n"+freedError, "backward-twice train.py:10", "backward-twice train.py:5")
}

func TestFoldersChooseAmongNamesakes(t *testing.T) {
	p := written(t, files{"a/train.py": twoLosses, "w/train.py": twoLosses})
	p.expect(t, twoLossesLog, "backward-twice w/train.py:10")
	p.expect(t, strings.ReplaceAll(twoLossesLog, "/home/me/w/", "/env/site-packages/a/"), "backward-twice a/train.py:10")
}

func TestNotebookCells(t *testing.T) {
	cell := func(code string) string { return fmt.Sprintf(`{"cell_type": "code", "source": %q}`, code) }
	definitions, calls, _ := strings.Cut(twoLosses, "\nfit(")
	p := written(t, files{"a.ipynb": `{"cells": [` + cell(definitions) + "," + cell("fit("+calls) + "]}"})
	p.expect(t, "Cell In[9], line 2\n----> 2 probe(torch.nn.Linear(2, 2), torch.ones(2))\n\n"+
		"Cell In[8], line 11, in probe(net, x)\n     10     scores.sum().backward()\n---> 11     scores.max().backward()\n\n"+freedError,
		"backward-twice a.ipynb:10")
}

func TestNoCauseIsInvented(t *testing.T) {
	p := written(t, files{"train.py": twoLosses, "other.py": "from lib import loss\nloss.backward()\n"})
	for _, log := range []string{
		inPlaceError,
		traceback("other.py", "2", "<module>", "loss.backward()") + freedError,
		traceback("/elsewhere/gan.py", "80", "step", "d_loss.backward()") + freedError,
		traceback("/elsewhere/train.py", "13", "<module>", "total.backward()") + freedError,
	} {
		if answer := p.expect(t, log); !strings.Contains(answer.Explanation, "No cause") || !strings.Contains(answer.Explanation, "set_detect_anomaly") {
			t.Errorf("no next step in %q", answer.Explanation)
		}
	}
	if answer := p.expect(t, keyError); !strings.Contains(answer.Explanation, "no error that gradvet knows; its last exception is `KeyError`") {
		t.Errorf("got %q", answer.Explanation)
	}
}

func TestTensorChoosesTheCause(t *testing.T) {
	p := written(t, files{"train.py": `import torch
net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 2))
optimizer = torch.optim.SGD(net.parameters())
x = torch.ones(2, 2)
net(x).sum().backward()
a, b, c = net(x).exp(), net(x).sigmoid(), net(x)
a += 1
b += 1
optimizer.step()
(a + b + c).sum().backward()
`})
	for node, want := range map[string]string{
		"ExpBackward": "inplace-on-saved train.py:7", "SigmoidBackward0": "inplace-on-saved train.py:8", "TBackward": "step-before-backward train.py:9",
	} {
		got := places(p.explain(t, inPlaceError+"[torch.FloatTensor [2, 2]], which is output 0 of "+node+", is at version 2; expected version 1"))
		if len(got) == 0 || got[0] != want {
			t.Errorf("%s: got %v, want %s first", node, got, want)
		}
	}
	p.expect(t, inPlaceError+"[torch.BoolTensor [2, 2]] is at version 1; expected version 0")
}

func TestNothingHidesTheCause(t *testing.T) {
	for _, hiding := range []files{
		{"train.py": twoLosses + "# gradvet: ignore-file[backward-twice]\n"},
		{"train.py": twoLosses, "gradvet.toml": `ignore = ["backward-twice"]`},
		{"train.py": twoLosses, "gradvet.toml": `exclude = ["train.py"]`},
		{"train.py": twoLosses, "gradvet.toml": `per-file-ignores = {"train.py" = ["ALL"]}`},
	} {
		p := written(t, hiding)
		p.expectHidden(t)
		p.expect(t, twoLossesLog, "backward-twice train.py:10")
	}
}

func TestCrashOverrulesPinAndConfiguration(t *testing.T) {
	p := written(t, files{"requirements.txt": "torch==2.13.0\n", "gradvet.toml": "distributed = false", "train.py": `import os, torch
net = torch.nn.BatchNorm1d(4)
if "RANK" in os.environ:
    net = torch.nn.parallel.DistributedDataParallel(net)
x = torch.ones(2, 4)
(net(x) - net(x)).sum().backward()
`})
	p.expectHidden(t)
	answer := p.expect(t, inPlaceError+"[torch.FloatTensor [4]] is at version 3; expected version 2", "ddp-buffer-rebroadcast train.py:6")
	if conditions := fmt.Sprint(answer.Findings[0].Conditions); !strings.Contains(conditions, "whatever is pinned") {
		t.Errorf("the conditions are %s", conditions)
	}
	p.expect(t, inPlaceError+"[torch.FloatTensor [4]], which is output 0 of ExpBackward0, is at version 1; expected version 0")
}

func TestCrashOverrulesBackend(t *testing.T) {
	p := written(t, files{"train.py": `import torch, torch.distributed as dist
dist.init_process_group("nccl")
for p in torch.nn.Linear(2, 2).cuda().parameters():
    with torch.no_grad():
        dist.broadcast(p, 0)
`})
	p.expectHidden(t)
	p.expect(t, leafError, "collective-on-parameter train.py:5")
	p.expect(t, traceback("train.py", "5", "<module>", "dist.broadcast(p, 0)",
		"/env/site-packages/torch/distributed/distributed_c10d.py", "9", "broadcast", "work.wait()")+leafError, "collective-on-parameter train.py:5")
}

func TestPrintedFlagsAreSettings(t *testing.T) {
	p := written(t, files{"tools/train.py": `import argparse, torch
parser = argparse.ArgumentParser()
parser.add_argument("--probe", action="store_true")
parser.add_argument("--tied", action="store_true")
args = parser.parse_args()
loss = torch.nn.Linear(2, 1)(torch.ones(2)).exp()
if args.probe and args.tied:
    loss.backward()
loss.backward()
`})
	p.expectHidden(t)
	for _, command := range []string{
		"$ python train.py --probe --tied",
		"Command '['/env/bin/python', '-u', '/far/away/tools/train.py', '--probe', '--tied']' returned non-zero exit status 1.",
	} {
		p.expect(t, command+"\n"+freedError, "backward-twice tools/train.py:8")
	}
}

func TestOutOfMemoryIsLinkedToKeptGraphs(t *testing.T) {
	p := written(t, files{"small.py": "import torch\nprint(torch.ones(2))\n", "train.py": `import torch
model, total = torch.nn.Linear(512, 1).eval(), 0
for step in range(1000):
    out = model(torch.randn(4096, 512))
    total += out.mean()
`})
	p.expect(t, traceback("/w/train.py", "4", "<module>", "out = model(torch.randn(4096, 512))")+allocatorError, "graph-retained train.py:5")
	p.expect(t, memoryError, "graph-retained train.py:5")
	p.expect(t, traceback("/w/small.py", "2", "<module>", "print(torch.ones(2))")+memoryError)
}

func TestInnermostFrameIsNamed(t *testing.T) {
	p := written(t, files{"train.py": twoLosses})
	frames := traceback(
		"/home/me/w/train.py", "14", "<module>", "probe(torch.nn.Linear(2, 2), torch.ones(2))",
		"/home/me/w/train.py", "7", "probe", "scores = net(x).exp()",
		tensorFile, "623", "exp", "return self.exp()",
	)
	launcher := traceback(tensorFile, "9", "launch_agent", "raise ChildFailedError(") + "ChildFailedError: \n"
	const here = "`scores = net(x).exp()` at train.py:9"
	for log, want := range map[string]string{
		frames + keyError:                          here,
		frames + keyError + launcher:               here,
		frames + "Exception: no data\n" + launcher: here,
		frames + "KeyboardInterrupt\n":             here,
		frames + memoryError:                       here,
		traceback("/w/other.py", "3", "load", "return row['label']", tensorFile, "1", "get", "raise") + keyError: "line 3 of `/w/other.py`",
	} {
		if answer := p.expect(t, log); !strings.Contains(answer.Explanation, want) {
			t.Errorf("%q lacks %q", answer.Explanation, want)
		}
	}
	if answer := p.expect(t, launcher); strings.Contains(answer.Explanation, "innermost") {
		t.Errorf("a library's frame is named in %q", answer.Explanation)
	}
}
