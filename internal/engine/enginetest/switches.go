package enginetest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

var alternatives = regexp.MustCompile(`(?s)<<(.*?)\|(.*?)>>`)

// Switches tests the programs in a folder's .txt files, in each of which one detail decides whether it fails.
// Each is an archive below a line "== name: severity rule", and gets the common files too.
//
// <<this|that>> reads "this" in the failing form, which must get that finding, and "that" in the sound form, which
// must get none, or with "or a warning" after the rule no error. A line that ends in "# named" must be in the trace.
func Switches(t *testing.T, folder, common string) {
	topics, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	if err != nil || len(topics) == 0 {
		t.Fatal("no programs", err)
	}
	for _, topic := range topics {
		text, err := os.ReadFile(topic)
		if err != nil {
			t.Fatal(err)
		}
		for _, program := range strings.Split("\n"+string(text), "\n== ")[1:] {
			header, archive, _ := strings.Cut(program, "\n")
			name, verdict, _ := strings.Cut(header, ": ")
			verdict, mayWarn := strings.CutSuffix(verdict, " or a warning")
			t.Run(name, func(t *testing.T) {
				expectFinding(t, Project(alternatives.ReplaceAllString(archive, "$1")+"\n"+common), verdict)
				expectSound(t, Project(alternatives.ReplaceAllString(archive, "$2")+"\n"+common), verdict, mayWarn)
			})
		}
	}
}

func expectFinding(t *testing.T, project source.Memory, verdict string) {
	t.Helper()
	result := Analyze(t, project)
	at := slices.IndexFunc(result.Findings, func(f finding.Finding) bool { return f.Severity.String()+" "+f.Rule == verdict })
	if at < 0 {
		t.Errorf("the failing form gets no %s:\n%s", verdict, Text(result))
		return
	}
	found := result.Findings[at]
	named := []string{Line(found.At)}
	for _, step := range found.Trace {
		named = append(named, Line(step.At))
	}
	for _, file := range project {
		if mark := strings.Index(file.Text, "# named\n"); mark >= 0 {
			if line := Line(source.Span{File: file, Start: mark}); !slices.Contains(named, line) {
				t.Errorf("the trace lacks %s:\n%s", line, Text(result))
			}
		}
	}
}

func expectSound(t *testing.T, project source.Memory, verdict string, mayWarn bool) {
	t.Helper()
	result := Analyze(t, project)
	for _, found := range result.Findings {
		conditional := mayWarn && len(found.Conditions) > 0
		if found.Severity == finding.Error || strings.HasSuffix(verdict, " "+found.Rule) && !conditional {
			t.Errorf("the sound form gets a finding:\n%s", Text(result))
		}
	}
	// A blind analysis is silent too.
	if slices.ContainsFunc(result.Backwards, func(b engine.Backward) bool { return b.Obstacle != "" }) {
		t.Errorf("a backward of the sound form was not understood:\n%s", Text(result))
	}
}
