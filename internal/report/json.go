package report

import (
	"bufio"

	"gradvet/internal/check"
	"gradvet/internal/source"
)

const jsonVersion = 1

type jsonReport struct {
	Version     int              `json:"version"`
	Findings    []jsonFinding    `json:"findings"`
	Skipped     []jsonSkipped    `json:"skipped"`
	Coverage    any              `json:"coverage"`
	CutShort    []jsonUnfinished `json:"cut_short"`
	Explanation string           `json:"explanation,omitempty"`
}

type jsonPlace struct {
	Path      string `json:"path"`
	Cell      int    `json:"cell,omitempty"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

type jsonFinding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	jsonPlace
	Predicts      string     `json:"predicts"`
	Conditions    []string   `json:"conditions"`
	Related       []jsonStep `json:"related"`
	Help          string     `json:"help"`
	Fixes         []jsonFix  `json:"fixes"`
	Fingerprint   string     `json:"fingerprint"`
	AssumedCaller bool       `json:"assumed_caller"`
	Speculative   bool       `json:"speculative,omitempty"`
}

type jsonStep struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonFix struct {
	Title string     `json:"title"`
	Safe  bool       `json:"safe"`
	Edits []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	jsonPlace
	Text string `json:"text"`
}

type jsonSkipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func writeJSON(out *bufio.Writer, r *Report) error {
	document := jsonReport{Version: jsonVersion, Findings: []jsonFinding{}, Skipped: []jsonSkipped{}, Explanation: r.Explanation}
	for _, found := range r.Findings {
		document.Findings = append(document.Findings, r.jsonFinding(found))
	}
	for _, skipped := range r.Skipped {
		document.Skipped = append(document.Skipped, jsonSkipped{r.path(skipped.Abs), skipped.Reason})
	}
	document.Coverage, document.CutShort = r.jsonCoverage(), r.jsonUnfinished()
	return encodeJSON(out, document)
}

func (r *Report) jsonFinding(found check.Finding) jsonFinding {
	entry := jsonFinding{
		Rule: found.Rule, Severity: found.Severity.String(), Message: found.Message, jsonPlace: r.jsonPlace(found.At),
		Predicts: found.Predicts, Conditions: append([]string{}, found.Conditions...), Related: []jsonStep{},
		Help: found.Help, Fixes: []jsonFix{}, Fingerprint: found.Fingerprint, AssumedCaller: found.AssumedCaller, Speculative: found.Speculative,
	}
	for _, step := range found.Trace {
		entry.Related = append(entry.Related, jsonStep{r.jsonPlace(step.At), step.Message})
	}
	for _, fix := range found.Fixes {
		edits := []jsonEdit{}
		for _, edit := range fix.Edits {
			edits = append(edits, jsonEdit{r.jsonPlace(edit.At), edit.At.File.WithStoredLineEnds(edit.Text)})
		}
		entry.Fixes = append(entry.Fixes, jsonFix{fix.Title, fix.Safe, edits})
	}
	return entry
}

func (r *Report) jsonPlace(at source.Span) jsonPlace {
	start, end := at.Places()
	return jsonPlace{r.path(at.File.Abs), start.Cell, start.Line, start.Column, end.Line, end.Column}
}
