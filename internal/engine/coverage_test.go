package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/finding"
	"gradvet/internal/precision"
)

const trainer = "import torch, unmodelled\nlayer = torch.nn.Linear(2, 2)\nx = torch.ones(2)\n"

// states words each training step as "state reason line".
func states(result engine.Result) (worded []string) {
	for _, step := range result.Steps {
		words := step.State.String()
		if step.Obstacle != nil {
			words += fmt.Sprint(" ", step.Obstacle.Reason, " ", enginetest.Line(step.Obstacle.At))
		}
		worded = append(worded, words)
	}
	return worded
}

func TestEachStepHasAStateAndItsObstacle(t *testing.T) {
	for name, c := range map[string]struct{ program, want string }{
		"nothing is lost":      {"layer(x).sum().backward()", "followed"},
		"a library on the way": {"y = unmodelled.pool(layer(x))\ny.sum().backward()", "partial unmodelled main.py:4"},
		"a library beside it":  {"unmodelled.log(1)\nlayer(x).sum().backward()", "followed"},
		"no caller":            {"def train(x):\n    layer(x).sum().backward()", "assumed uncalled main.py:5"},
		"a dead branch":        {"if False:\n    layer(x).sum().backward()", "missed unreached main.py:5"},
		"an unknown trainer":   {"unmodelled.Trainer(layer).fit()", "missed unmodelled main.py:4"},
		"an unknown base":      {"class Mine(unmodelled.Trainer):\n    pass\nMine().train()", "missed unmodelled main.py:4"},
		"nothing but a fit":    {"unmodelled.Detector('small').train(epochs=3)", "missed unmodelled main.py:4"},
		"a fit beside a step":  {"layer(x).sum().backward()\n-- probe.py --\nimport torch, unmodelled\nunmodelled.Forest().fit(torch.ones(2))", "followed"},
		"a modelled trainer":   {"import transformers as t\nt.Trainer(t.AutoModelForCausalLM.from_pretrained('a'), t.TrainingArguments('b')).train()", "followed"},
		"a patched forward":    {"import transformers as t\nt.models.llama.modeling_llama.LlamaAttention.forward = lambda self, x: x\nt.Trainer(t.AutoModelForCausalLM.from_pretrained('a'), t.TrainingArguments('b')).train()", "partial patched main.py:5"},
		"another patch":        {"unmodelled.Logger.write = lambda self, x: x\nlayer(x).sum().backward()", "followed"},
		"a test is no step":    {"layer(x).sum().backward()\n-- tests/test_it.py --\ndef test_it(loss):\n    loss.backward()", "followed"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := states(enginetest.Analyze(t, enginetest.Project(trainer+c.program))); !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// spend is code that takes somewhat more than so many steps, and that no budget for calls or loops can skip.
func spend(steps int) string {
	return "a = 0\n" + strings.Repeat("a = a = a = a = a = a = a = a = 1\n", steps)
}

const twice = "loss = layer(x).exp().sum()\nloss.backward()\nloss.backward()\n"

func indented(code string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(code, "\n"), "\n", "\n    ") + "\n"
}

func TestAFaultIsFoundFromItsScript(t *testing.T) {
	launches := "import argparse\nparser = argparse.ArgumentParser()\n" + numbered(2, "parser.add_argument('--f{i}', action='store_true')\n") + "args = parser.parse_args()\n"
	methods := "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--method', default='m0')\ndef sound():\n    pass\ndef faulty():\n" + indented(twice)
	for name, program := range map[string]string{
		"after a long set-up":              spend(precision.RootSteps) + twice,
		"after a call that is abandoned":   endless + twice,
		"under the second of two launches": launches + "if args.f0 and args.f1:\n" + indented(twice) + "-- run.sh --\npython main.py\npython main.py --f0 --f1\n",
		"under the last of many methods":   methods + "{" + numbered(40, "'m{i}': sound, ") + "'faulty': faulty}[parser.parse_args().method]()\n",
		"on every branch of many options":  numbered(5, "if unmodelled.o{i}:\n    x = x + 1\nelse:\n    x = x * 2\n") + twice,
		"across an unknown call":           "loss = layer(x).exp().sum()\nloss.backward()\nunmodelled.log(loss)\nloss.backward()\n",
		"after a list that may be empty":   "import glob\nif len(glob.glob('*.png')) == 0:\n    raise SystemExit\n" + twice,
		"on each of several ways to it":    "if not (" + strings.Join([]string{"unmodelled.a() and unmodelled.b()", "unmodelled.c() and unmodelled.d()"}, " or ") + "):\n    pass\nelse:\n" + indented(twice),
		"under a costly script's second launch": launches + spend(precision.VariantSteps/2) + "if args.f1 and not args.f0:\n" + indented(twice) +
			"-- run.sh --\npython main.py --f0 --tag a\ntorchrun --nproc_per_node 2 main.py --f1\n",
		"under a costly script's launch that trains": launches + spend(precision.VariantSteps/2) + "if not args.f0:\n    layer(x).sum().backward()\n    if not args.f1:\n" +
			indented(indented(twice)) + "-- run.sh --\npython main.py --f0 --f1\npython main.py\n",
		"under the launch of the README": "import argparse, importlib\nparser = argparse.ArgumentParser()\nparser.add_argument('--net')\nparser.add_argument('--tag')\n" +
			spend(precision.VariantSteps/2) + "importlib.import_module('nets.' + parser.parse_args().net).loss(layer(x)).backward()\n" +
			"-- nets/__init__.py --\n-- nets/own.py --\ndef loss(y):\n    total = y.exp().sum()\n    total.backward()\n    return total\n" +
			"-- README.md --\n```sh\npython main.py --net own\n```\n-- old.sh --\npython main.py --net gone --tag a\n",
		"a conversion of a loss that is not known": "loss = torch.tanh(unmodelled.attend(layer(x))).sum()\nloss.cpu().numpy()\n(loss / 2).backward()\n",
		"after zips within zips":                   "z = range(9)\n" + strings.Repeat("z = zip(z, z)\n", 64) + twice,
	} {
		t.Run(name, func(t *testing.T) {
			result := enginetest.Analyze(t, enginetest.Project(trainer+program))
			if len(result.Findings) != 1 || result.Findings[0].AssumedCaller {
				t.Errorf("want one finding from the script:\n%.2000s", enginetest.Text(result))
			}
		})
	}
}

func TestAnAbandonedCallLeavesWhatItWroteUnknown(t *testing.T) {
	program := "class Job:\n    def configure(self):\n        self.again = True\n" + indented(indented(endless)) + "        self.again = False\n" +
		"job = Job()\njob.again = False\njob.configure()\nloss = layer(x).exp().sum()\nloss.backward()\nif job.again:\n    kept = loss\nelse:\n    kept = layer(x).sum()\nkept.backward()\n"
	result := enginetest.Analyze(t, enginetest.Project(trainer+program))
	if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) || result.Steps[1].State < engine.Partial {
		t.Errorf("the run must go on, and half a call must decide nothing:\n%s", enginetest.Text(result))
	}
}

func TestCallersAreTriedTwoLevelsUp(t *testing.T) {
	library := "import torch\ndef update(loss):\n    loss.backward()\ndef apply(loss):\n    update(loss)\n" +
		"def epoch(layer):\n    loss = torch.nn.Linear(2, 2)(torch.ones(2)).exp().sum()\n    apply(loss)\n    apply(loss)\n"
	result := enginetest.Analyze(t, enginetest.Project("-- library.py --\n"+library))
	if len(result.Findings) != 1 || !result.Findings[0].AssumedCaller {
		t.Errorf("want one finding under a made-up caller:\n%s", enginetest.Text(result))
	}
}
