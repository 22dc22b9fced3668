package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
)

// analysed runs a command line over the real engine.
func analysed(t testing.TB, line string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Main(t.Context(), strings.Fields(line), nil, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

type jsonPlace struct {
	Path       string
	Cell, Line int
}

type jsonFinding struct {
	jsonPlace
	Rule, Message, Fingerprint string
	Related                    []jsonPlace
}

func findingsOf(t testing.TB) []jsonFinding {
	t.Helper()
	got := analysed(t, "check --isolated --output-format json")
	var document struct{ Findings []jsonFinding }
	if err := json.Unmarshal([]byte(got.stdout), &document); err != nil || got.status == statusTrouble {
		t.Fatalf("%v: %s", err, got.stderr)
	}
	return document.Findings
}

func exampleProject(t testing.TB) files {
	t.Helper()
	project := files{}
	for _, path := range []string{"pyproject.toml", "train.py", "model/__init__.py", "model/memory.py", "model/storyteller.py"} {
		project[path] = checktest.Read(t, filepath.Join("..", "..", "testdata", "example"), path)
	}
	return project
}

func TestExampleIsFoundAndFixed(t *testing.T) {
	enter(t, exampleProject(t))
	for _, named := range []string{".", "train.py", "model/memory.py"} {
		analysed(t, "check "+named).expect(t, 1, "[stale-graph]", "Found 1 error")
	}
	analysed(t, "check --fix --unsafe-fixes").expect(t, 0, "", "1 fixed")
	analysed(t, "check --coverage").expect(t, 0, "", "Followed 1 of 1 training step.")
}

func TestFixesAreTriedOnlyWhereTheyAreShown(t *testing.T) {
	const fault = "import torch\nloss = torch.ones(2, requires_grad=True).exp().sum()\nloss.backward()\nloss.backward()\n"
	large := "def work():\n" + strings.Repeat("    a = 1\n", 500) + strings.Repeat("work()\n", 100)
	enter(t, files{"small.py": fault, "large.py": large + fault})
	analysed(t, "check small.py").expect(t, 1, "Keep the graph", "1 fixable with --fix --unsafe-fixes")
	analysed(t, "check small.py --output-format concise").expect(t, 1, "backward-twice", "1 perhaps fixable")
	analysed(t, "check large.py").expect(t, 1, "backward-twice", "1 perhaps fixable")
	analysed(t, "check large.py --output-format json").expect(t, 1, "retain_graph=True", "1 fixable with")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := exampleProject(t)
	enter(t, clean)
	want := findingsOf(t)
	if len(want) != 1 {
		t.Fatalf("the example gives %v", want)
	}
	for name, save := range map[string]func(string) string{
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"lone CR":          strings.NewReplacer("\n", "  # note\r").Replace,
		"tabs":             strings.NewReplacer("    ", "\t").Replace,
		"form feeds":       strings.NewReplacer("\n\n\n", "\n\f\n\n").Replace,
		"Latin-1":          strings.NewReplacer("Carries", "Caf\xe9", "tokens", "jeton\xe9").Replace,
		"non-ASCII names":  strings.NewReplacer("chunk", "块", "tokens", "μ").Replace,
		"BOM":              func(text string) string { return "\ufeff" + text },
		"no final newline": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			saved := files{}
			for path, text := range clean {
				saved["prójekt 1/"+path] = save(text)
			}
			enter(t, saved)
			t.Chdir("prójekt 1")
			got := findingsOf(t)
			if len(got) != 1 || got[0].jsonPlace != want[0].jsonPlace || !slices.Equal(got[0].Related, want[0].Related) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestNotebookIsFoundByCellAndFixed(t *testing.T) {
	const notebook = `{"cells": [
 {"cell_type": "code", "source": ["%load_ext autoreload\n", "!pip install torch\n", "import torch"]},
 {"cell_type": "markdown", "source": ["A recurrent net (it's small"]},
 {"cell_type": "code", "source": ["%%bash\n", "ls ("]},
 {"cell_type": "code", "source": ["net = torch.nn.Linear(4, 4)\n", "state = torch.zeros(4)"]},
 {"cell_type": "code", "outputs": [{"text": "\u00e9"}], "source": [
   "%%time\n",
   "for step in range(100):\n",
   "    state = torch.tanh(net(state))\n",
   "    state.sum().backward()"
 ]}
]}`
	enter(t, files{"try.ipynb": notebook})
	if got := findingsOf(t); len(got) != 1 || got[0].Rule != "stale-graph" || got[0].Cell != 5 {
		t.Fatalf("got %v", got)
	}
	analysed(t, "check --fix --unsafe-fixes").expect(t, 0, "", "1 fixed")
	untouched, _, _ := strings.Cut(notebook, `"for step`)
	if fixed := checktest.Read(t, ".", "try.ipynb"); !strings.HasPrefix(fixed, untouched) || !strings.Contains(fixed, "detach()") {
		t.Errorf("got %s", fixed)
	}
}

// hostileInputs put each oddity inside a training script, so that the analysis cannot pass it over unread.
func hostileInputs() map[string]string {
	script := func(body string) string {
		return "import torch\nnet = torch.nn.Linear(2, 2)\ndef f(a):\n    x = net(torch.ones(2))\n" + body + "\n    x.sum().backward()\nf(input())\n"
	}
	numbered := func(count int, line func(i int) string) string {
		var text strings.Builder
		for i := range count {
			text.WriteString(line(i))
		}
		return text.String()
	}
	indented := func(levels int) string {
		return numbered(levels, func(i int) string { return strings.Repeat(" ", 4+i) + "if a:\n" }) + strings.Repeat(" ", 4+levels) + "pass"
	}
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return map[string]string{
		"nested parentheses":   script("    y = " + strings.Repeat("(", 100_000) + "a" + strings.Repeat(")", 100_000)),
		"long sum":             script("    y = a" + strings.Repeat("+a", 100_000)),
		"300 indents":          script(indented(300)),
		"1500 indents":         script(indented(1500)),
		"20 MB string":         script("    y = '" + strings.Repeat("a", 20<<20) + "'"),
		"unterminated strings": script(strings.Repeat("    y = 'a\n", 20_000)),
		"unterminated triple":  script("    y = '''\n" + strings.Repeat("    a\n", 20_000)),
		"2 MB list":            script("    y = [" + strings.Repeat("1,", 1_000_000) + "]"),
		"20 MB list":           script("    y = [" + strings.Repeat("1,", 10_000_000) + "]"),
		"random bytes":         script(string(noise)),
		"random text":          script(strings.ReplaceAll(string(noise), "\x00", "")),
		"comment lines":        script(strings.Repeat("    # a\n", 5000)),
		"continuations":        script("    y = a" + strings.Repeat(" \\\n", 20_000) + " + a"),
		"recursion":            script("    f(x)\n    f(x * 2)"),
		"branches": script(numbered(3000, func(i int) string {
			return fmt.Sprintf("    if a[%d]:\n        x = net(x)\n    else:\n        x = x.relu()\n", i)
		})),
	}
}

func expectExampleFinding(t testing.TB) {
	t.Helper()
	if got := findingsOf(t); !slices.ContainsFunc(got, func(found jsonFinding) bool { return found.Path != "hostile.py" }) {
		t.Errorf("the example's finding is lost: %v", got)
	}
}

func TestHostileFileCostsOnlyItself(t *testing.T) {
	project := exampleProject(t)
	for name, text := range hostileInputs() {
		t.Run(name, func(t *testing.T) {
			project["hostile.py"] = text
			enter(t, project)
			expectExampleFinding(t)
		})
	}
}

func BenchmarkHostileFile(b *testing.B) {
	project := exampleProject(b)
	for name, text := range hostileInputs() {
		b.Run(name, func(b *testing.B) {
			project["hostile.py"] = text
			b.Chdir(checktest.Write(b, project))
			b.ReportAllocs()
			for b.Loop() {
				expectExampleFinding(b)
			}
		})
	}
}
