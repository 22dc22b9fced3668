// Package suppress reads the comments that silence findings.
package suppress

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Comment is one `# gradvet: ...` directive.
type Comment struct {
	// At runs from the directive's # to the next # or the end of the line.
	At source.Span
	// Rules are the names between the brackets. A malformed directive has none.
	Rules []source.Span
	// WholeFile is set for ignore-file.
	WholeFile bool
	// start and end are the offsets between which the silenced findings start.
	start, end int
}

type commentPatterns struct{ opening, directive, name *regexp.Regexp }

var patterns = sync.OnceValue(func() commentPatterns {
	return commentPatterns{
		opening:   regexp.MustCompile(`#[ \t]*gradvet[ \t]*:[ \t]*(?:ignore|disable|noqa)(?:\[[^\]#]*\])?[^#]*`),
		directive: regexp.MustCompile(`^[^:]*:[ \t]*ignore(-file)?[ \t]*\[([^\]]*)\]`),
		name:      regexp.MustCompile(`[^,\s]+`),
	}
})

// Scan finds the directives of a file.
func Scan(file *source.File) []Comment {
	if !strings.Contains(file.Text, "gradvet") {
		return nil
	}
	var comments []Comment
	lines := syntax.LogicalLines(file)
	for _, extent := range syntax.Comments(file) {
		whole := extent.In(file)
		for _, match := range patterns().opening.FindAllStringIndex(whole.Text(), -1) {
			text := strings.TrimRight(whole.Text()[match[0]:match[1]], " \t")
			comment := parse(part(whole, match[0], match[0]+len(text)))
			comment.start, comment.end = reach(whole, lines)
			if comment.WholeFile {
				comment.start, comment.end = 0, len(file.Text)+1
			}
			comments = append(comments, comment)
		}
	}
	return comments
}

func part(of source.Span, start, end int) source.Span {
	return source.Span{File: of.File, Start: of.Start + start, End: of.Start + end}
}

func parse(at source.Span) Comment {
	comment := Comment{At: at}
	if match := patterns().directive.FindStringSubmatchIndex(at.Text()); match != nil {
		comment.WholeFile = match[2] >= 0
		list := part(at, match[4], match[5])
		for _, name := range patterns().name.FindAllStringIndex(list.Text(), -1) {
			comment.Rules = append(comment.Rules, part(list, name[0], name[1]))
		}
	}
	return comment
}

// reach gives the statement that a comment ends or lies in, or else the next one in its cell.
func reach(comment source.Span, lines []syntax.Range) (start, end int) {
	file := comment.File
	lineStart, _ := file.Line(file.Position(comment.Start).Line)
	i := sort.Search(len(lines), func(i int) bool { return int(lines[i].End) > lineStart })
	if i == len(lines) || file.Place(int(lines[i].Start)).Cell != file.Place(comment.Start).Cell {
		return 0, 0
	}
	return int(lines[i].Start), int(lines[i].End)
}

// Filter applies comments, and remembers which of their names were of use.
type Filter struct {
	comments map[*source.File][]Comment
	used     map[source.Span]bool
}

// NewFilter starts from the files that are scanned already; it scans others when it needs them.
func NewFilter(scanned map[*source.File][]Comment) *Filter {
	return &Filter{scanned, map[source.Span]bool{}}
}

// Silences reports whether a comment at a finding's place, or at a former one, silences it.
// One at a finding that is folded into it silences nothing, but is not idle.
func (f *Filter) Silences(found finding.Finding) bool {
	for _, at := range found.Folded {
		f.covers(found.Rule, at)
	}
	silenced := f.covers(found.Rule, found.At)
	for _, at := range found.Formerly {
		silenced = f.covers(found.Rule, at) || silenced
	}
	return silenced
}

func (f *Filter) covers(rule string, at source.Span) (covered bool) {
	comments, scanned := f.comments[at.File]
	if !scanned {
		comments = Scan(at.File)
	}
	for _, comment := range comments {
		if i := comment.index(rule); i >= 0 && comment.reaches(at.Start) {
			f.used[comment.Rules[i]], covered = true, true
		}
	}
	return covered
}

func (c Comment) reaches(offset int) bool { return c.start <= offset && offset < c.end }

func (c Comment) index(rule string) int {
	return slices.IndexFunc(c.Rules, func(name source.Span) bool { return name.Text() == rule })
}
