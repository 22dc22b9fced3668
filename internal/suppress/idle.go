package suppress

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/config"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

//go:embed page.md
var page string

// Unused is the rule about comments that silence nothing. It is the one rule that the engine does not run.
var Unused = &analysis.Analyzer{
	Name:    "unused-suppression",
	Summary: "A `# gradvet: ignore` comment silences nothing",
	Page:    page,
}

// Idle reports the comments of a file that Silences has not used. ran tells of every rule whether it ran.
func (f *Filter) Idle(file *source.File, ran map[string]bool) []finding.Finding {
	var findings []finding.Finding
	for _, comment := range f.comments[file] {
		if found, idle := f.judge(comment, ran); idle && comment.index(Unused.Name) < 0 {
			found.Rule, found.At = Unused.Name, comment.At
			findings = append(findings, found)
		}
	}
	return slices.DeleteFunc(findings, f.Silences)
}

func (f *Filter) judge(comment Comment, ran map[string]bool) (found finding.Finding, idle bool) {
	if len(comment.Rules) == 0 {
		return finding.Finding{
			Message: "this comment silences nothing: it names no rule",
			Help:    "Write `# gradvet: ignore[rule] reason` or `# gradvet: ignore-file[rule] reason`.",
		}, true
	}
	var kept, unused []string
	for _, name := range comment.Rules {
		didRun, known := ran[name.Text()]
		switch {
		case !known:
			unknown := config.CheckName("rule", name.Text(), slices.Sorted(maps.Keys(ran)))
			return finding.Finding{Message: unknown.Error(), Help: "`gradvet rule` lists the rules."}, true
		case didRun && !f.used[name]:
			unused = append(unused, name.Text())
		default:
			kept = append(kept, name.Text())
		}
	}
	if len(unused) == 0 {
		return found, false
	}
	return finding.Finding{
		Message: "this comment silences no `" + strings.Join(unused, "` or `") + "` finding",
		Help:    "A comment counts at the end of the statement that the finding points at, or on the line above it.",
		Fixes:   []finding.Fix{comment.reducedTo(kept)},
	}, true
}

// reducedTo is unsafe: the finding may come back under another PyTorch version, and the reason would be lost.
func (c Comment) reducedTo(rules []string) finding.Fix {
	file := c.At.File
	if len(rules) > 0 {
		list := source.Span{File: file, Start: c.Rules[0].Start, End: c.Rules[len(c.Rules)-1].End}
		return finding.Fix{Title: "Remove the unused names", Edits: []finding.Edit{{At: list, Text: strings.Join(rules, ", ")}}}
	}
	lineStart, lineEnd := file.Line(file.Position(c.At.Start).Line)
	before, after := strings.TrimRight(file.Text[lineStart:c.At.Start], " \t"), strings.TrimLeft(file.Text[c.At.End:lineEnd], " \t")
	gone := source.Span{File: file, Start: lineStart + len(before), End: lineEnd}
	if after != "" {
		gone.Start, gone.End = c.At.Start, lineEnd-len(after)
	} else if before == "" {
		gone.End = min(lineEnd+1, len(file.Text))
	}
	return finding.Fix{Title: "Remove the comment", Edits: []finding.Edit{{At: gone}}}
}
