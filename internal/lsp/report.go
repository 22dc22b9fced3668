package lsp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/config"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// report is the outcome of checking one view, in the client's terms. Once the schedule holds it, it never changes.
type report struct {
	places
	// unedited ends when an edit outdates the report.
	unedited context.Context
	// results holds the result of each scope that was checked.
	results     map[string]*check.Result
	findings    map[uri.URI][]shown
	diagnostics map[uri.URI][]protocol.Diagnostic
	notices     []notice
}

// shown is a finding with what the client sees of it.
type shown struct {
	check.Finding
	diagnostic protocol.Diagnostic
	page       string
}

// notice is something to tell the user once. Errors interrupt; the rest goes to the client's log.
type notice struct {
	level protocol.MessageType
	text  string
}

func newReport(unedited context.Context, v *view, units encoding) *report {
	return &report{
		places: newPlaces(v, units), unedited: unedited, results: map[string]*check.Result{},
		findings: map[uri.URI][]shown{}, diagnostics: map[uri.URI][]protocol.Diagnostic{},
	}
}

func (r *report) add(scope string, result *check.Result, checker *check.Checker) {
	r.results[scope] = result
	for _, found := range result.Findings {
		address, diagnostic := r.diagnose(found)
		// Two scopes of one project can both reach a finding.
		if slices.ContainsFunc(r.findings[address], func(other shown) bool {
			return other.Rule == found.Rule && other.Message == found.Message && other.At.Start == found.At.Start && other.At.End == found.At.End
		}) {
			continue
		}
		r.findings[address] = append(r.findings[address], shown{found, diagnostic, orZero(checker.Rule(found.Rule)).Page})
		r.diagnostics[address] = append(r.diagnostics[address], diagnostic)
	}
	for _, skipped := range result.Skipped {
		r.notices = append(r.notices, notice{protocol.MessageTypeInfo, fmt.Sprintf("skipped %s: %s", skipped.Abs, skipped.Reason)})
	}
	for _, failure := range result.Failures {
		r.notices = append(r.notices, notice{protocol.MessageTypeWarning, describeFailure(failure.Error())})
	}
}

// describeFailure words an internal error for a log, with its stack if the user has asked for that.
func describeFailure(text string) string {
	line, stack := check.DescribeFailure(text)
	return strings.TrimSpace(line + "\n" + stack)
}

// logPanic records a recovered panic, and returns the line that tells the user of it.
func (s *server) logPanic(cause any) string {
	text := fmt.Sprintf("%v\n%s", cause, debug.Stack())
	s.log.Print(describeFailure(text))
	line, _ := check.DescribeFailure(text)
	return line
}

// addFailure says why a scope has no findings. A fault in a configuration also stays marked in its file.
func (r *report) addFailure(scope string, err error) {
	r.notices = append(r.notices, notice{protocol.MessageTypeError, fmt.Sprintf("gradvet cannot check %s: %v", scope, err)})
	fault, ok := errors.AsType[*config.Error](err)
	if !ok {
		return
	}
	address, line := r.uriOf(fault.Path), uint32(max(fault.Line-1, 0))
	r.diagnostics[address] = []protocol.Diagnostic{{
		Range:    protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line + 1}},
		Severity: protocol.DiagnosticSeverityError,
		Source:   protocol.NewOptional("gradvet"),
		Message:  protocol.String(fault.Message),
	}}
}

// scopeOf finds the scope that checked a file.
func (r *report) scopeOf(path string) (string, bool) {
	for scope, result := range r.results {
		if _, checked := result.Checked[path]; checked {
			return scope, true
		}
	}
	return "", false
}

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
}

func (p places) diagnose(found check.Finding) (uri.URI, protocol.Diagnostic) {
	at, message := p.annotate(found.At, found.Message)
	diagnostic := protocol.Diagnostic{
		Range:    at.Range,
		Severity: severities[found.Severity],
		Code:     protocol.String(found.Rule),
		Source:   protocol.NewOptional("gradvet"),
		Message:  protocol.String(message),
	}
	for _, step := range found.Trace {
		if step.At.File != nil {
			at, message := p.annotate(step.At, step.Message)
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: at, Message: message})
		}
	}
	return at.URI, diagnostic
}

// annotate locates a message. In a closed notebook, the message has to name the cell.
func (p places) annotate(span source.Span, message string) (protocol.Location, string) {
	at, _ := p.locate(span)
	if place := span.File.Place(span.Start); place.Cell > 0 && p.view.documents[at.URI] == nil {
		message = fmt.Sprintf("cell %d, line %d: %s", place.Cell, place.Line, message)
	}
	return at, message
}

// reportFor waits for the report on a request's view, and fails if the document has changed since.
func (s *server) reportFor(ctx context.Context, address uri.URI) (*report, error) {
	if address == "" {
		return nil, errNoURI
	}
	asked := requestView(ctx)
	done, err := s.schedule.await(ctx, asked)
	if err == nil && done.view.documents[address] != asked.documents[address] {
		return nil, protocol.ErrContentModified
	}
	return done, err
}
