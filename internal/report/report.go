// Package report writes a result in each output format.
package report

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/check"
	"gradvet/internal/source"
)

// Report is a result and what the formats need to know besides.
type Report struct {
	*check.Result
	// Dir is the absolute folder that paths are relative to.
	Dir string
	// Checkout is the absolute folder that a CI service resolves paths from, if that is not Dir.
	Checkout string
	Rules    []*analysis.Analyzer
	Version  string
	Palette  Palette
	// CountsBackwards makes the json format's coverage an object, which also counts the backward calls.
	CountsBackwards bool
	// Explanation says what a logged error means, in the full and json formats.
	Explanation string
}

// Format is one way to write a report.
type Format struct {
	Name string
	// SettleFixes runs the trials of the fixes that the format shows.
	SettleFixes func(*check.Result, context.Context) error
	write       func(out *bufio.Writer, r *Report) error
}

// Formats lists the output formats, the default first.
var Formats = []Format{
	{"full", (*check.Result).SettleCheapFixes, writeFull},
	{"concise", showsNoFixes, writeConcise},
	{"json", (*check.Result).SettleFixes, writeJSON},
	{"sarif", (*check.Result).SettleFixes, writeSARIF},
	{"github", showsNoFixes, writeGitHub},
	{"gitlab", showsNoFixes, writeGitLab},
	{"junit", showsNoFixes, writeJUnit},
}

func showsNoFixes(*check.Result, context.Context) error { return nil }

// Write writes the report.
func (f Format) Write(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	if err := f.write(out, r); err != nil {
		return err
	}
	return out.Flush()
}

// printf drops the error, which the writer keeps for Flush.
func printf(out *bufio.Writer, format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }

func encodeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (r *Report) path(abs string) string { return source.Relative(r.Dir, abs) }

func (r *Report) checkoutDir() string { return cmp.Or(r.Checkout, r.Dir) }

func (r *Report) checkoutPath(abs string) string { return source.Relative(r.checkoutDir(), abs) }

// place gives path:line:column, with the cell for a notebook.
func (r *Report) place(at source.Span) string {
	start := at.File.Place(at.Start)
	path := r.path(at.File.Abs)
	if strings.HasPrefix(strings.TrimSpace(path), "::") {
		path = "./" + path // At the start of a line, GitHub Actions would run it as a command.
	}
	if start.Cell > 0 {
		return fmt.Sprintf("%s:cell %d:%d:%d", path, start.Cell, start.Line, start.Column)
	}
	return fmt.Sprintf("%s:%d:%d", path, start.Line, start.Column)
}

// headline is the message with its conditions, and with the cell for formats that cannot point at one.
func headline(found check.Finding) string {
	if start, _ := found.At.Places(); start.Cell > 0 {
		return fmt.Sprintf("cell %d, line %d: %s", start.Cell, start.Line, found.Headline())
	}
	return found.Headline()
}

type note struct{ label, text string }

func notesOf(found check.Finding) []note {
	var notes []note
	if found.Predicts != "" {
		notes = append(notes, note{"raises", found.Predicts})
	}
	for _, condition := range found.Conditions {
		notes = append(notes, note{"when", condition})
	}
	if found.Help != "" {
		notes = append(notes, note{"help", found.Help})
	}
	return notes
}

// details gives the trace and the notes as lines, for formats that have one field for text.
func (r *Report) details(found check.Finding) []string {
	var lines []string
	for i, step := range found.Trace {
		lines = append(lines, Printable(fmt.Sprintf("%d. %s: %s", i+1, r.place(step.At), step.Message)))
	}
	for _, note := range notesOf(found) {
		lines = append(lines, Printable(note.label+": "+note.text))
	}
	return lines
}
