package report_test

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"gradvet/internal/analysis"
	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/precision"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

var update = flag.Bool("update", false, "write the golden files")

func span(file *source.File, text string) source.Span {
	start := strings.Index(file.Written(), text)
	return source.Span{File: file, Start: start, End: start + len(text)}
}

func read(t *testing.T, path, content string) *source.File {
	t.Helper()
	file, err := source.NewSnapshot().WithText("/project/"+path, content).Read("/project/" + path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func reportOf(result *check.Result) *report.Report {
	rules := []*analysis.Analyzer{{Name: "inplace-on-leaf", Summary: "A leaf changes", Page: "# leaf"}, {Name: "stale-graph", Summary: "A graph outlives its backward", Page: "# stale"}}
	return &report.Report{Result: result, Dir: "/project", Rules: rules, Version: "1.2.3", CountsBackwards: true}
}

func sample(t *testing.T) *report.Report {
	t.Helper()
	model := read(t, "model/记忆 bank.py", "class Bank:\n\tdef forward(self, x):\n\t\tself.笔记.append(self.mix(x))\n\t\treturn x\n")
	train := read(t, "train.py", `for batch in loader:
    loss = model(
        batch,
        1,
        2,
        3,
    )
    loss.backward()
    if sync: bank.clear()
`)
	notebook := read(t, "try.ipynb", `{"cells": [{"cell_type": "markdown", "source": ""}, {"cell_type": "code", "source": "w = make()"},
		{"cell_type": "code", "source": "%time w -= w.grad\nprint(w)"}]}`)
	afterMix := span(model, "self.mix(x)")
	afterMix.Start = afterMix.End
	stale := finding.Finding{
		Rule: "stale-graph", Message: "`self.笔记` still holds the previous micro-batch's graph", At: span(train, "bank.clear()"),
		Predicts: "RuntimeError: Trying to backward through the graph a second time", Conditions: []string{"steps > 1"},
		Trace: []finding.Step{
			{At: span(model, "self.mix(x)"), Message: "computed here"},
			{At: span(model, "self.笔记.append"), Message: "stored here"},
			{At: span(train, "loss.backward()"), Message: "freed here"},
			{At: span(train, "model(\n        batch,\n        1,\n        2,\n        3,\n    )"), Message: "read again in the next pass"},
			{At: span(train, "loss.backward()"), Message: "fails here"},
		},
		Help:  "Clear it after every backward, not only when gradients sync. Keeping the graph alive would hide the error and leak memory.",
		Fixes: []finding.Fix{{Title: "Detach it", Edits: []finding.Edit{{At: afterMix, Text: ".detach()"}}}},
	}
	leaf := finding.Finding{
		Rule: "inplace-on-leaf", Severity: finding.Error, Message: "`w` is a leaf", At: span(notebook, "w -= w.grad"),
		Trace: []finding.Step{{At: span(notebook, "make()"), Message: "made here"}},
		Fixes: []finding.Fix{{Title: "Use `sub`", Safe: true, Edits: []finding.Edit{{At: span(notebook, "-= w.grad"), Text: "= w.sub(\n    w.grad)"}}}},
	}
	return reportOf(&check.Result{
		Findings: []check.Finding{{Finding: stale, Fingerprint: "9f2c41d07be3"}, {Finding: leaf, Fingerprint: "0123456789ab"}},
		Skipped:  []check.Skipped{{Abs: "/project/data/table.py", Reason: "larger than 2 MiB"}},
		Steps: []engine.Step{
			{At: span(train, "loss.backward()"), State: engine.Partial, Entry: train, Obstacle: &engine.Obstacle{At: span(model, "self.mix(x)"), Reason: precision.Unmodelled, Subject: "fused.mix"}},
			{At: span(notebook, "print(w)"), State: engine.Followed, Entry: notebook},
		},
		Unfinished: []engine.Unfinished{{Entry: train}},
		Shortfalls: []check.Shortfall{{Coverage: check.Coverage{Followed: 1, Total: 2}, Required: 80}},
		Backwards:  []engine.Backward{{At: span(train, "loss.backward()")}, {At: span(notebook, "print(w)"), Obstacle: "`w` is unknown"}},
	})
}

const awkward = "a\"'<&>,%0A\x1b[31m\u202e\x07\r\n::error::{0}[x](1)"

// awkwardReport has text that means something to a terminal, a CI service or a parser in each place that users control.
func awkwardReport(t *testing.T) *report.Report {
	t.Helper()
	file := read(t, "::"+awkward+".py", strings.Repeat("é", 300)+"; call('\x1b[2J\x0c')"+strings.Repeat("é", 300))
	at := span(file, "call('\x1b[2J\x0c')")
	return reportOf(&check.Result{
		Steps:   []engine.Step{{At: source.Span{File: file}, Obstacle: &engine.Obstacle{At: at, Subject: awkward}}},
		Skipped: []check.Skipped{{Abs: file.Abs, Reason: awkward}},
		Findings: []check.Finding{{Fingerprint: "0", Finding: finding.Finding{
			Rule: "stale-graph", Message: awkward, At: at, Conditions: []string{awkward}, Help: awkward,
			Trace: []finding.Step{{At: at, Message: awkward}},
			Fixes: []finding.Fix{{Title: awkward, Edits: []finding.Edit{{At: at, Text: awkward}}}},
		}}},
	})
}

func render(t *testing.T, name string, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	format := report.Formats[slices.IndexFunc(report.Formats, func(format report.Format) bool { return format.Name == name })]
	if err := format.Write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormatsMatchGoldenFiles(t *testing.T) {
	for _, format := range report.Formats {
		got, path := render(t, format.Name, sample(t)), filepath.Join("testdata", format.Name+".golden")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); if that is intended, run with -update. Got:\n%s", path, err, got)
		}
	}
}

func TestColourAddsNothingElse(t *testing.T) {
	r := sample(t)
	plain := render(t, "full", r)
	r.Palette = true
	coloured := render(t, "full", r)
	if coloured == plain || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("got\n%s", coloured)
	}
}

