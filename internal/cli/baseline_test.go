package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
	"gradvet/internal/source"
)

func TestOnlyABaselineIsReplacedByOne(t *testing.T) {
	others := files{
		"weights.pt": "\x00\x01", "large.csv": strings.Repeat("1,2\n", source.MaxSourceSize/3), "empty.py": "",
		"gradvet.toml": "# baseline = \"gradvet-baseline.json\"", "labels.json": `{"name": "gradvet-baseline"}`,
		"newer.json": `{"gradvet-baseline": 2, "findings": []}`, "README.md": "See\n{\n  \"gradvet-baseline\": 1,",
	}
	enter(t, others)
	checktest.WriteIn(t, ".", files{"a.py": "crash()"})
	for name, content := range others {
		dictated(t, "", "check --fix --write-baseline "+name).expect(t, 2, "", "will not write over "+name)
		if checktest.Read(t, ".", name) != content || checktest.Read(t, ".", "a.py") != "crash()" {
			t.Errorf("naming %s changed a file", name)
		}
	}
}

func TestReportReplacesOnlyText(t *testing.T) {
	enter(t, files{"a.py": "crash()", "weights.pt": "\x00", "old.txt": "an earlier report"})
	if err := os.Symlink("a.py", "link"); err != nil {
		t.Fatal(err)
	}
	dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
	for _, name := range []string{"weights.pt", "known.json", "link"} {
		dictated(t, "", "check -o "+name).expect(t, 2, "", "will not write a report over")
	}
	dictated(t, "", "check -q -o old.txt").expect(t, 1, "", "")
}

func TestBaselineLargerThanSource(t *testing.T) {
	const findings = 1000
	var code strings.Builder
	for i := range findings {
		fmt.Fprintf(&code, "drift(%d)\n", i)
	}
	// Each entry holds the path.
	enter(t, files{strings.Repeat(strings.Repeat("d", 240)+"/", 3) + "a.py": code.String() + code.String() + code.String()})
	for range 2 {
		dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
	}
	if size := len(checktest.Read(t, ".", "known.json")); size <= source.MaxSourceSize {
		t.Fatalf("the baseline has only %d bytes", size)
	}
	dictated(t, "", "check --baseline known.json").expect(t, 0, "", "3000 in the baseline")
}

func TestPartialRunKeepsWhatItDidNotCheck(t *testing.T) {
	for name, test := range map[string]struct {
		args      string
		meanwhile files
		status    int
	}{
		"one rule":       {args: "--select crash"},
		"ignored rule":   {args: "--ignore drift"},
		"excluded file":  {args: "--exclude b.py"},
		"one file":       {args: "a.py"},
		"one folder":     {args: "sub"},
		"unusable file":  {meanwhile: files{"a.py": "\x00"}},
		"internal error": {meanwhile: files{"a.py": "fail()"}, status: 2},
	} {
		t.Run(name, func(t *testing.T) {
			project := files{"a.py": "crash()\ndrift()", "b.py": "drift()", "sub/c.py": "drift()"}
			enter(t, project)
			dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
			checktest.WriteIn(t, ".", test.meanwhile)
			if got := dictated(t, "", "check --write-baseline known.json "+test.args); got.status != test.status {
				t.Errorf("got %+v", got)
			}
			checktest.WriteIn(t, ".", project)
			dictated(t, "", "check --baseline known.json").expect(t, 0, "", "4 in the baseline")
		})
	}
}

func TestBaselineKeepsWhatAnotherFileHides(t *testing.T) {
	const script = "import torch\nfrom layers import scaled\nscaled(torch.ones(2, requires_grad=True).exp()).sum().backward()\n"
	broken := strings.Replace(script, "ones(2,", "ones(2,,", 1)
	for name, test := range map[string]struct{ args, script string }{
		"syntax error":        {"", broken},
		"unusable file":       {"", "\x00"},
		"that is not checked": {"layers.py", broken},
	} {
		t.Run(name, func(t *testing.T) {
			project := files{"train.py": script, "layers.py": "def scaled(x):\n    x *= 2\n    return x\n"}
			enter(t, project)
			analysed(t, "check --write-baseline known.json").expect(t, 0, "", "Found 1 error")
			checktest.WriteIn(t, ".", files{"train.py": test.script})
			analysed(t, "check --write-baseline known.json "+test.args).expect(t, 0, "", "kept 1 finding in the baseline that skipped code may hide; mend or exclude train.py")
			checktest.WriteIn(t, ".", project)
			analysed(t, "check --baseline known.json").expect(t, 0, "", "1 in the baseline")
		})
	}
}

func TestExcludedDamageKeepsNoEntry(t *testing.T) {
	enter(t, exampleProject(t))
	checktest.WriteIn(t, ".", files{"old.py": "import torch\nloss.backward(\n"})
	analysed(t, "check --write-baseline known.json").expect(t, 0, "", "Found 1 error")
	analysed(t, "check --fix --unsafe-fixes --exclude old.py --write-baseline known.json").expect(t, 0, "", "1 fixed")
	if stored := checktest.Read(t, ".", "known.json"); strings.Contains(stored, "stale-graph") {
		t.Errorf("a fixed finding stayed in %s", stored)
	}
}

func TestRewritingAfterAMergeConflict(t *testing.T) {
	enter(t, files{"a.py": "crash()", "b.py": "drift()"})
	dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
	damaged := strings.Replace(checktest.Read(t, ".", "known.json"), "},\n", "}\n<<<<<<< HEAD\n=======\n>>>>>>> other\n", 1)
	checktest.WriteIn(t, ".", files{"known.json": damaged, "a.py": ""})
	dictated(t, "", "check -q a.py --write-baseline known.json").expect(t, 0, "", "")
	dictated(t, "", "check --baseline known.json").expect(t, 0, "", "1 in the baseline")
	if stored := checktest.Read(t, ".", "known.json"); strings.Contains(stored, "a.py") {
		t.Errorf("a fixed finding stayed in %s", stored)
	}
}
