package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
)

const (
	oneBackward  = "import torch\nloss = torch.nn.Linear(2, 2)(torch.ones(2)).sum()\nloss.backward()\n"
	twoBackwards = oneBackward + "loss.backward()\n"
	concise      = "check --isolated --output-format concise "
)

func TestIgnoredCodeThatAScriptRunsIsChecked(t *testing.T) {
	for name, test := range map[string]struct {
		imports string
		more    files
	}{
		"module of a bare folder": {imports: "from models.net import loss"},
		"name of a bare folder":   {imports: "from models import net\nloss = net.loss"},
		"through a package":       {"from models import loss", files{"models/__init__.py": "from .net import loss"}},
		"through sys.path":        {imports: "import sys\nsys.path.append('models')\nfrom net import loss"},
		"by a computed name":      {imports: "import importlib\nloss = importlib.import_module('models.' + 'net').loss"},
		"through an ignored file": {"from local import loss", files{"local.py": "from models.net import loss"}},
		"one ignored file":        {"from models.net import loss", files{".gitignore": "net.py\nunused.py", "models/__init__.py": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{
				".git/HEAD": "", ".gitignore": "models/\nlocal.py\n", "models/net.py": twoBackwards, "models/unused.py": twoBackwards,
				"train.py": "import torch\n" + test.imports + "\nloss.item()\n",
			})
			checktest.WriteIn(t, ".", test.more)
			analysed(t, concise).expect(t, 1, "models/net.py:", "Found 1 error in")
			analysed(t, concise+"--exclude models").expect(t, 0, "", "No findings")
		})
	}
}

func TestLinkedFolderThatAScriptImports(t *testing.T) {
	shared := checktest.Write(t, files{"net.py": twoBackwards})
	enter(t, files{"train.py": "import torch\nfrom common.net import loss\nloss.item()\n"})
	if err := os.Symlink(shared, "common"); err != nil {
		t.Fatal(err)
	}
	analysed(t, concise).expect(t, 1, "common/net.py:", "Found 1 error in 2 files")
}

// configurable fails if the file that --config names says so.
const configurable = oneBackward + `import argparse, yaml
parser = argparse.ArgumentParser()
parser.add_argument("--config", required=True)
if yaml.safe_load(open(parser.parse_args().config))["again"]:
    loss.backward()
`

func TestNamedSettingsShowTheFindingsOfTheirRuns(t *testing.T) {
	project := files{".git/HEAD": "", "train.py": configurable, "other.py": twoBackwards, "unused.yaml": "a: 1"}
	// More launches than a script is run with, and the one that fails comes last.
	for i := range 10 {
		project[fmt.Sprintf("configs/%d.yaml", i)] = fmt.Sprintf("again: %t\n", i == 9)
		project[fmt.Sprintf("jobs/%d.sh", i)] = fmt.Sprintf("python train.py --config configs/%d.yaml\n", i)
	}
	enter(t, project)
	for _, named := range []string{"configs/9.yaml", "jobs/9.sh"} {
		analysed(t, concise+named).expect(t, 1, "train.py:", "Found 1 error in 1 file")
	}
	analysed(t, concise+"jobs").expect(t, 1, "train.py:", "Found 1 ")
	analysed(t, concise+"unused.yaml").expect(t, 0, "", "skipped unused.yaml: none of the analysed runs uses it")
}

func TestIgnoredSettingsThatARunLoads(t *testing.T) {
	enter(t, files{
		".git/HEAD": "", ".gitignore": "*.yaml", "train.py": configurable, "mine.yaml": "again: true", "job.sh": "python train.py --config mine.yaml",
	})
	analysed(t, concise).expect(t, 1, "train.py:", "Found 1 error")
}

func TestSettingsThatDoNotParseAreNamed(t *testing.T) {
	const hydra = "import hydra\n@hydra.main(config_path='conf', config_name='main')\ndef main(cfg): print(cfg.a)\nmain()\n"
	for broken, project := range map[string]files{
		"run.yaml: yaml: line 2": {"train.py": "import yaml\nyaml.safe_load(open('run.yaml'))\n", "run.yaml": "a:\n\tb: 1\n"},
		"run.json: json: line 2": {"train.py": "import json\njson.load(open('run.json'))\n", "run.json": "{\n\"a\": 1,}"},
		"base.yaml: yaml:":       {"train.py": "import yaml\nyaml.safe_load(open('run.yaml'))\n", "run.yaml": "_BASE_: base.yaml", "base.yaml": "a: ["},
		"conf/db/a.yaml: yaml:":  {"train.py": hydra, "conf/main.yaml": "defaults:\n- db: a\n", "conf/db/a.yaml": "a: ["},
	} {
		t.Run(broken, func(t *testing.T) {
			project["train.py"] = oneBackward + project["train.py"]
			project["other.py"] = ""
			enter(t, project)
			analysed(t, concise+"train.py").expect(t, 0, "", "skipped "+broken)
			analysed(t, concise+"-q other.py").expect(t, 0, "", "")
		})
	}
}

