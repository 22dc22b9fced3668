package report

import (
	"bufio"

	"gradvet/internal/check"
	"gradvet/internal/source"
)

const jsonVersion = 1

type jsonReport struct {
	Version     int           `json:"version"`
	Findings    []jsonFinding `json:"findings"`
	Skipped     []jsonSkipped `json:"skipped"`
	Coverage    any           `json:"coverage"`
	Explanation string        `json:"explanation,omitempty"`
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

type jsonCoverage struct {
	Backwards int                `json:"backwards"`
	Reached   int                `json:"reached"`
	Missed    []jsonMissed       `json:"missed"`
	Steps     []jsonTrainingStep `json:"steps"`
}

type jsonMissed struct {
	jsonPlace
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
	// With --coverage, the released object holds the list.
	if document.Coverage = r.jsonSteps(); r.Coverage {
		missed := []jsonMissed{}
		for _, backward := range r.missedBackwards() {
			missed = append(missed, jsonMissed{r.jsonPlace(backward.At), backward.Obstacle})
		}
		document.Coverage = &jsonCoverage{len(r.Backwards), len(r.Backwards) - len(missed), missed, r.jsonSteps()}
	}
	return encodeJSON(out, document)
}

func (r *Report) jsonFinding(found check.Finding) jsonFinding {
	entry := jsonFinding{
		Rule: found.Rule, Severity: found.Severity.String(), Message: found.Message, jsonPlace: r.jsonPlace(found.At),
		Predicts: found.Predicts, Conditions: append([]string{}, found.Conditions...), Related: []jsonStep{},
		Help: found.Help, Fixes: []jsonFix{}, Fingerprint: found.Fingerprint, AssumedCaller: found.AssumedCaller,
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

type jsonTrainingStep struct {
	jsonPlace
	State    string        `json:"state"`
	Entry    string        `json:"entry,omitempty"`
	Obstacle *jsonObstacle `json:"obstacle,omitempty"`
}

type jsonObstacle struct {
	jsonPlace
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func (r *Report) jsonSteps() []jsonTrainingStep {
	steps := []jsonTrainingStep{}
	for _, step := range r.Steps {
		entry := jsonTrainingStep{jsonPlace: r.jsonPlace(step.At), State: step.State.String()}
		if step.Entry != nil {
			entry.Entry = r.path(step.Entry.Abs)
		}
		if o := step.Obstacle; o != nil && o.At.File != nil {
			entry.Obstacle = &jsonObstacle{r.jsonPlace(o.At), o.Reason.String(), o.Message()}
		}
		steps = append(steps, entry)
	}
	return steps
}
