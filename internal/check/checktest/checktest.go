// Package checktest gives the tests of the front ends a checker whose findings they dictate.
package checktest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/analysis"
	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// Engine reports calls by their names:
//
//	crash(...)     an error of the rule "crash", traced to each origin() of the project; a safe fix calls fine instead
//	drift(...)     a warning of the rule "drift"; an unsafe fix calls fine instead
//	stubborn(...)  a warning of the rule "drift", whose safe fix does not help
//	nitpick(...)   a warning of the rule "nitpick", which is off by default
//	hunch(...)     a speculative warning of the rule "drift", raised at each backward() of its file
//	backward(...)  a training step, which is missed if it has an argument
//	fail(...)      an internal error
type Engine struct {
	// Runs records each call of Analyze.
	Runs []Run
}

// Run is what one analysis was given.
type Run struct {
	engine.Options
	Paths []string
}

// New returns a checker over a new Engine.
func New() (*check.Checker, *Engine) {
	fake := &Engine{}
	rules := []*analysis.Analyzer{
		{Name: "crash", Summary: "It crashes", Page: "# crash\n"},
		{Name: "drift", Summary: "It drifts", Page: "# drift\n"},
		{Name: "nitpick", Summary: "It could be nicer", Page: "# nitpick\n", OffByDefault: true},
	}
	return check.NewWith(rules, func() check.Engine { return fake }), fake
}

// Analyze implements check.Engine.
func (e *Engine) Analyze(ctx context.Context, project source.Project, options engine.Options) (engine.Result, error) {
	e.Runs = append(e.Runs, Run{options, project.Paths()})
	var result engine.Result
	for _, rule := range options.Analyzers {
		result.Findings = append(result.Findings, findings(project, rule.Name)...)
	}
	for _, at := range calls(project, "backward") {
		step, obstacle := engine.Step{At: at}, strings.Trim(at.Text()[len("backward"):], "()")
		if obstacle == "" {
			step.State = engine.Followed
		}
		result.Steps, result.Backwards = append(result.Steps, step), append(result.Backwards, engine.Backward{At: at, Obstacle: obstacle})
	}
	for range calls(project, "fail") {
		result.Failures = append(result.Failures, errors.New("the engine failed\nits stack"))
	}
	return result, ctx.Err()
}

func findings(project source.Project, rule string) []finding.Finding {
	var found []finding.Finding
	for _, at := range calls(project, rule) {
		next := finding.Finding{Rule: rule, Message: "`" + rule + "` is called", At: at}
		next.Fixes = rename(at, rule, "fine", rule == "crash")
		if rule == "crash" {
			next.Severity = finding.Error
			for _, origin := range calls(project, "origin") {
				next.Trace = append(next.Trace, finding.Step{At: origin, Message: "it starts here"})
			}
		}
		found = append(found, next)
	}
	if rule == "drift" {
		for _, at := range calls(project, "stubborn") {
			found = append(found, finding.Finding{Rule: rule, Message: "it stays", At: at, Fixes: rename(at, "stubborn", "x.stubborn", true)})
		}
		for _, at := range calls(project, "hunch") {
			hunch := finding.Finding{Rule: rule, Message: "it may be so", At: at, Predicts: "RuntimeError", Speculative: true}
			hunch.Evidence.Stack = slices.DeleteFunc(calls(project, "backward"), func(call source.Span) bool { return call.File != at.File })
			found = append(found, hunch)
		}
	}
	return found
}

func rename(call source.Span, from, to string, safe bool) []finding.Fix {
	call.End = call.Start + len(from)
	return []finding.Fix{{Title: "Call `" + to + "`", Safe: safe, Edits: []finding.Edit{{At: call, Text: to}}}}
}

func calls(project source.Project, name string) []source.Span {
	pattern := regexp.MustCompile(`\b` + name + `\([^)]*\)`)
	var spans []source.Span
	for _, path := range project.Paths() {
		if file, err := project.Read(path); err == nil && source.IsCode(path) {
			for _, match := range pattern.FindAllStringIndex(file.Text, -1) {
				spans = append(spans, source.Span{File: file, Start: match[0], End: match[1]})
			}
		}
	}
	return spans
}

// Files maps paths to contents.
type Files map[string]string

// Write creates the files in a new temporary folder, and returns that.
func Write(t testing.TB, files Files) string {
	t.Helper()
	dir := t.TempDir()
	WriteIn(t, dir, files)
	return dir
}

// WriteIn creates or replaces files under a folder.
func WriteIn(t testing.TB, dir string, files Files) {
	t.Helper()
	for path, content := range files {
		abs := filepath.Join(dir, filepath.FromSlash(path))
		if err := errors.Join(os.MkdirAll(filepath.Dir(abs), 0o755), os.WriteFile(abs, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// Read gives the content of a file under a folder.
func Read(t testing.TB, dir, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(path)))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
