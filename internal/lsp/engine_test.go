package lsp_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/check"
)

// The tests in this file run the real engine and rules.

const memory = "model/memory.py"

func example(t *testing.T) files {
	t.Helper()
	project, root := files{}, os.DirFS(filepath.Join(cases.Repository(t), "testdata", "example"))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(root, name)
			project[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return project
}

// openExample opens every file of the example, whose one finding is in memory.py.
func openExample(t *testing.T) (*client, files) {
	t.Helper()
	project := example(t)
	c := launch(t, check.New, project)
	c.initialize(capable(markdownReader))
	for name, text := range project {
		if strings.HasSuffix(name, ".py") {
			c.open(name, text)
		}
	}
	c.settle()
	if marks := c.marks(); len(marks) != 1 || !strings.HasPrefix(marks[0], memory) {
		t.Fatalf("diagnostics are %q", marks)
	}
	return c, project
}

// find gives the range of the first occurrence of a part of one line, in ASCII text.
func find(t *testing.T, text, part string) span {
	t.Helper()
	lines := strings.Split(text, "\n")
	line := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, part) })
	if line < 0 {
		t.Fatalf("%q is not in the text", part)
	}
	column := strings.Index(lines[line], part)
	return between(line, column, line, column+len(part))
}

func TestExampleIsExplainedAndFixed(t *testing.T) {
	c, _ := openExample(t)
	shown := c.shown[memory].Diagnostics[0]
	equal(t, "code", shown.Code, "stale-graph")
	contains(t, fmt.Sprint(shown.RelatedInformation), c.uri("train.py"))
	contains(t, c.hover(memory, shown.Range.Start.Line, shown.Range.Start.Character).Contents.Value,
		"[train.py:", "backward through the graph a second time", "### stale-graph")

	equal(t, "safe fixes, which cannot change gradients", len(c.actions(memory, shown.Range, "source.fixAll")), 0)
	detach := c.actions(memory, shown.Range)[0]
	contains(t, c.list([]action{detach}), "(unsafe)", `".detach()"`)
	c.apply(detach)
	c.expect()
}

func TestEditingTheScriptUpdatesTheModel(t *testing.T) {
	c, project := openExample(t)
	c.close(memory)
	c.edit("train.py", find(t, project["train.py"], "optimizer.step()"), "optimizer.step(); model.memory.summary = torch.zeros(16)")
	c.expect()
}

func TestHalfTypedCodeKeepsFindingsElsewhere(t *testing.T) {
	const typed = "\n\ndef report(model, names={'a': [1, 2]}):\n    \"\"\"Say so.\"\"\"\n    print(f\"{names['a']}\", \\\n  model)\n"
	c, project := openExample(t)
	marks := c.marks()
	// In another file the new function lies before code that the finding needs.
	for name, line := range map[string]int{
		memory:     strings.Count(project[memory], "\n"),
		"train.py": find(t, project["train.py"], "def main").Start.Line - 1,
	} {
		cursor := position{line, 0}
		for i, key := range typed {
			c.edit(name, span{cursor, cursor}, string(key))
			if cursor.Character++; key == '\n' {
				cursor = position{cursor.Line + 1, 0}
			}
			if c.settle(); !slices.Equal(c.marks(), marks) {
				t.Errorf("after typing %q in %s, diagnostics are %q", typed[:i+1], name, c.marks())
			}
		}
	}
}

func TestTensorHover(t *testing.T) {
	c, project := openExample(t)
	factsAt := func(name, code string) string {
		where := find(t, project[name], code).Start
		if shown := c.hover(name, where.Line, where.Character); shown != nil {
			return strings.ToLower(shown.Contents.Value)
		}
		return ""
	}
	contains(t, factsAt(memory, "hidden = "), "graph", "leaf", "saved")
	contains(t, factsAt("train.py", "loss.backward"), "graph")
	equal(t, "hover on what is no tensor", factsAt("train.py", "optimizer.step"), "")
}

func TestConfiguredLaunchIsAnalysedAfterEachEdit(t *testing.T) {
	const script = `import sys, torch
loss = torch.ones(1, requires_grad=True).exp()
if sys.argv[1:] == ["--again"]:
    loss.backward()
loss.backward()
`
	c := launch(t, check.New, files{"train.py": script, "gradvet.toml": `launches = ["python train.py --again"]`})
	c.initialize(capable(markdownReader))
	c.open("train.py", script)
	c.settle()
	equal(t, "findings", len(c.marks()), 1)
	c.edit("train.py", find(t, script, "--again"), "--other")
	c.expect()
}
