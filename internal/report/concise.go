package report

import (
	"bufio"

	"gradvet/internal/check"
)

func writeConcise(out *bufio.Writer, r *Report) error {
	for _, found := range r.Findings {
		printf(out, "%s: %s %s\n", r.Palette.Paint(Bold, r.place(found.At)), r.label(found), Printable(found.Headline()))
	}
	return nil
}

func (r *Report) label(found check.Finding) string {
	return r.Palette.Paint(styleOf(found.Severity), found.Severity.String()+"["+found.Rule+"]")
}
