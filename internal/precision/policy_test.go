package precision_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/precision"
	"gradvet/internal/torch/torchtest"
)

// each formats a line with every number below n.
func each(n int, format string) string {
	var lines strings.Builder
	for i := range n {
		lines.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return lines.String()
}

const leaf = "\nw = torch.ones(2, requires_grad=True)\n"

// busy defines functions that take about as many steps as their names say, and do nothing of note.
var busy = "def hundred():\n" + each(100, "    a = #\n") + "def thousand():\n" + each(10, "    hundred()\n")

// tangled is the body of a function whose every line doubles the ways through it.
func tangled(lines int) string {
	return "    a = b = c = None\n" + each(lines, "    if somewhere.p#() and a is None or somewhere.q#() and b is not c:\n        a, b, c = b, c, [#]\n")
}

func work(r *torchtest.Result) int { return precision.Effort(r.In.Steps(), r.Guards.Work()) }

// A limit saves work on its program. Without it the run costs more, or does not end within its budget.
var limits = map[string]string{
	"Alternatives":       leaf + "f = None\n" + each(40, "if somewhere.t#():\n    f = lambda: w * #\n") + each(10, "f()\n"),
	"DataAlternatives":   "\nn = 0\nif somewhere.a():\n    n = 1\nelif somewhere.b():\n    n = 2\nelif somewhere.c():\n    n = 3\n" + each(30, "m = n * n + #\n"),
	"Guesses":            "\nn = 0\n" + each(12, "if somewhere.t#():\n    n = 1 - n\n") + each(30, "m = n * n + #\n"),
	"Cheap":              leaf + busy + "for i in range(30):\n    hundred()\n    w.exp()\n",
	"CostlyPass":         leaf + busy + "for i in range(4):\n" + each(5, "    thousand()\n") + "    w.exp().backward()\n",
	"IdlePass":           leaf + busy + "for row in somewhere.rows():\n    thousand()\n",
	"Idle":               leaf + busy + "for name in [" + each(60, "'n#', ") + "]:\n    thousand()\n",
	"CyclesPerList":      leaf + "for scale in [" + each(30, "#, ") + "]:\n    (w * scale).backward()\n",
	"ExactCycles":        leaf + busy + each(5, "thousand()\n") + each(10, "w.exp().backward()\n") + "for i in range(4):\n    hundred()\n    w.exp().backward()\n",
	"UpdatesPerList":     leaf + busy + "for p in [" + each(30, "torch.ones(#, requires_grad=True), ") + "]:\n    hundred()\n    p.data.add_(1)\n",
	"Block":              leaf + busy + each(14, "thousand()\n") + stack,
	"LargeRun":           leaf + busy + each(14, "thousand()\n") + stack,
	"While":              "\nn = 0\nwhile n < 5000:\n    n = n + 1\n",
	"Recursion":          "\ndef down(n):\n    return down(n - 1) if n else 0\ndown(30)\n",
	"UndecidedRecursion": "\ndef walk(n):\n    if somewhere.test():\n        walk(n + 1)\n    if somewhere.other():\n        walk(n + 2)\nwalk(0)\n",
	"CheapMode":          "\ndef log():\n" + each(150, "    s = 'a' if somewhere.t#() else 'b'\n    if s + 'x' == 'ax' and somewhere.u#():\n        t = s + s\n") + "log()\n",
	"IdleCall":           "\ndef log():\n" + tangled(120) + "log()\n",
	"IdleDetour":         "\ndef roll(env):\n" + tangled(300) + "    env.step()\nroll(somewhere.env())\n",
	"UnwatchedCall":      leaf + busy + "@torch.no_grad()\ndef sample():\n" + each(60, "    thousand()\n    w.exp()\n") + "sample()\n",
	"CallShare":          leaf + busy + "def build():\n" + each(200, "    thousand()\n    w.exp()\n") + "build()\n",
	"IdleCalls":          "\ndef log(name):\n" + tangled(5) + each(20, "log('n#')\n"),
	"GuardWork":          "\n" + strings.ReplaceAll("\n"+tangled(1500), "\n    ", "\n"),
	"SettingsShare":      leaf + busy + "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--more', action='store_true')\nargs = parser.parse_args()\n" + each(190, "thousand()\n") + "if args.more:\n" + each(20, "    thousand()\n"),
}

const stack = "class Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n        widths = list(range(12))\n" +
	"        for i in range(12):\n            thousand()\n            self.last = nn.Linear(widths[i], 2)\nNet()\n"

// An allowance lets its program show a fault that a sample of the loop would hide.
var allowances = map[string]string{
	"Short": leaf + busy + "y = w.exp()\nfor i in range(4):\n    thousand()\n    if i in (1, 2):\n        y.backward()\n",
	"Exact": leaf + "y = w.exp()\nys = [" + each(12, "None, ") + "]\nfor i in range(12):\n    ys[i] = y if i == 5 else w.sin()\ny.backward()\nys[5].backward()\n",
}

func TestEachPolicyMakesADifference(t *testing.T) {
	for _, group := range []reflect.Type{reflect.TypeFor[precision.Values](), reflect.TypeFor[precision.Loops](), reflect.TypeFor[precision.Calls](), reflect.TypeFor[precision.Runs]()} {
		for field := range group.Fields() {
			t.Run(field.Name, func(t *testing.T) {
				t.Parallel()
				run := func(program string, value int64) (with, without *torchtest.Result) {
					off := precision.Default()
					reflect.ValueOf(off).Elem().FieldByName(field.Name).SetInt(value)
					return torchtest.RunWith(t, torchtest.Options{MayRunOut: true}, program), torchtest.RunWith(t, torchtest.Options{MayRunOut: true, Policy: off}, program)
				}
				if program, ok := limits[field.Name]; ok {
					if with, without := run(program, precision.Unlimited); work(with) >= work(without) {
						t.Errorf("an effort of %d with the limit, and %d without", work(with), work(without))
					}
				} else if program, ok := allowances[field.Name]; ok {
					if with, without := run(program, 0); certainFaults(with) <= certainFaults(without) {
						t.Errorf("%d faults with the allowance, and %d without", certainFaults(with), certainFaults(without))
					}
				} else {
					t.Error("no program needs this policy")
				}
			})
		}
	}
}

func certainFaults(r *torchtest.Result) (count int) {
	for freed := range event.Of[event.GraphFreed](&r.Log) {
		if r.When(freed.Guard) == "always" {
			count++
		}
	}
	return count
}

func TestADispatcherIsJudgedForEachName(t *testing.T) {
	program := leaf + "loss = w.exp()\nclass Hooks:\n    pass\ndef log():\n" + tangled(5) +
		"def learn():\n    loss.backward()\nHooks.log, Hooks.learn = log, learn\n" +
		"def fire(name):\n    getattr(Hooks, name)()\n" + each(8, "fire('log')\n") + each(2, "fire('learn')\n")
	policy := precision.Default()
	policy.CheapMode, policy.IdleCalls = 10, 1
	if faults := certainFaults(torchtest.RunWith(t, torchtest.Options{Policy: policy}, program)); faults != 1 {
		t.Errorf("%d certain faults after idle calls with another name", faults)
	}
}

func TestACallThatParsedTheOptionsIsNotAbandoned(t *testing.T) {
	faults := func(first string) int {
		program := leaf + "import argparse\ndef options():\n    " + first + "\n" + tangled(14) + "    return True\n" +
			"loss = w.exp()\nloss.backward(retain_graph=options() is not True)\nloss.backward()\n"
		policy := precision.Default()
		policy.IdleCall = 100
		return certainFaults(torchtest.RunWith(t, torchtest.Options{Policy: policy}, program))
	}
	if parsing, idle := faults("argparse.ArgumentParser().parse_args()"), faults("pass"); parsing != 1 || idle != 0 {
		t.Errorf("%d certain faults after parsing, and %d without", parsing, idle)
	}
}
