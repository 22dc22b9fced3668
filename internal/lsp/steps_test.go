package lsp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradvet/internal/check"
)

type (
	location struct {
		URI   string
		Range span
	}
	row struct {
		Label, Note string
		Location    *location
		Rows        []row
	}
	status struct{ State, Summary, Detail string }
)

func withOptions(params, options object) object {
	params["initializationOptions"] = options
	return params
}

// lenses lists a document's lenses, each with its line, its command and the place that it leads to.
func (c *client) lenses(name string) string {
	c.tb.Helper()
	var lenses []struct {
		Range   span
		Command struct {
			Title, Command string
			Arguments      []location
		}
	}
	c.ask("textDocument/codeLens", object{"textDocument": c.document(name)}, &lenses)
	var lines []string
	for _, lens := range lenses {
		parts := []string{fmt.Sprint(lens.Range.Start.Line, " ", lens.Command.Title)}
		for _, to := range lens.Command.Arguments {
			parts = append(parts, fmt.Sprintf("%s %s:%d", lens.Command.Command, c.name(to.URI), to.Range.Start.Line))
		}
		lines = append(lines, strings.Join(parts, " -> "))
	}
	return strings.Join(lines, "\n")
}

func (c *client) readyStatus() (now status) {
	c.tb.Helper()
	for now.State == "" || now.State == "analysing" {
		c.hear("gradvet/status", &now)
	}
	return now
}

func TestLensesTellHowFarEachStepWasChecked(t *testing.T) {
	project := example(t)
	project["spare.py"] = "def unused(loss):\n    loss.backward()\n"
	c := launch(t, check.New, project)
	c.initialize(withOptions(capable(`{"workspace": {"codeLens": {"refreshSupport": true}}}`), object{"extras": true}))
	for _, name := range []string{"train.py", "spare.py", memory} {
		c.open(name, project[name])
	}
	equal(t, "lenses", c.lenses("train.py"), "13 gradvet: followed -> gradvet.showStep train.py:13\n"+
		"13 fails: `self.summary` still holds the previous step's graph -> gradvet.showPlace model/memory.py:14")
	contains(t, c.lenses("spare.py"), "1 gradvet: followed only under a made-up caller", "`unused`")
	c.expect("model/memory.py 14:8-14:41", "train.py 13:8-13:23")

	c.heard = nil
	end := find(t, project[memory], "mean(dim=0)").End
	c.edit(memory, span{end, end}, ".detach()")
	c.hear("workspace/codeLens/refresh", nil)
	equal(t, "lenses once it is mended", c.lenses("train.py"), "13 gradvet: followed -> gradvet.showStep train.py:13")

	var outline *row
	c.ask("gradvet/step", c.hoverParams("train.py", 0, 0), &outline)
	model := outline.Rows[len(outline.Rows)-1]
	equal(t, "model", model.Label+": "+model.Note, "model (Storyteller): trained by optimizer; float32 on cpu")
	equal(t, "its first part", fmt.Sprint(model.Rows[0].Label, c.name(model.Rows[0].Location.URI), model.Rows[0].Location.Range.Start.Line), "embed (Embedding)model/storyteller.py8")
	c.ask("gradvet/step", c.hoverParams(memory, 0, 0), &outline)
	equal(t, "outline in a file without a step", outline, nil)
	c.expectError(c.request("gradvet/step", 7), invalidParams)
}

func TestAPlainClientGetsLensesWithoutCommands(t *testing.T) {
	c, _ := openExample(t)
	equal(t, "lenses", c.lenses("train.py"), "13 gradvet: followed\n13 fails: `self.summary` still holds the previous step's graph")
}

func TestTheSettingThatTurnsAFaultOnIsMarked(t *testing.T) {
	project := example(t)
	project["train.py"] = strings.Replace(project["train.py"], "        optimizer.zero_grad()\n",
		"        if not yaml.safe_load(open('run.yaml'))['carry']:\n            model.memory.summary = torch.zeros(16)\n        optimizer.zero_grad()\n", 1)
	project["train.py"], project["run.yaml"] = "import yaml; "+project["train.py"], "width: 16\ncarry: true\n"
	c := launch(t, check.New, project)
	c.initialize(withOptions(capable("{}"), object{"extras": true}))
	c.settle()
	marks := c.shown["run.yaml"].Diagnostics
	if len(marks) != 1 || marks[0].Range.Start.Line != 1 || marks[0].Severity != 3 || c.name(marks[0].RelatedInformation[0].Location.URI) != memory {
		t.Errorf("run.yaml has %+v", marks)
	}
}

func TestStatusNamesTheVersionAndItsSource(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	chosen := t.TempDir()
	if err := os.MkdirAll(filepath.Join(chosen, "lib/python3.12/site-packages/torch-2.6.0.dist-info"), 0o750); err != nil {
		t.Fatal(err)
	}
	const own = ".venv/lib/python3.12/site-packages/torch-2.4.1.dist-info/METADATA"
	for _, test := range []struct{ file, text, environment, state, want string }{
		{"README", "", "", "ready", "1/1 steps, torch >= 2.2: Followed 1 of 1 training step\nPyTorch >= 2.2, from pyproject.toml"},
		{own, "", "", "ready", "PyTorch 2.4, from the environment"},
		{own, "", chosen, "ready", "PyTorch 2.6, from the environment"},
		{"gradvet.toml", "torch-version = '2.1'", chosen, "ready", "PyTorch 2.1, from the configuration"},
		{"gradvet.toml", "torch = 1", "", "error", "gradvet cannot check"},
	} {
		project := example(t)
		project[test.file] = test.text
		c := launch(t, check.New, project)
		c.initialize(withOptions(capable("{}"), object{"extras": true, "environments": object{c.path(""): test.environment}}))
		now := c.readyStatus()
		equal(t, "state", now.State, test.state)
		contains(t, now.Summary+": "+now.Detail, test.want)
	}
}
