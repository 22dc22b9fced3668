// Package enginetest helps tests to write small projects and to run the engine on them.
package enginetest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"gradvet/analyzers"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Files splits an archive at its "-- path --" lines. The text before the first is main.py.
func Files(archive string) map[string]string {
	parsed := txtar.Parse([]byte(archive))
	files := map[string]string{}
	if main := string(parsed.Comment); strings.TrimSpace(main) != "" {
		files["main.py"] = main
	}
	for _, file := range parsed.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// Project is Files as a project in memory.
func Project(archive string) source.Memory { return source.InMemory(Files(archive)) }

// Options turn every rule on.
func Options() engine.Options { return engine.Options{Analyzers: analyzers.All()} }

// Analyze runs every rule with a new engine, and stops the test on an internal error.
func Analyze(tb testing.TB, project source.Project) engine.Result {
	tb.Helper()
	return Run(tb, new(engine.Engine), project, Options())
}

// Run is Analyze with a given engine and options.
func Run(tb testing.TB, e *engine.Engine, project source.Project, options engine.Options) engine.Result {
	tb.Helper()
	result, err := e.Analyze(tb.Context(), project, options)
	if err != nil || len(result.Failures) > 0 {
		tb.Fatal(err, result.Failures)
	}
	return result
}

// Line gives a span's start as path:line.
func Line(at source.Span) string {
	return fmt.Sprintf("%s:%d", at.File.Path, at.File.Position(at.Start).Line)
}

// Text spells a result out, so that two can be compared and one can be shown.
func Text(result engine.Result) string {
	var text strings.Builder
	for _, found := range result.Findings {
		fmt.Fprintf(&text, "%s: %s[%s] %s %q\n", Line(found.At), found.Severity, found.Rule, found.Message, found.Conditions)
		for _, step := range found.Trace {
			fmt.Fprintf(&text, "  %s: %s\n", Line(step.At), step.Message)
		}
		_ = found.SettleFixes(context.Background())
		for _, fix := range found.Fixes {
			for _, edit := range fix.Edits {
				fmt.Fprintf(&text, "  %s: %s: %q to %q\n", Line(edit.At), fix.Title, edit.At.Text(), edit.Text)
			}
		}
	}
	for _, backward := range result.Backwards {
		fmt.Fprintf(&text, "%s: backward %q\n", Line(backward.At), backward.Obstacle)
	}
	for _, skipped := range result.Skipped {
		fmt.Fprintf(&text, "%s: skipped: %s\n", skipped.Path, skipped.Reason)
	}
	return text.String()
}
