package report

import (
	"bufio"
	"fmt"
	"strings"
)

var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub writes one workflow command for each finding.
func writeGitHub(out *bufio.Writer, r *Report) error {
	for _, found := range r.Findings {
		properties := fmt.Sprintf("title=gradvet (%s),file=%s", githubProperty.Replace(found.Rule),
			githubProperty.Replace(Printable(r.checkoutPath(found.At.File.Abs))))
		// A cell's lines are not those of the file, and GitHub takes columns only within one line.
		if start, end := found.At.Places(); start.Cell == 0 {
			properties += fmt.Sprintf(",line=%d,endLine=%d", start.Line, end.Line)
			if start.Line == end.Line {
				properties += fmt.Sprintf(",col=%d,endColumn=%d", start.Column, end.Column)
			}
		}
		// The log shows the message alone, so it repeats the place.
		lines := append([]string{Printable(r.place(found.At) + ": " + found.Message)}, r.details(found)...)
		printf(out, "::%s %s::%s\n", found.Severity, properties, githubData.Replace(strings.Join(lines, "\n")))
	}
	return nil
}
