package engine

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// fold gives the finding that is shown what the others of its cause, or at its place, add to it.
func fold(shown analysis.Judged, ways map[cause][]analysis.Judged) finding.Finding {
	found := shown.Finding
	found.Formerly, found.Trace = slices.Clone(found.Formerly), slices.Clone(found.Trace)
	add := func(to *[]source.Span, places ...source.Span) {
		for _, at := range places {
			if !slices.Contains(*to, at) {
				*to = append(*to, at)
			}
		}
	}
	for _, other := range slices.Concat(ways[causeOf(shown)], ways[cause{shown.Rule, shown.At}]) {
		if other.At == found.At {
			add(&found.Formerly, other.Formerly...)
			continue
		}
		if causeOf(other) != causeOf(shown) {
			continue
		}
		add(&found.Folded, append([]source.Span{other.At}, other.Formerly...)...)
		isNamed := slices.ContainsFunc(found.Trace, func(step finding.Step) bool { return step.At == other.At })
		if !isNamed && !other.Speculative && len(found.Trace) < finding.MaxTrace {
			found.Trace = append(found.Trace, finding.Step{At: other.At, Message: consequence(other.Message, found.Message)})
		}
	}
	return found
}

func consequence(message, shown string) string {
	if message == shown {
		return "the same happens here"
	}
	return "for the same reason, " + message
}

// ways lists every finding of every run, under its cause and under its place.
func (s *session) ways() map[cause][]analysis.Judged {
	ways := map[cause][]analysis.Judged{}
	for _, r := range s.roots {
		for _, judged := range s.outcomes[r].findings {
			for _, key := range slices.Compact([]cause{causeOf(judged), {judged.Rule, judged.At}}) {
				ways[key] = append(ways[key], judged)
			}
		}
	}
	return ways
}
