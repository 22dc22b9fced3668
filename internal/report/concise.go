package report

import (
	"bufio"
	"io"
	"strings"

	"gradvet/internal/check"
	"gradvet/internal/engine"
)

func writeConcise(out *bufio.Writer, r *Report) error {
	for _, found := range r.Findings {
		printf(out, "%s: %s %s", r.Palette.Paint(Bold, r.place(found.At)), r.label(found), Printable(found.Message))
		if len(found.Conditions) > 0 {
			printf(out, " (when %s)", Printable(strings.Join(found.Conditions, " and ")))
		}
		printf(out, "\n")
	}
	return nil
}

func (r *Report) label(found check.Finding) string {
	return r.Palette.Paint(styleOf(found.Severity), found.Severity.String()+"["+found.Rule+"]")
}

// WriteCoverage lists each backward call that was not reached with a known graph.
func WriteCoverage(w io.Writer, r *Report) error {
	out := bufio.NewWriter(w)
	missed := r.missedBackwards()
	for _, backward := range missed {
		printf(out, "%s: %s %s\n", r.Palette.Paint(Bold, r.place(backward.At)), r.Palette.Paint(Cyan, "not covered:"), Printable(backward.Obstacle))
	}
	printf(out, "Reached %d of %d backward calls with a known graph.\n", len(r.Backwards)-len(missed), len(r.Backwards))
	return out.Flush()
}

func (r *Report) missedBackwards() []engine.Backward {
	var missed []engine.Backward
	for _, backward := range r.Backwards {
		if backward.Obstacle != "" {
			missed = append(missed, backward)
		}
	}
	return missed
}