func TestSettingsBeyondTheLimitsAreNamed(t *testing.T) {
	script := oneBackward + "import json\njson.load(open('run.json'))\n"
	for name, test := range map[string]struct{ text, reason string }{
		"long":                  {strings.Repeat(" ", 1<<20) + "{}", "larger than 1 MiB"},
		"too long for any file": {strings.Repeat(" ", 2<<20) + "{}", "larger than 1 MiB"},
		"wide":                  {"[" + strings.Repeat("0,", 200_000) + "0]", "too many entries"},
		"deep":                  {strings.Repeat("[", 200) + strings.Repeat("]", 200), "json: line 1: nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"train.py": script, "run.json": test.text})
			analysed(t, concise).expect(t, 0, "", "skipped run.json: "+test.reason)
			analysed(t, concise+"-q --exclude run.json").expect(t, 0, "", "")
		})
	}
}

func TestLargeDataHoldsNothingBack(t *testing.T) {
	const load = "import json\njson.load(open('labels.json'))  # gradvet: ignore[stale-graph]\n"
	enter(t, files{"train.py": twoBackwards, "labels.json": strings.Repeat(" ", 1<<20) + "{}"})
	analysed(t, "check --write-baseline known.json").expect(t, 0, "", "Found 1 error")
	checktest.WriteIn(t, ".", files{"train.py": oneBackward + load})
	analysed(t, "check --write-baseline known.json").expect(t, 0, "", "skipped labels.json")
	if known := checktest.Read(t, ".", "known.json"); strings.Contains(known, "backward-twice") || !strings.Contains(known, "unused-suppression") {
		t.Errorf("got %s", known)
	}
}

func TestScriptRunsUnderItsOwnConfiguration(t *testing.T) {
	script := oneBackward + "from steps import finish\nfinish(loss)\n"
	enter(t, files{
		".git/HEAD": "", "a/train.py": script, "a/gradvet.toml": "src = ['lib']", "a/lib/steps.py": "def finish(loss): pass",
		"b/train.py": script, "b/gradvet.toml": "src = ['lib']", "b/lib/steps.py": "def finish(loss): loss.backward()",
	})
	got := analysed(t, "check --output-format concise")
	if got.expect(t, 1, "b/", "Found 1 error"); strings.HasPrefix(got.stdout, "a/") {
		t.Errorf("got %s", got.stdout)
	}
}

func TestPastedCellsAreAnalysed(t *testing.T) {
	for _, cell := range []string{
		"  for _ in range(1):\n    loss.backward()", "\n\tloss.backward()",
		">>> for _ in range(1):\n...     loss.backward()\n...", "  >>> loss.backward()", "In [3]: if True:\n   ...:     loss.backward()",
	} {
		var cells []map[string]string
		for _, text := range []string{" x = 1", oneBackward + "def unused():\n  pass", cell} {
			cells = append(cells, map[string]string{"cell_type": "code", "source": text})
		}
		notebook, err := json.Marshal(map[string]any{"cells": cells})
		if err != nil {
			t.Fatal(err)
		}
		enter(t, files{"train.ipynb": string(notebook)})
		analysed(t, concise+"-q").expect(t, 1, "error[backward-twice]", "")
	}
}

func TestLongCodeIsNotASyntaxError(t *testing.T) {
	body := strings.ReplaceAll(twoBackwards+strings.Repeat("a = f(x, 1)\n", 60_000), "\n", "\n ")
	enter(t, files{"long.py": "def main():\n " + body + "\nmain()\n", "table.py": twoBackwards + "print([" + strings.Repeat("1,", 300_000) + "])"})
	analysed(t, concise).expect(t, 1, "long.py:", "skipped table.py: the code at line 5 has a statement that is too long or too deeply nested to analyse\nFound 2 errors")
}
