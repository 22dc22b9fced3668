package report

import (
	"bufio"
	"strings"

	"gradvet/internal/check"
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
