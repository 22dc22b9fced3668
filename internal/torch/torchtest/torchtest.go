// Package torchtest runs small programs against the model of PyTorch, without any rule, and checks what is logged.
package torchtest

import (
	"fmt"
	"slices"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/source"
	"gradvet/internal/torch"
	"gradvet/internal/torch/meta"
)

// prelude stands before each program, as line 0. The library `somewhere` is unknown, and `maybe` is an undecided test.
const prelude = "import torch, somewhere; from torch import nn; maybe = somewhere.test()"

// Options say how a program is run.
type Options struct {
	Request event.Request
	// AnswersProbes makes the run the trial of a fix.
	AnswersProbes bool
	// MayRunOut says that a spent budget is no failure.
	MayRunOut bool
	// Policy defaults to the one that gradvet runs with.
	Policy *precision.Policy
}

// Result is a finished run.
type Result struct {
	*torch.World
	tb   testing.TB
	main *py.Module
}

// Run runs a program as a distributed job. The code starts with a line break, and the line after that is line 1.
func Run(tb testing.TB, code string) *Result {
	tb.Helper()
	return RunWith(tb, Options{}, code)
}

// RunWith is Run with options.
func RunWith(tb testing.TB, options Options, code string) *Result {
	tb.Helper()
	if options.Policy == nil {
		options.Policy = precision.Default()
	}
	reader := plan.NewReader(project.Open(source.InMemory(map[string]string{"main.py": prelude + code}), nil, nil))
	in := eval.New(tb.Context(), reader, options.Policy, 400_000)
	result := &Result{tb: tb, World: torch.New(in, host.New(in, host.Setup{Script: "main.py", Files: reader, Distributed: new(true)}))}
	result.Log.Request(options.Request)
	if options.AnswersProbes {
		result.AnswerProbes()
	}
	if err := in.Run(func() { result.main = in.RunModule("main.py") }); err != nil && !options.MayRunOut {
		tb.Fatal(err)
	}
	return result
}

// Line returns the line of a site in the program, or 0 for none.
func Line(at *site.Site) int {
	if at == nil {
		return 0
	}
	return at.File.Position(at.Span().Start).Line - 1
}

// When words a guard as "always", "sometimes" or "never", under the shipped settings.
func (r *Result) When(g guard.Guard) string {
	switch g = r.Guards.Shipped(g); {
	case !r.Guards.Possible(g):
		return "never"
	case r.Guards.Possible(r.Guards.Not(g)):
		return "sometimes"
	}
	return "always"
}

// Expect compares the events of one type, in order, with the wanted texts. Describe gives the parts of each, to be joined by spaces.
func Expect[T any](r *Result, describe func(*T) []any, want ...string) {
	r.tb.Helper()
	var got []string
	for e := range event.Of[T](&r.Log) {
		line := fmt.Sprintln(describe(e)...)
		got = append(got, line[:len(line)-1])
	}
	if !slices.Equal(got, want) {
		r.tb.Errorf("%T:\n got %q\nwant %q", *new(T), got, want)
	}
}

// Count returns the number of events of one type.
func Count[T any](r *Result) int { return len(slices.Collect(event.Of[T](&r.Log))) }

// Names lists the operations that made some nodes.
func Names(nodes []event.Edge) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Op().Name)
	}
	return names
}

// Lines lists the lines on which some leaves were made, in rising order and each once.
func Lines(leaves []event.Gradient) (lines []int) {
	for _, leaf := range leaves {
		lines = append(lines, Line(leaf.Leaf.Made))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Truth returns the condition under which a global of the program is true at its end.
func (r *Result) Truth(name string) (truth guard.Guard) {
	r.tb.Helper()
	if err := r.In.Run(func() { truth = r.In.Truth(r.In.Attr(r.main, name)) }); err != nil {
		r.tb.Fatal(err)
	}
	return truth
}

// Meta returns the device, the dtype and the shape of a global of the program at its end.
func (r *Result) Meta(name string) (facts meta.Meta) {
	r.tb.Helper()
	if err := r.In.Run(func() { facts = r.Facts.Of(r.In.Attr(r.main, name)) }); err != nil {
		r.tb.Fatal(err)
	}
	return facts
}
