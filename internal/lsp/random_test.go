package lsp_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"gradvet/internal/cases"
	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

var keystrokes = []string{
	"\n", " ", "    ", "(", ")", "[", "'", `"""`, "#", ":", ",", "x", "é", "😀", "\\\n", ".detach()", ".clone()",
	"\n# 😀 note\n", "  # gradvet: ignore[stale-graph]", "retain_graph=True", "not ",
}

// typist edits a project at random, and often undoes it, so that the findings come and go.
type typist struct {
	*client
	random *rand.Rand
	names  []string
	saved  files
	// texts holds what each open buffer has held, latest last.
	texts map[string][][]rune
}

func endOf(text []rune) position {
	lines := strings.Split(string(text), "\n")
	return position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}
}

// change sends the one edit that turns a buffer's text into another.
func (ty *typist) change(name string, from, to []rune) {
	start, tail := 0, 0
	for start < min(len(from), len(to)) && from[start] == to[start] {
		start++
	}
	for tail < min(len(from), len(to))-start && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	ty.edit(name, span{endOf(from[:start]), endOf(from[:len(from)-tail])}, string(to[start:len(to)-tail]))
}

func (ty *typist) mutated(text []rune) []rune {
	at := ty.random.IntN(len(text) + 1)
	lines := strings.SplitAfter(string(text), "\n")
	line := ty.random.IntN(len(lines))
	switch ty.random.IntN(5) {
	case 0:
		return slices.Concat(text[:at], text[min(at+1+ty.random.IntN(8), len(text)):])
	case 1:
		return []rune(strings.Join(slices.Delete(lines, line, line+1), ""))
	case 2:
		return []rune(strings.Join(slices.Insert(lines, line, lines[line]), ""))
	}
	return slices.Concat(text[:at], []rune(keystrokes[ty.random.IntN(len(keystrokes))]), text[at:])
}

func (ty *typist) editOnce() {
	name := ty.names[ty.random.IntN(len(ty.names))]
	if ty.texts[name] != nil && ty.random.IntN(20) == 0 {
		ty.close(name)
		delete(ty.texts, name)
	}
	if ty.texts[name] == nil {
		ty.notify("textDocument/didOpen", object{"textDocument": ty.item(name, "", ty.saved[name])})
		ty.texts[name] = [][]rune{[]rune(ty.saved[name])}
	}
	history := ty.texts[name]
	now := history[len(history)-1]
	if len(history) > 1 && ty.random.IntN(10) < 7 {
		history = history[:len(history)-1]
	} else {
		history = append(history, ty.mutated(now))
	}
	ty.texts[name] = history
	ty.change(name, now, history[len(history)-1])
}

// served lists what the editor shows.
func (ty *typist) served() (lines []string) {
	ty.settle()
	for name, params := range ty.shown {
		for _, shown := range params.Diagnostics {
			parts := []string{fmt.Sprint(name, " ", shown.Range, " ", shown.Code, " ", shown.Severity == 1, " ", shown.Message)}
			for _, step := range shown.RelatedInformation {
				parts = append(parts, fmt.Sprint(ty.name(step.Location.URI), " ", step.Location.Range, " ", step.Message))
			}
			lines = append(lines, strings.Join(parts, "\n\t"))
		}
	}
	slices.Sort(lines)
	return lines
}

// checked lists what a new checker finds once the same texts are saved in another folder.
func (ty *typist) checked(t *testing.T) (lines []string) {
	saved := cases.Tree{Files: maps.Clone(ty.saved)}
	for name, history := range ty.texts {
		saved.Files[name] = string(history[len(history)-1])
	}
	root := t.TempDir()
	ty.must(saved.Write(root))
	result, err := check.New().Check(t.Context(), source.NewSnapshot(), check.Request{Paths: []string{root}})
	ty.must(err)
	place := func(at source.Span) string {
		where := span{endOf([]rune(at.File.Text[:at.Start])), endOf([]rune(at.File.Text[:at.End]))}
		return fmt.Sprint(source.Relative(root, at.File.Abs), " ", where, " ")
	}
	for _, found := range result.Findings {
		parts := []string{fmt.Sprint(place(found.At), found.Rule, " ", found.Severity == finding.Error, " ", found.Headline())}
		for _, step := range found.Trace {
			parts = append(parts, place(step.At)+step.Message)
		}
		lines = append(lines, strings.Join(parts, "\n\t"))
	}
	for _, failure := range result.Failures {
		t.Errorf("internal error: %v", failure)
	}
	slices.Sort(lines)
	return lines
}

func TestRandomEditsEndInTheFindingsOfCheck(t *testing.T) {
	const edits, editsPerComparison = 2000, 50
	project := example(t)
	for _, each := range cases.All(t) {
		if tree, ok := each.Tree(cases.Bug); ok && strings.HasPrefix(each.Name, "reported/") {
			for name, text := range tree.Files {
				project[each.Name+"/"+name] = text
			}
		}
	}
	ty := &typist{launch(t, check.New, project), rand.New(rand.NewPCG(4, 2000)), nil, project, map[string][][]rune{}}
	// A broken pyproject.toml makes check fail instead of giving findings.
	ty.names = slices.DeleteFunc(slices.Sorted(maps.Keys(project)), func(name string) bool { return name == "pyproject.toml" })
	ty.initialize(nil)

	outcomes := map[string]bool{}
	for done := 1; done <= edits; done++ {
		ty.editOnce()
		if done%editsPerComparison != 0 {
			// Some analyses finish and leave their caches behind; the next edit cancels the others.
			if ty.random.IntN(4) == 0 {
				ty.settle()
			}
			continue
		}
		served, checked := strings.Join(ty.served(), "\n"), strings.Join(ty.checked(t), "\n")
		if served != checked {
			t.Fatalf("after %d edits the server shows\n%s\n\nbut check finds\n%s", done, served, checked)
		}
		outcomes[served] = true
	}
	if len(outcomes) < edits/editsPerComparison/2 {
		t.Errorf("only %d of the comparisons differed from each other, which proves little", len(outcomes))
	}
}
