package baseline_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/baseline"
	"gradvet/internal/source"
)

// fingerprint is that of the code between « and ».
func fingerprint(rule, path, marked string) string {
	before, rest, _ := strings.Cut(marked, "«")
	code, after, _ := strings.Cut(rest, "»")
	at := source.Span{File: source.NewFile(path, before+code+after), Start: len(before), End: len(before + code)}
	return new(baseline.Fingerprints).Next(rule, path, at)
}

const original = "class A:\n  def step(self):\n    «x['k'] += f(a, 1., 1E3)»\n"

// A change to this value breaks every stored baseline, and needs a new Version.
func TestFingerprintIsStable(t *testing.T) {
	if got := fingerprint("rule", "a.py", original); got != "e618e5797dca" {
		t.Errorf("got %s", got)
	}
}

func TestFingerprintSurvivesFormatting(t *testing.T) {
	for _, same := range []string{
		"import os\n\n\nclass A(B):\n\tdef other(self): pass\n\tdef step(\n\t\tself,\n\t):\n\t\t«x['k']+=f(a,1.,1E3)»",
		"class A:\n    def step(self):\n        if ok:\n            «x[\"k\"] += (f(\n  a,  # why\n  1.0, \\\n 1e3,\n))»\n",
	} {
		if fingerprint("rule", "a.py", same) != fingerprint("rule", "a.py", original) {
			t.Errorf("it changed in %q", same)
		}
	}
}

func TestFingerprintIgnoresDefinitionsThatHaveEnded(t *testing.T) {
	for _, same := range []string{
		"def a(): pass\ny = [\n    «f(x)»\n]",
		"class B:\n  def b(self): pass\nfor x in y:\n    «f(x)»",
		"if y:\n  '''\ndef quoted():\n  '''\n  «f(x)»",
	} {
		if fingerprint("rule", "a.py", same) != fingerprint("rule", "a.py", "«f(x)»") {
			t.Errorf("it changed in %q", same)
		}
	}
}

func TestFingerprintTellsFindingsApart(t *testing.T) {
	all := []string{fingerprint("rule", "a.py", original), fingerprint("other", "a.py", original), fingerprint("rule", "b.py", original)}
	for _, change := range [][2]string{{"step", "walk"}, {"class A", "class B"}, {"+=", "*="}, {"1.,", "10.,"}} {
		all = append(all, fingerprint("rule", "a.py", strings.Replace(original, change[0], change[1], 1)))
	}
	twins, at := baseline.Fingerprints{}, source.Span{File: source.NewFile("a.py", "x"), End: 1}
	all = append(all, twins.Next("rule", "a.py", at), twins.Next("rule", "a.py", at))
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("some are equal: %v", all)
	}
}

func TestFormatIsSortedLines(t *testing.T) {
	entries := []baseline.Entry{{Path: "a.py", Rule: "r", Fingerprint: "2", Message: "<\n>"}, {Path: "b.py", Rule: "r", Fingerprint: "1"}}
	content, err := baseline.Format([]baseline.Entry{entries[1], entries[0]})
	want := `{
  "gradvet-baseline": 1,
  "findings": [
    {"path":"a.py","rule":"r","fingerprint":"2","message":"<\n>"},
    {"path":"b.py","rule":"r","fingerprint":"1","message":""}
  ]
}
`
	if err != nil || string(content) != want {
		t.Fatalf("got %s, %v", content, err)
	}
	if parsed, err := baseline.Parse(want); err != nil || !slices.Equal(parsed, entries) {
		t.Errorf("got %v, %v", parsed, err)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"{\n<<<<<<< HEAD":                          "invalid JSON on line 2",
		`{"version": 1, "findings": []}`:           "not a gradvet baseline",
		`{"gradvet-baseline": 2, "findings": 3}`:   "upgrade gradvet",
		`{"gradvet-baseline": 1, "findings": [1]}`: "damaged",
	} {
		if _, err := baseline.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
