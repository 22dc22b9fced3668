package analyzers_test

import (
	"slices"
	"testing"

	"gradvet/analyzers"
	"gradvet/internal/analysis"
	"gradvet/internal/cases"
	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// A rule that forgets to request an event would still get it while another rule is on.
func TestARuleFindsTheSameAlone(t *testing.T) {
	all := cases.All(t)
	for _, analyzer := range analyzers.All() {
		t.Run(analyzer.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range all {
				tree, ok := c.Tree(cases.Bug)
				if !ok || c.Rule != analyzer.Name {
					continue
				}
				together := slices.DeleteFunc(analyze(t, tree.Files).Findings, func(f finding.Finding) bool { return f.Rule != analyzer.Name })
				alone := enginetest.Run(t, new(engine.Engine), source.InMemory(tree.Files), engine.Options{Analyzers: []*analysis.Analyzer{analyzer}})
				if got, want := summarize(alone.Findings), summarize(together); !slices.Equal(got, want) {
					t.Errorf("%s: alone it finds %v, and with the others %v", c.Name, got, want)
				}
			}
		})
	}
}
