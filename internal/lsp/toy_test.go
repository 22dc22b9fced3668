package lsp_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"gradvet/internal/analysis"
	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// toy is an engine whose findings are plain to see, for tests of the protocol: it reports
// spend(x) if any file says x = stale. It panics at the word PANIC, and works for ever at ENDLESS.
// At BACKLOG it gives only a provisional result.
type toy struct{}

var (
	toyRule    = &analysis.Analyzer{Name: "toy", Page: "# toy\n\n```python\n# The page of the rule.\n```\n## Fix\n"}
	definition = regexp.MustCompile(`(\S+) = (stale)`)
	spending   = regexp.MustCompile(`spend\((\S+)\)`)
)

func newToy() *check.Checker {
	return check.NewWith([]*analysis.Analyzer{toyRule}, func() check.Engine { return toy{} })
}

func launchToy(t *testing.T, project files, params object) *client {
	t.Helper()
	c := launch(t, newToy, project)
	c.initialize(params)
	return c
}

// matches gives the groups of each match of a pattern in a project's code.
func matches(project source.Project, pattern *regexp.Regexp) (found [][]source.Span) {
	for _, path := range project.Paths() {
		file, err := project.Read(path)
		if err != nil || !source.IsCode(path) {
			continue
		}
		for _, ends := range pattern.FindAllStringSubmatchIndex(file.Text, -1) {
			var groups []source.Span
			for i := 2; i < len(ends); i += 2 {
				groups = append(groups, source.Span{File: file, Start: ends[i], End: ends[i+1]})
			}
			found = append(found, groups)
		}
	}
	return found
}

func (toy) Analyze(ctx context.Context, project source.Project, options engine.Options) (result engine.Result, err error) {
	if options.Progress != nil {
		options.Progress(1, 2)
	}
	if matches(project, regexp.MustCompile("PANIC")) != nil {
		panic("the toy broke")
	}
	if matches(project, regexp.MustCompile("ENDLESS")) != nil {
		<-ctx.Done()
	}
	if matches(project, regexp.MustCompile("BACKLOG")) != nil {
		if result.Provisional = options.Provisional; !options.Provisional {
			<-ctx.Done()
		}
	}
	for _, defined := range matches(project, definition) {
		for _, spent := range matches(project, spending) {
			if name := spent[0]; name.Text() == defined[0].Text() && len(options.Analyzers) > 0 {
				result.Findings = append(result.Findings, toyFinding(name, defined[1]))
			}
		}
	}
	result.Inspector = toyInspector{project}
	return result, ctx.Err()
}

func toyFinding(name, value source.Span) finding.Finding {
	after := source.Span{File: name.File, Start: name.End, End: name.End}
	return finding.Finding{
		Rule: toyRule.Name, Severity: finding.Error, At: name, Message: "`" + name.Text() + "` is stale",
		Predicts: "RuntimeError: spent", Conditions: []string{"steps_per_epoch > 1"}, Help: "Keep it fresh.",
		Trace: []finding.Step{{At: value, Message: "made here"}, {At: name, Message: "spent here"}},
		Fixes: []finding.Fix{
			{Title: "Make it fresh", Safe: true, Edits: []finding.Edit{{At: value, Text: "fresh"}}},
			{Title: "Detach it", Edits: []finding.Edit{{At: after, Text: ".detach(\n)"}}},
			{Title: "Think again"},
		},
	}
}

// toyInspector says that what is stale carries a graph.
type toyInspector struct{ project source.Project }

func (toyInspector) Assigned(context.Context, string) ([]engine.TensorFacts, error) { return nil, nil }

func (i toyInspector) Describe(_ context.Context, path string, offset int) (engine.TensorFacts, error) {
	project := i.project
	for _, defined := range matches(project, definition) {
		if name := defined[0]; name.File.Path == path && name.Start <= offset && offset < name.End {
			if strings.Contains(name.Text(), "fragile") {
				panic("the toy broke")
			}
			return engine.TensorFacts{At: name, Facts: []string{"Carries a graph."}}, nil
		}
	}
	return engine.TensorFacts{}, nil
}
