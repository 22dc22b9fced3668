package report

import (
	"bufio"

	"gradvet/internal/finding"
)

type gitlabIssue struct {
	CheckName   string         `json:"check_name"`
	Description string         `json:"description"`
	Severity    string         `json:"severity"`
	Fingerprint string         `json:"fingerprint"`
	Location    gitlabLocation `json:"location"`
}

type gitlabLocation struct {
	Path  string      `json:"path"`
	Lines gitlabLines `json:"lines"`
}

type gitlabLines struct {
	Begin int `json:"begin"`
	End   int `json:"end"`
}

// writeGitLab writes a Code Quality report.
func writeGitLab(out *bufio.Writer, r *Report) error {
	issues := []gitlabIssue{}
	for _, found := range r.Findings {
		severity := "major"
		if found.Severity == finding.Error {
			severity = "critical"
		}
		start, end := found.At.Places()
		lines := gitlabLines{start.Line, end.Line}
		if start.Cell > 0 {
			lines = gitlabLines{1, 1}
		}
		location := gitlabLocation{r.checkoutPath(found.At.File.Abs), lines}
		issues = append(issues, gitlabIssue{found.Rule, found.Rule + ": " + headline(found), severity, found.Fingerprint, location})
	}
	return encodeJSON(out, issues)
}
