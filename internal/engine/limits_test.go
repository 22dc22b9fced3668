package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/finding"
)

// numbered repeats a text, with {i} as the count so far and {next} as the next.
func numbered(count int, template string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1)).Replace(template))
	}
	return text.String()
}

// Each call of f0 makes 2^40 more.
var endless = numbered(40, "def f{i}():\n    f{next}()\n    f{next}()\n") + "def f40(): pass\nf0()\n"

func TestObstacles(t *testing.T) {
	const start = "import torch, unmodelled\nweight = torch.ones(1, requires_grad=True)\nloss = weight.exp()\n"
	const hidden = "if False:\n    def train():\n        loss.backward()"
	for program, want := range map[string]string{
		"loss.backward()":                     "",
		"torch.autograd.grad(loss, [weight])": "",
		"unmodelled.loss().backward()":        "reached, but the loss comes from code that could not be followed",
		"if False:\n    loss.backward()":      "not reached: no explored setting leads here",
		endless + "loss.backward()":           "",
		hidden:                                "not reached: no call of `train` could be followed",
	} {
		backwards := enginetest.Analyze(t, enginetest.Project(start+program)).Backwards
		if len(backwards) != 1 || !strings.HasPrefix(backwards[0].Obstacle, want) || want == "" && backwards[0].Obstacle != "" {
			t.Errorf("%.60q: got %+v, want %q", program, backwards, want)
		}
	}
}

func TestDamageIsReportedAndContained(t *testing.T) {
	result := enginetest.Analyze(t, enginetest.Project("import torch\nx = = 1\nweight = torch.ones(1, requires_grad=True)\nweight += 1\n"))
	if len(result.Findings) != 1 || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "line 2") {
		t.Error(enginetest.Text(result))
	}
}

// Whatever a program goes on to do, the run ends, and keeps the finding that came before.
func TestHostileProgramsEnd(t *testing.T) {
	const start = `import copy, torch, unmodelled as u
w = torch.ones(1, requires_grad=True)
loss = w.exp()
loss.backward()
loss.backward()
x = w * 2
`
	for name, program := range map[string]string{
		"recursion":             "def f(x):\n    return f(x * 2)\nf(x).backward()",
		"branching recursion":   "def f(x):\n    return f(x) + f(x) + f(x) if u.coin() else g(x)\ndef g(x):\n    return f(x) + g(x)\nf(x).backward()",
		"exponential calls":     endless,
		"recursive generator":   "def f():\n    yield from f()\n    yield 1\nlist(f())",
		"recursive constructor": "class A:\n    def __init__(self):\n        self.a = A()\nA()",
		"recursive getattr":     "class A:\n    def __getattr__(self, name):\n        return self.other\nA().x",
		"recursive property":    "class A:\n    @property\n    def p(self):\n        return self.p\nA().p",
		"iterables in a ring":   "class A:\n    def __iter__(self):\n        return A()\nfor i in A(): pass",
		"a module in itself":    "m = torch.nn.Sequential()\nm.append(m)\nm.me = m\nlist(m.parameters())\ncopy.deepcopy(m).train()(x)",
		"a wrapper of itself":   "m = torch.nn.DataParallel(None)\nm.module = m\nm.a\ndel m.module\nm.b",
		"a tuple in itself":     "t = (1, 2)\nt[0] = t\nisinstance(x, t)\nprint(t == (t, 2), {t: 1}, x[t], '%s' % t, 'a'.startswith(t), t < t)",
		"a list in itself":      "a = []\na.append(a)\nb = []\nb.append(b)\nprint(a == b, a in b, str(a), f'{a}', copy.deepcopy(a), u.f(a), {(1, a): 2})\ntorch.cat(a)",
		"a dict in itself":      "a = {}\na[0] = a\nb = {}\nb[0] = b\nprint(a == b, copy.deepcopy(a), u.f(a))\ntorch.nn.Linear(1, 1)(a)",
		"a list as an argument": "a = []\na.append(a)\nx[a]\ntorch.optim.SGD(a)",
		"imports in a ring":     "from a import *\nfrom a import y\nprint(y, z)\n-- a.py --\nfrom b import *\nfrom b import y\n-- b.py --\nfrom a import *\nfrom a import y",
		"branches":              numbered(3000, "if u.c{i}:\n    x = x * w\n") + "x.backward()",
		"branches that return":  "def f(x):\n" + numbered(3000, "    if u.c{i}:\n        return x\n") + "f(x).backward()",
		"a chain of elifs":      "if u.c:\n    pass\n" + numbered(3000, "elif u.c{i}:\n    x = {i}\n"),
		"settings":              "import os\n" + numbered(3000, "if os.getenv('V{i}'):\n    x = x * w\n") + "x.backward()",
		"higher derivatives":    "y = x * x\n" + strings.Repeat("y = y + torch.autograd.grad(y * y, w, create_graph=True)[0]\n", 64),
		"a long graph":          strings.Repeat("x = x * x\n", 20000) + "x.backward()",
		"nested loops":          "def f():\n" + nestedLoops(40) + "f()",
		"doubling text":         "s = 'x'\n" + strings.Repeat("s = s + s\n", 64),
		"doubling lists":        "s = [x]\n" + strings.Repeat("s = s + s\n", 64),
		"doubling nests":        "s = t = (x,)\n" + strings.Repeat("s = (s, s)\nt = (t, t)\n", 64) + "print(s == t, u.f(s), {s: 1}, copy.deepcopy(s))",
		"huge numbers":          "print(9 ** 9 ** 9 ** 9, 1 << 10 ** 12, 'x' * 10 ** 12, [x] * 10 ** 12, list(range(10 ** 15)), 1 // 0, 1 % 0, [1][::0], range(1, 5, 0))",
	} {
		t.Run(name, func(t *testing.T) {
			result := enginetest.Analyze(t, enginetest.Project(start+program))
			if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "backward-twice" }) {
				t.Errorf("the finding is lost:\n%s", enginetest.Text(result))
			}
		})
	}
}

func nestedLoops(depth int) string {
	var text strings.Builder
	for level := 1; level <= depth; level++ {
		text.WriteString(strings.Repeat(" ", level) + "for i in (1, 2, 3):\n")
	}
	return text.String() + strings.Repeat(" ", depth+1) + "(w * w).backward()\n"
}

// Four results for each pass make `result` too wide a choice in the third, where it is joined with the earlier ones.
func TestFieldOfJoinedResultsKeepsThemApart(t *testing.T) {
	result := enginetest.Analyze(t, enginetest.Project(`import accelerate, peft, unmodelled as u
def main():
    accelerator = accelerate.Accelerator(gradient_accumulation_steps=u.window())
    if u.adapter() is None:
        model = peft.PeftModel.from_pretrained(u.base(), is_trainable=True)
    else:
        model = peft.PeftModel.from_pretrained(u.other(), is_trainable=True)
    model = accelerator.prepare(model)
    done = u.resumed()
    for epoch in range(u.first(), u.last()):
        for batch in u.batches():
            with accelerator.accumulate(model):
                result = model(**batch)
                loss = result.loss
                accelerator.backward(loss)
            if accelerator.sync_gradients:
                done += 1
            if done >= u.limit:
                break
main()
`))
	if len(result.Findings) != 0 || len(result.Backwards) != 1 || result.Backwards[0].Obstacle != "" {
		t.Errorf("want a reached backward and no finding, got %+v and %s", result.Backwards, enginetest.Text(result))
	}
}
