package invariance

import (
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"gradvet/analyzers"
	"gradvet/internal/cases"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

func TestFindingsSurviveRewrites(t *testing.T) {
	found, changed := 0, map[string]int{}
	for _, c := range cases.All(t) {
		for _, tree := range c.Trees {
			name := c.Name + "/" + string(tree.Kind)
			before := findings(t, tree.Files)
			found += len(before)
			for _, rewrite := range rewrites {
				rewritten := rewrite.apply(t, tree.Files)
				if !maps.Equal(rewritten, tree.Files) {
					changed[rewrite.name]++
				}
				got, want := describe(findings(t, rewritten), !rewrite.moves), describe(before, !rewrite.moves)
				if !slices.Equal(got, want) {
					t.Errorf("%s, %s:\n got %q\nwant %q", name, rewrite.name, got, want)
				}
			}
		}
	}
	if found == 0 || len(changed) < len(rewrites) {
		t.Errorf("nothing to compare: %d findings; programs changed: %v", found, changed)
	}
}

func TestFindingsOfModulesAloneSurviveRelayout(t *testing.T) {
	found := 0
	for _, c := range cases.All(t) {
		for _, tree := range c.Trees {
			library := eachModule(t, tree.Files, modulesOnly)
			want := describe(findings(t, library), true)
			if got := describe(findings(t, relayout(t, library)), true); !slices.Equal(got, want) {
				t.Errorf("%s/%s:\n got %q\nwant %q", c.Name, tree.Kind, got, want)
			}
			found += len(want)
		}
	}
	if found < 10 {
		t.Errorf("only %d findings to compare", found)
	}
}

var (
	disguised  = regexp.MustCompile(`\bv_[0-9a-f]+\b`)
	layout     = regexp.MustCompile(`#.*|[\s()]`)
	annotation = regexp.MustCompile(`:torch\.nn\.Parameter\[.*?\]`)
)

// bare takes the layout from a piece of code.
func bare(code string) string {
	return annotation.ReplaceAllString(layout.ReplaceAllString(code, ""), "")
}

func findings(t *testing.T, program files) []finding.Finding {
	t.Helper()
	result, err := new(engine.Engine).Analyze(t.Context(), source.InMemory(program), engine.Options{Analyzers: analyzers.All()})
	if err != nil || len(result.Failures) > 0 || len(result.Skipped) > 0 {
		t.Fatalf("%v %v %v\n%s", err, result.Failures, result.Skipped, program["main.py"])
	}
	return result.Findings
}

// describe gives each finding's rule and severity, and if asked the code at its main place.
func describe(all []finding.Finding, withCode bool) []string {
	var described []string
	for _, found := range all {
		code := disguised.ReplaceAllStringFunc(found.At.File.Text[found.At.Start:found.At.End], func(name string) string {
			original, _ := hex.DecodeString(name[len("v_"):])
			return string(original)
		})
		if !withCode {
			code = ""
		}
		described = append(described, fmt.Sprint(found.Rule, " ", found.Severity, " ", bare(code)))
	}
	slices.Sort(described)
	return described
}
