package lsp

import (
	"fmt"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
}

func (r *report) diagnose(found check.Finding, page rulePage) (uri.URI, protocol.Diagnostic) {
	return r.diagnostic(found.Rule, page, severities[found.Severity], finding.Step{At: found.At, Message: found.Headline()}, found.Trace)
}

func (r *report) diagnostic(rule string, page rulePage, severity protocol.DiagnosticSeverity, main finding.Step, related []finding.Step) (uri.URI, protocol.Diagnostic) {
	at, message := r.annotate(main.At, main.Message)
	diagnostic := protocol.Diagnostic{
		Range:           at.Range,
		Severity:        severity,
		Code:            protocol.String(rule),
		CodeDescription: protocol.CodeDescription{Href: page.address},
		Source:          protocol.NewOptional("gradvet"),
		Message:         protocol.String(message),
	}
	for _, step := range related {
		if step.At.File != nil && r.peer.relatedInformation {
			at, message := r.annotate(step.At, step.Message)
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: at, Message: message})
		}
	}
	return at.URI, diagnostic
}

// addMarks points to a finding from the call that will crash, and from the lines of settings that turn it on.
func (r *report) addMarks(found check.Finding, page rulePage) {
	mark := func(at source.Span, message string) {
		if at.File != nil && at != found.At {
			cause := []finding.Step{{At: found.At, Message: "the cause"}}
			r.show(r.diagnostic(found.Rule, page, protocol.DiagnosticSeverityInformation, finding.Step{At: at, Message: message}, cause))
		}
	}
	if stack := found.Evidence.Stack; found.Predicts != "" && len(stack) > 0 {
		mark(stack[len(stack)-1], verdict(found)+" here: "+found.Headline())
	}
	for _, step := range found.Trace {
		if step.At.File != nil && !source.IsCode(step.At.File.Path) {
			mark(step.At, "this turns on a fault: "+found.Headline())
		}
	}
}

// verdict words how sure a crash is.
func verdict(found check.Finding) string {
	if found.Severity == finding.Error {
		return "fails"
	}
	return "may fail"
}

// show adds a diagnostic unless it is there already, since two scopes of one project can both reach a finding.
func (r *report) show(address uri.URI, diagnostic protocol.Diagnostic) (added bool) {
	// The fault of a configuration has no code, and is shown in any case.
	isHidden := r.peer.OpenFilesOnly && r.view.documents[address] == nil && diagnostic.Code != nil
	if isHidden || slices.ContainsFunc(r.diagnostics[address], func(other protocol.Diagnostic) bool { return isSameDiagnostic(other, diagnostic) }) {
		return false
	}
	r.diagnostics[address] = append(r.diagnostics[address], diagnostic)
	return true
}

func isSameDiagnostic(a, b protocol.Diagnostic) bool {
	return a.Code == b.Code && a.Message == b.Message && a.Range == b.Range
}

// annotate locates a message. In a closed notebook, the message has to name the cell.
func (p places) annotate(span source.Span, message string) (protocol.Location, string) {
	at, _ := p.locate(span)
	if place := span.File.Place(span.Start); place.Cell > 0 && p.view.documents[at.URI] == nil {
		message = fmt.Sprintf("cell %d, line %d: %s", place.Cell, place.Line, message)
	}
	return at, message
}
