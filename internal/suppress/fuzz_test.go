package suppress_test

import (
	"slices"
	"testing"

	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
	"gradvet/internal/suppress"
)

// FuzzComments checks that every place and edit made from a comment lies in its file.
func FuzzComments(f *testing.F) {
	for _, seed := range []string{
		"loss.backward()  # gradvet: ignore[backward-twice] on purpose\n",
		"# gradvet: ignore-file[stale-graph, no-such-rule]\nx = (1,  # noqa # gradvet: ignore[]\n     2)",
		"# gradvet: ignore[stale-graph,backward-twice] # other\n\ntext = '# gradvet: disable' \\\n  'é'\n#gradvet:noqa",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("fuzz.py", text)
		var places []source.Span
		note := func(edits []finding.Edit) {
			for _, edit := range edits {
				places = append(places, edit.At)
			}
		}
		comments := suppress.Scan(file)
		for _, comment := range comments {
			places = append(append(places, comment.At), comment.Rules...)
		}
		filter := suppress.NewFilter(map[*source.File][]suppress.Comment{file: comments})
		lines := syntax.LogicalLines(file)
		for _, line := range lines[:min(len(lines), 8)] {
			if found := (finding.Finding{Rule: "backward-twice", At: line.In(file)}); !filter.Silences(found) {
				note(suppress.Silence(found))
			}
		}
		for _, idle := range filter.Idle(file, map[string]bool{"backward-twice": true, "stale-graph": true}) {
			for _, fix := range idle.Fixes {
				note(fix.Edits)
			}
		}
		if at := slices.IndexFunc(places, func(at source.Span) bool { return at.Start < 0 || at.End < at.Start || at.End > len(file.Text) }); at >= 0 {
			t.Errorf("bytes %d to %d lie outside the text", places[at].Start, places[at].End)
		}
	})
}
