package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// cause identifies a fault, whichever run shows it.
type cause struct {
	rule string
	at   source.Span
}

func causeOf(found analysis.Judged) cause { return cause{found.Rule, found.Cause} }

// compareDoubt puts first the finding that assumes less. Any script's assumes less than a made-up caller's.
func compareDoubt(a, b analysis.Judged) int {
	return cmp.Or(falseFirst(a.Speculative, b.Speculative), falseFirst(a.AssumedCaller, b.AssumedCaller), a.Doubt-b.Doubt)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (s *session) result() Result {
	best, shownBy := map[cause]analysis.Judged{}, map[cause]*outcome{}
	s.inspector = s.newInspector()
	result := Result{Steps: s.coverage(), Backwards: s.backwards(), Skipped: s.skipped(), Used: maps.Clone(s.read), Sought: s.index.Sought()}
	if result.Unfinished = s.unfinished(); s.options.OnlyJobs {
		result.Steps = s.stepsOfJobs(result.Steps)
	}
	for _, r := range s.roots {
		o := s.outcomes[r]
		o.shown, result.Provisional = false, result.Provisional || o.outdated
		if o.failure != nil {
			result.Failures = append(result.Failures, fmt.Errorf("%s: %w", r.File.Path, o.failure))
		}
		inputs := slices.Collect(maps.Keys(o.reads.Settings))
		if r.Launch != nil {
			inputs = append(inputs, r.Launch.Sources()...)
		}
		for _, path := range inputs {
			result.Used[path] = true
		}
		unlikely := len(o.findings) > 0 && (s.isUnlikelyTrained(r, result.Steps) || s.isUnlikelyCalled(r) || s.isScratch(r))
		for _, judged := range o.findings {
			judged.Speculative = judged.Speculative || unlikely || s.needsUnlikelyLaunch(r, judged) || s.isBesideTraining(r, judged)
			key := causeOf(judged)
			if r.Confirms && !s.sought[key] {
				continue
			}
			known, ok := best[key]
			if !ok || compareDoubt(judged, known) < 0 {
				known, shownBy[key] = s.withTrial(judged, r), o
			}
			if compareDoubt(judged, known) == 0 {
				known.Inputs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Inputs, inputs))))
				best[key] = known
			}
		}
	}
	for _, o := range shownBy {
		o.shown = true
	}
	result.Inspector, result.Torch = s.inspector, s.torchVersion()
	sorted := slices.SortedFunc(maps.Values(best), func(a, b analysis.Judged) int {
		return cmp.Or(compareSpans(a.At, b.At), cmp.Compare(a.Rule, b.Rule), compareDoubt(a, b), compareSpans(a.Cause, b.Cause))
	})
	ways := s.ways()
	for _, judged := range slices.CompactFunc(sorted, func(a, b analysis.Judged) bool { return a.At == b.At && a.Rule == b.Rule }) {
		result.Findings = append(result.Findings, fold(judged, ways))
	}
	if s.options.Crash != nil {
		result.Findings = s.everyWay()
		slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int {
			return cmp.Or(compareSpans(a.At, b.At), cmp.Compare(a.Rule, b.Rule))
		})
	}
	return result
}

func compareSpans(a, b source.Span) int {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Start-b.Start, a.End-b.End)
}
