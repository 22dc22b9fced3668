package analyzers_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/analyzers"
	"gradvet/internal/cases"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// Rules that predict the same error stand in for each other where a program must be clean.
var families = [][]string{
	{"backward-twice", "stale-graph"},
	{"inplace-on-saved", "step-before-backward", "ddp-buffer-rebroadcast"},
	{"collective-on-parameter", "inplace-on-leaf"},
	{"ddp-reentrant-checkpoint", "ddp-parameter-outside-forward"},
}

// In these cases one rule of a family is as right as the other.
var borderline = []string{"styles/twice-mutual-learning-peers", "styles/twice-maml-generated-init"}

// missed gives the reason for each bug that is known not to be found.
var missed = map[string]string{
	"styles/saved-flow-coupling-halves": "Linear saves a column slice only if it has two dimensions, and what an operation saves does not follow the inferred shape",
	"tensors/grpo-advantage-shape":      "the shapes of a summarised network's outputs, and of what it generates, are not known",
}

// graphless lists the safe programs whose point is a backward without a known graph.
var graphless = []string{
	"truth/backward-error-is-caught", "truth/failure-shown-on-purpose", "truth/guessed-module-has-two-networks",
	"mends/frozen-by-position", "mends/frozen-and-thawed-unseen",
}

func analyze(t *testing.T, files map[string]string) engine.Result {
	t.Helper()
	result, err := new(engine.Engine).Analyze(context.Background(), source.InMemory(files), engine.Options{Analyzers: analyzers.All()})
	if err != nil || len(result.Failures) > 0 {
		t.Fatal(err, result.Failures)
	}
	return result
}

func touches(found finding.Finding, lines []cases.Line) bool {
	places := []source.Span{found.At}
	for _, step := range found.Trace {
		places = append(places, step.At)
	}
	return slices.ContainsFunc(places, func(at source.Span) bool {
		return slices.ContainsFunc(lines, func(line cases.Line) bool {
			return line.Path == at.File.Path && at.File.Position(at.Start).Line <= line.Number && line.Number <= at.File.Position(at.End).Line
		})
	})
}

func finds(t *testing.T, rules []string, tree cases.Tree) (bool, []string) {
	t.Helper()
	findings := analyze(t, tree.Files).Findings
	return slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return slices.Contains(rules, f.Rule) && !f.Speculative && (tree.Expect == nil || touches(f, tree.Expect))
	}), summarize(findings)
}

func expectFinding(t *testing.T, name, rule string, tree cases.Tree) {
	t.Helper()
	rules := []string{rule}
	if at := slices.IndexFunc(families, func(family []string) bool { return slices.Contains(family, rule) }); at >= 0 && slices.Contains(borderline, name) {
		rules = families[at]
	}
	switch found, all := finds(t, rules, tree); {
	case !found && missed[name] == "":
		t.Errorf("no %s finding at the marked lines; got %v", rule, all)
	case found && missed[name] != "":
		t.Error("found now: take it off the list of misses")
	}
}

// expectSilence also demands that the backward was understood: a blind analysis is silent too.
func expectSilence(t *testing.T, name, rule string, tree cases.Tree) {
	t.Helper()
	result := analyze(t, tree.Files)
	crashes := slices.Concat(families...)
	for _, found := range result.Findings {
		if found.Speculative {
			continue
		}
		if found.Rule == rule || found.Severity == finding.Error || slices.Contains(crashes, found.Rule) && slices.Contains(crashes, rule) {
			t.Errorf("false alarm: %v", summarize([]finding.Finding{found}))
		}
	}
	understood := func(backward engine.Backward) bool { return backward.Obstacle == "" }
	if len(result.Backwards) > 0 && !slices.Contains(graphless, name) && !slices.ContainsFunc(result.Backwards, understood) {
		t.Errorf("no backward was reached with a known graph: %s", result.Backwards[0].Obstacle)
	}
}

func summarize(findings []finding.Finding) (lines []string) {
	for _, found := range findings {
		lines = append(lines, found.Rule+" at "+found.At.Text()+": "+found.Message+" "+strings.Join(found.Conditions, "; "))
	}
	return lines
}

func TestCases(t *testing.T) {
	for _, c := range cases.All(t) {
		for _, tree := range c.Trees {
			t.Run(c.Name+"/"+string(tree.Kind), func(t *testing.T) {
				t.Parallel()
				if tree.Kind == cases.Bug {
					expectFinding(t, c.Name, c.Rule, tree)
				} else {
					expectSilence(t, c.Name, c.Rule, tree)
				}
			})
		}
	}
}

var example = regexp.MustCompile("(?s)```python\n(.*?)```")

func TestPages(t *testing.T) {
	for _, analyzer := range analyzers.All() {
		t.Run(analyzer.Name, func(t *testing.T) {
			for _, heading := range []string{"# " + analyzer.Name + "\n", "## What it finds", "## Why it matters", "## Example", "## Fix", "## Limits"} {
				if !strings.Contains(analyzer.Page, heading) {
					t.Errorf("the page lacks %q", heading)
				}
			}
			programs := example.FindAllStringSubmatch(analyzer.Page, -1)
			if len(programs) != 2 {
				t.Fatalf("the page has %d examples, want a failing and a fixed one", len(programs))
			}
			expectFinding(t, analyzer.Name, analyzer.Name, cases.Tree{Files: map[string]string{"main.py": programs[0][1]}})
			expectSilence(t, analyzer.Name, analyzer.Name, cases.Tree{Files: map[string]string{"main.py": programs[1][1]}})
		})
	}
}
