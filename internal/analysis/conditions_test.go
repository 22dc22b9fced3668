package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

const prelude = `import math, os, torch
from elsewhere import config, batches
model = torch.nn.Linear(2, 1)
`

// inLoop indents the body of a training loop that has computed a loss.
func inLoop(body string) string {
	return prelude + "for x in batches:\n    loss = model(torch.ones(2)).exp().sum()\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}

func TestConditionsAreThoseThatTheFaultNeeds(t *testing.T) {
	const again = "\n    loss.backward()"
	for name, c := range map[string]struct {
		program string
		want    []string
	}{
		"a test that holds":    {inLoop("loss.backward()\nif config.extra:" + again), []string{"`config.extra` is true"}},
		"under not":            {inLoop("loss.backward()\nif not config.extra:" + again), []string{"`config.extra` is false"}},
		"in the else":          {inLoop("loss.backward()\nif config.kind != 'a':\n    pass\nelse:" + again), []string{"`config.kind != 'a'` is false"}},
		"a negated atom":       {inLoop("loss.backward()\nif config.count >= 3:" + again), []string{"`config.count >= 3` is true"}},
		"tested before":        {inLoop("loss.backward()\nsimple = x.head is None\nif not simple:" + again), []string{"`x.head is None` is false"}},
		"one of several tests": {inLoop("loss.backward()\nif config.kind in ('a', 'b'):" + again), []string{"`config.kind in ('a', 'b')` is true"}},
		"more than five": {
			inLoop("loss.backward()\nif config.a and config.b and config.c and config.d and config.e and not config.f:" + again),
			[]string{"`config.a` is true", "`config.b` is true", "`config.c` is true", "`config.d` is true", "`config.e` is true", "`config.f` is false"},
		},
		"a test before all training": {inLoop("if not math.isfinite(loss):\n    continue\nloss.backward()\nloss.backward()"), nil},
		"a test before one loop's training": {
			strings.Replace(inLoop("if not math.isfinite(loss):\n    break\nloss.backward()\nloss.backward()"), "for x", "model(torch.ones(2)).backward()\nfor x", 1), nil,
		},
		"a test that ends the loop": {
			prelude + "state = torch.ones(1)\nfor x in batches:\n    state = state * model(torch.ones(2))\n    state.backward()\n    if x.done:\n        break\n", nil,
		},
		"one device":  {inLoop("loss.backward()\nif torch.cuda.device_count() > 0:" + again), []string{"a CUDA device"}},
		"two devices": {inLoop("loss.backward()\nif torch.cuda.is_available() and torch.cuda.device_count() > 1:" + again), []string{"two or more CUDA devices"}},
		"a launcher":  {inLoop("loss.backward()\nif 'RANK' in os.environ:" + again), []string{"a distributed launch"}},
		"with and without a launcher": {
			inLoop("loss.backward()\nif 'RANK' in os.environ:" + again + "\nelse:" + again), nil,
		},
		"on rank 0, and alone":            {inLoop("loss.backward()\nif os.environ.get('RANK', '0') == '0':" + again), nil},
		"a device that every run demands": {inLoop("assert gpu\nloss.backward()\nloss.backward()"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			result := enginetest.Analyze(t, enginetest.Project("import torch\ngpu = torch.cuda.is_available()\n"+c.program))
			if len(result.Findings) != 1 || !slices.Equal(result.Findings[0].Conditions, c.want) {
				t.Errorf("want one finding with %q:\n%s", c.want, enginetest.Text(result))
			}
		})
	}
}

// A run explores few values of a string setting, so the last of many takes a run of its own.
func TestASelectedValueBringsItsSettingIntoTheTrace(t *testing.T) {
	program := "import argparse, torch\nparser = argparse.ArgumentParser()\nparser.add_argument('--method', default='m0')\n" +
		"def sound(loss):\n    loss.backward()\ndef faulty(loss):\n    loss.backward()\n    loss.backward()\nmethods = {"
	var sound strings.Builder
	for i := range 40 {
		fmt.Fprintf(&sound, "'m%d': sound, ", i)
	}
	program += sound.String() + "'faulty': faulty}\nmethods[parser.parse_args().method](torch.ones(1, requires_grad=True).exp())\n"
	text := enginetest.Text(enginetest.Analyze(t, enginetest.Project(program)))
	if !strings.Contains(text, `method = \"faulty\"`) || !strings.Contains(text, "main.py:3: the setting that it takes") {
		t.Error(text)
	}
}
