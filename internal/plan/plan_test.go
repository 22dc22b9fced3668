package plan_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/plan"
	"gradvet/internal/project"
)

// The second backward is not spelt as a call: a form that never reaches it would get a root of its own for it.
const common = `-- tool/__init__.py --
-- tool/job.py --
import torch
def work(twice):
    loss = torch.nn.Linear(2, 1)(torch.ones(2)).exp()
    loss.backward()
    if twice:
        again = loss.backward
        again()
`

func TestCommands(t *testing.T) { enginetest.Switches(t, "testdata/commands", common) }

func TestOtherEntryPoints(t *testing.T) {
	enginetest.Switches(t, "testdata/others", "-- tool/__init__.py --\n")
}

const callers = `
-- steps.py --
def descend(loss):
    loss.backward()
class Agent:
    def learn(self, loss):
        descend(loss)
    def act(self):
        pass
class Critic:
    def update(self, loss):
        descend(loss)
@LOOPS.register()
class Loop:
    def run(self):
        descend(self.loss)
class Rounding(Function):
    @staticmethod
    def backward(ctx, gradient):
        torch.autograd.backward(ctx.outputs, gradient)
`

func TestScriptsThatLeadToTraining(t *testing.T) {
	for script, want := range map[string]bool{
		"from steps import descend\ndescend(x)":                             true,
		"from steps import descend as go\ngo(x)":                            true,
		"from steps import *\ndescend (x)":                                  true,
		"import steps\nsteps . descend(x)":                                  true,
		"def main():\n    from steps import descend\n    spawn(descend)":    true,
		"make().learn(x)":                                                   true,
		"from steps import Critic\nCritic().update(x)":                      true,
		"from steps import LOOPS\nLOOPS.get(name)().run()":                  true,
		"importlib.import_module(name).go()":                                true,
		"Trainer().fit(model)":                                              true,
		"from steps import Agent\nAgent().act()":                            false,
		"from steps import Rounding\nRounding.apply(x)":                     false,
		"table.update(x)":                                                   false,
		"def descend(x):\n    pass\ndescend(x)":                             false,
		"import library\nlibrary.learn(x)":                                  false,
		"# loss.backward()\n'''optimizer.zero_grad()'''\nx: make().learn()": false,
	} {
		index := project.Open(enginetest.Project("import torch\n"+script+"\nif __name__ == '__main__':\n    pass\n"+callers), nil, nil)
		roots := plan.Scripts(index)
		if len(roots) != 1 || roots[0].Trains != want {
			t.Errorf("%s\ngot %v, want one root whose Trains is %t", script, roots, want)
		}
	}
}

func TestOnlyProgramsAreScripts(t *testing.T) {
	for text, want := range map[string]bool{
		"import torch\nif '__main__'==__name__: pass":           true,
		"import torch\nfor x in xs: pass":                       true,
		"import torch\nw=torch.ones(2,\n  requires_grad=True)":  true,
		"def f():\n    import torch\nf()":                       true,
		"import torch\n# if __name__ == '__main__':":            false,
		"import torch\n'''\nfor x in xs: pass\n'''":             false,
		"import torch\nmodel: torch.nn.Module = None":           false,
		"import torch\nsys.path.insert(0, '.')":                 false,
		"# uses no torch\nif __name__ == '__main__': print('')": false,
	} {
		if got := plan.Scripts(project.Open(enginetest.Project(text+"\n"), nil, nil)); (len(got) > 0) != want {
			t.Errorf("%s\ngot %v", text, got)
		}
	}
}

func TestGuessesDoNotReachEverything(t *testing.T) {
	index := project.Open(enginetest.Project(`
class A:
    def first(self, x): x.backward()
class B:
    def second(self, a): a.first()
class C:
    def third(self, b): b.second()
class D:
    def fourth(self, c): c.third()
class E:
    def fifth(self, d): d.fourth()
def direct(c): indirect(c)
def indirect(b): b.second()
`), nil, nil)
	var leading []string
	for _, function := range index.File("main.py").Functions() {
		if plan.NewReader(index).LeadsToGoal(function) {
			leading = append(leading, function.Name)
		}
	}
	if want := strings.Fields("first second third fourth direct indirect"); !slices.Equal(leading, want) {
		t.Errorf("got %v, want %v", leading, want)
	}
}

func TestModulesWorthTraining(t *testing.T) {
	for body, want := range map[string]bool{
		"self.h=x":                      true,
		"self.h: Tensor = x":            true,
		"y, self . h = x":               true,
		"x [0]=1":                       true,
		"x.relu_ ()":                    true,
		"return helper(x)":              true,
		"return x  # self.h = x; x += ": false,
		"return 'x += 1'":               false,
		"self.h: Tensor":                false,
	} {
		index := project.Open(enginetest.Project("def helper(x): x*=2\nclass M(Module):\n    def forward (self, x):\n        "+body+"\n"), nil, nil)
		if got := plan.Modules(index, plan.Reach{}); (len(got) > 0) != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
