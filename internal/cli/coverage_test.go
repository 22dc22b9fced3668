package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

const soundStep = "import torch\ntorch.nn.Linear(2, 2)(torch.ones(2)).sum().backward()\n"

// mixedProject has one step that is followed, one that is partial, and one that no script calls.
func mixedProject() files {
	return files{
		".git/HEAD": "", "plain/train.py": soundStep, "layers.py": "import torch\n",
		"fused/train.py": "import torch\nfrom steps import learn\nlearn(torch.nn.Linear(2, 2))\n",
		"fused/steps.py": "import torch, fused_ops\ndef learn(net):\n    pooled = fused_ops.pool(net(torch.ones(2)))\n    pooled.sum().backward()\n",
		"spare/fit.py":   "import torch\ndef fit():\n    torch.nn.Linear(2, 2)(torch.ones(2)).sum().backward()\n",
	}
}

func TestCoverageOnTheCommandLine(t *testing.T) {
	enter(t, mixedProject())
	for line, want := range map[string]outcome{
		"check":                                                 {0, "", "No findings in 5 files. Followed 1 of 3 training steps; see --coverage.\n"},
		"check plain":                                           {0, "", "No findings in 1 file. Followed 1 of 1 training step.\n"},
		"check fused/train.py":                                  {0, "", "Followed 0 of 1 training step; see"},
		"check layers.py":                                       {0, "", "Followed 1 of 3 training steps; see"},
		"check layers.py --exclude spare":                       {0, "", "Followed 1 of 2 training steps; see"},
		"check --exclude plain,fused,spare":                     {0, "", "No findings in 1 file. No training step was found, so little was checked.\n"},
		"check fused --coverage":                                {0, "", "fused/steps.py:4:5: partial: fused/steps.py:3:14: `fused_ops.pool` is from a library without a model\n"},
		"check spare --coverage -q":                             {0, "", "spare/fit.py:3:5: assumed: no script was seen to call `fit`\nFollowed 0 of 1 training step.\n"},
		"check -q --min-coverage 33.3":                          {0, "", ""},
		"check -q --min-coverage 34%":                           {1, "", "followed 1 of 3 training steps (33%), and --min-coverage asks for 34%"},
		"check -q --min-coverage 34 -e":                         {0, "", "asks for 34%"},
		"check -q plain --min-coverage 100":                     {0, "", ""},
		"check -q --exclude plain,fused,spare --min-coverage 1": {1, "", "no training step was found"},
		"check --min-coverage 101":                              {2, "", "from 0 to 100"},
		"check --min-coverage NaN":                              {2, "", "from 0 to 100"},
		"check --min-coverage most":                             {2, "", "from 0 to 100"},
		"check -q --output-format sarif":                        {0, `"text": "partial training step: fused/steps.py:3:14: `, ""},
	} {
		t.Run(line, func(t *testing.T) { analysed(t, line).expect(t, want.status, want.stdout, want.stderr) })
	}
}

func TestEachConfigurationAsksForItsOwnCoverage(t *testing.T) {
	project := mixedProject()
	project["gradvet.toml"], project["spare/gradvet.toml"] = "min-coverage = 50", ""
	enter(t, project)
	analysed(t, "check -q").expect(t, 0, "", "")
	analysed(t, "check -q --min-coverage 50").expect(t, 1, "", "1 of 3")
	project["gradvet.toml"] = "min-coverage = 50.5"
	enter(t, project)
	analysed(t, "check -q").expect(t, 1, "", "followed 1 of 2 training steps (50%), and `min-coverage` in gradvet.toml asks for 50.5%")
	analysed(t, "check -q --min-coverage 0").expect(t, 0, "", "")
}

func TestCoverageInJSONHasTheSameStepsWithTheFlag(t *testing.T) {
	enter(t, mixedProject())
	type step struct{ Path, State, Entry string }
	var plain struct{ Coverage []step }
	var flagged struct {
		Coverage struct {
			Backwards int
			Steps     []step
		}
	}
	for line, document := range map[string]any{"check --output-format json": &plain, "check --output-format json --coverage": &flagged} {
		if err := json.Unmarshal([]byte(analysed(t, line).stdout), document); err != nil {
			t.Fatal(line, err)
		}
	}
	want := step{"fused/steps.py", "partial", "fused/train.py"}
	if len(plain.Coverage) != 3 || plain.Coverage[0] != want || flagged.Coverage.Backwards != 3 || flagged.Coverage.Steps[0] != want {
		t.Errorf("got %+v and %+v", plain, flagged)
	}
}

// Another script follows the step, so its state alone would hide the run that never got there.
func TestRunThatIsCutShortIsNoCleanBill(t *testing.T) {
	enter(t, files{
		"steps.py": "import torch\ndef learn():\n    torch.nn.Linear(2, 2)(torch.ones(2)).sum().backward()\n",
		"short.py": "from steps import learn\nlearn()\n",
		"long.py":  "from steps import learn\nlearn()\n" + strings.Repeat("x=0\n", 450_000),
	})
	got := analysed(t, "check --coverage")
	got.expect(t, 0, "", "long.py:1:1: cut short: long.py:")
	got.expect(t, 0, "", "; the analysis of 1 script was cut short.\n")
}
