package report

import (
	"bufio"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// object stands in for SARIF's many small types. The tests hold the result to the schema.
type object = map[string]any

const (
	sarifSchema = "https://json.schemastore.org/sarif-2.1.0.json"
	sarifBase   = "SRCROOT"
)

func writeSARIF(out *bufio.Writer, r *Report) error {
	rules, results := []object{}, []object{}
	for _, rule := range r.Rules {
		rules = append(rules, sarifRule(rule))
	}
	for _, found := range r.Findings {
		results = append(results, r.sarifResult(found))
	}
	run := object{
		"tool":               object{"driver": object{"name": "gradvet", "version": r.Version, "rules": rules}},
		"originalUriBaseIds": object{sarifBase: object{"uri": folderURI(r.checkoutDir())}},
		"columnKind":         "unicodeCodePoints",
		"invocations":        []object{r.sarifInvocation()},
		"results":            results,
	}
	return encodeJSON(out, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
}

func sarifRule(rule *analysis.Analyzer) object {
	return object{
		"id":                   rule.Name,
		"shortDescription":     object{"text": rule.Summary},
		"fullDescription":      object{"text": rule.Summary},
		"help":                 object{"text": rule.Page, "markdown": rule.Page},
		"defaultConfiguration": object{"enabled": !rule.OffByDefault},
		"properties":           object{"tags": []string{"correctness", "pytorch"}},
	}
}

func (r *Report) sarifInvocation() object {
	notifications := []object{}
	for _, skipped := range r.Skipped {
		notifications = append(notifications, object{
			"level": "warning", "message": sarifMessage("skipped: " + skipped.Reason),
			"locations": []object{{"physicalLocation": object{"artifactLocation": r.sarifArtifact(skipped.Abs)}}},
		})
	}
	for _, failure := range r.Failures {
		line, _ := check.DescribeFailure(failure.Error())
		notifications = append(notifications, object{"level": "error", "message": sarifMessage(line)})
	}
	notifications = append(notifications, r.sarifCoverage()...)
	return object{"executionSuccessful": len(r.Failures) == 0, "toolExecutionNotifications": notifications}
}

func (r *Report) sarifResult(found check.Finding) object {
	lines := []string{headline(found)}
	for _, note := range notesOf(found) {
		if note.label != "when" {
			lines = append(lines, note.label+": "+note.text)
		}
	}
	result := object{
		"ruleId":              found.Rule,
		"ruleIndex":           slices.IndexFunc(r.Rules, func(rule *analysis.Analyzer) bool { return rule.Name == found.Rule }),
		"level":               found.Severity.String(),
		"message":             sarifMessage(strings.Join(lines, "\n")),
		"locations":           []object{r.sarifLocation(found.At)},
		"partialFingerprints": object{"gradvet/v1": found.Fingerprint},
	}
	var steps, fixes []object
	for i, step := range found.Trace {
		location := r.sarifLocation(step.At)
		location["message"] = sarifMessage(step.Message)
		steps = append(steps, object{"location": location, "executionOrder": i + 1})
	}
	if len(steps) > 0 {
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	for _, fix := range found.Fixes {
		if changes := r.sarifChanges(fix); len(changes) > 0 {
			fixes = append(fixes, object{"description": sarifMessage(fix.Title), "artifactChanges": changes, "properties": object{"safe": fix.Safe}})
		}
	}
	if len(fixes) > 0 {
		result["fixes"] = fixes
	}
	return result
}

// sarifChanges gives none for a fix in a notebook, whose regions would be taken for those of its JSON.
func (r *Report) sarifChanges(fix finding.Fix) []object {
	var files []*source.File
	replacements := map[*source.File][]object{}
	for _, edit := range slices.SortedStableFunc(slices.Values(fix.Edits), finding.CompareEdits) {
		file := edit.At.File
		if source.IsNotebook(file.Path) {
			return nil
		}
		if replacements[file] == nil {
			files = append(files, file)
		}
		replacements[file] = append(replacements[file], object{"deletedRegion": sarifRegion(edit.At), "insertedContent": object{"text": file.WithStoredLineEnds(edit.Text)}})
	}
	var changes []object
	for _, file := range files {
		changes = append(changes, object{"artifactLocation": r.sarifArtifact(file.Abs), "replacements": replacements[file]})
	}
	return changes
}

func (r *Report) sarifLocation(at source.Span) object {
	physical := object{"artifactLocation": r.sarifArtifact(at.File.Abs), "region": sarifRegion(at)}
	location := object{"physicalLocation": physical}
	if start, _ := at.Places(); start.Cell > 0 {
		location["properties"] = object{"cell": start.Cell, "regionInCell": physical["region"]}
		physical["region"] = object{"startLine": 1}
	}
	return location
}

func sarifRegion(at source.Span) object {
	start, end := at.Places()
	return object{"startLine": start.Line, "startColumn": start.Column, "endLine": end.Line, "endColumn": end.Column}
}

func (r *Report) sarifArtifact(abs string) object {
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: r.checkoutPath(abs)}).EscapedPath(), ":", "%3A")
	return object{"uri": uri, "uriBaseId": sarifBase}
}

func folderURI(abs string) string {
	path := strings.TrimSuffix("/"+strings.TrimPrefix(filepath.ToSlash(abs), "/"), "/")
	return (&url.URL{Scheme: "file", Path: path + "/"}).String()
}

// sarifLiteral keeps text from being read as a placeholder, {0}, or as a link, [text](1).
var sarifLiteral = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

func sarifMessage(text string) object { return object{"text": sarifLiteral.Replace(text)} }