func TestAwkwardTextStaysText(t *testing.T) {
	r := awkwardReport(t)
	for _, name := range []string{"full", "concise", "github", "junit"} {
		text := render(t, name, r)
		if strings.ContainsFunc(text, func(c rune) bool { return c != '\n' && unicode.IsControl(c) || c == '\u202e' }) {
			t.Errorf("%s holds a control character: %q", name, text)
		}
		if name != "github" && regexp.MustCompile(`(?m)^\s*::[^:]`).MatchString(text) {
			t.Errorf("%s holds a workflow command: %q", name, text)
		}
	}
	var listed strings.Builder
	if err := report.WriteCoverage(&listed, r); err != nil || !strings.HasPrefix(listed.String(), "./::") ||
		strings.IndexFunc(listed.String(), unicode.IsControl) != listed.Len()-1 {
		t.Errorf("the coverage is %q, %v", listed.String(), err)
	}
	command := regexp.MustCompile(`^::warning title=[^,:]+,file=[^,:]*%2C%250A[^,:]*(,\w+=\d+){4}::[^\n]*\n$`)
	if text := render(t, "github", r); !command.MatchString(text) {
		t.Errorf("not one well-formed command: %q", text)
	}
	var suites struct {
		Failure struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(render(t, "junit", r)), &suites); err != nil || !strings.HasPrefix(suites.Failure.Message, report.Printable(awkward)) {
		t.Errorf("junit gave %+v, %v", suites, err)
	}
	var document struct {
		Findings []struct{ Path, Message string }
	}
	if err := json.Unmarshal([]byte(render(t, "json", r)), &document); err != nil || document.Findings[0].Path != "::"+awkward+".py" {
		t.Errorf("json gave %+v, %v", document, err)
	}
}

func TestLongLineIsCutAroundTheMark(t *testing.T) {
	lines := strings.Split(render(t, "full", awkwardReport(t)), "\n")
	code, marks := []rune(lines[3]), lines[4]
	if marked := string(code[strings.Index(marks, "^"):len(marks)]); marked != `call('\x1b[2J\x0c')` || len(code) > 120 {
		t.Errorf("got\n%s\n%s", lines[3], marks)
	}
}

func TestEmptyReports(t *testing.T) {
	for name, want := range map[string]string{"gitlab": "[]", "json": `"findings": []`, "sarif": `"results": []`, "junit": `tests="1" failures="0"`} {
		if got := render(t, name, reportOf(&check.Result{})); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", name, want, got)
		}
	}
}
