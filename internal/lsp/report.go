package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/config"
)

// report is the outcome of checking one view, in the client's terms. Once the schedule holds it, it never changes.
type report struct {
	places
	peer *peer
	// pending holds the scopes that have yet to be checked in this view, and provisional those of which only the edited code was.
	pending, provisional map[string]bool
	// isCold says that a scope has never been checked.
	isCold bool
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
	page       rulePage
}

// notice is something to tell the user once. Errors interrupt; the rest goes to the client's log.
type notice struct {
	level protocol.MessageType
	text  string
}

func (n notice) isTrouble() bool { return n.level != protocol.MessageTypeInfo }

func newReport(unedited context.Context, v *view, client *peer) *report {
	return &report{
		places: newPlaces(v, client.encoding), peer: client, unedited: unedited, results: map[string]*check.Result{},
		pending: map[string]bool{}, provisional: map[string]bool{},
		findings: map[uri.URI][]shown{}, diagnostics: map[uri.URI][]protocol.Diagnostic{},
	}
}

func (r *report) add(scope string, result *check.Result, pageOf func(rule string) rulePage) {
	if r.results[scope] = result; result.Provisional {
		r.provisional[scope] = true
	}
	for _, found := range result.Findings {
		page := pageOf(found.Rule)
		if address, diagnostic := r.diagnose(found, page); r.show(address, diagnostic) {
			r.findings[address] = append(r.findings[address], shown{found, diagnostic, page})
		}
		if r.peer.Extras {
			r.addMarks(found, page)
		}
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

// combine puts the latest reports on the scopes into an empty one. Of those on an earlier view, only the diagnostics stand.
func combine(whole *report, scopes []string, latest map[string]*report) *report {
	for _, scope := range scopes {
		part := latest[scope]
		if part == nil || part.view != whole.view {
			whole.pending[scope] = true
		}
		if part == nil {
			whole.isCold = true
			continue
		}
		for _, address := range sortedURIs(maps.Keys(part.diagnostics)) {
			for _, diagnostic := range part.diagnostics[address] {
				isShown := func(found shown) bool { return isSameDiagnostic(found.diagnostic, diagnostic) }
				if i := slices.IndexFunc(part.findings[address], isShown); whole.show(address, diagnostic) && i >= 0 && !whole.pending[scope] {
					whole.findings[address] = append(whole.findings[address], part.findings[address][i])
				}
			}
		}
		if whole.notices = append(whole.notices, part.notices...); !whole.pending[scope] {
			maps.Copy(whole.results, part.results)
			maps.Copy(whole.provisional, part.provisional)
		}
	}
	return whole
}

// whileUnedited gives a context that also ends when an edit outdates the report.
func (r *report) whileUnedited(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(r.unedited, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// isFinal reports whether the report is all that check would say of its view.
func (r *report) isFinal() bool { return len(r.pending) == 0 && len(r.provisional) == 0 }

// covers reports whether the report has got to an open document's scope, or for any other to all scopes.
func (r *report) covers(address uri.URI, wantsFinal bool) bool {
	if scope := r.view.scopeOf(address); scope != "" {
		return !r.pending[scope] && (!wantsFinal || !r.provisional[scope])
	}
	return r.isFinal()
}

// reportFor waits for a report on a request's view that covers a document, and fails if that has changed since.
func (s *server) reportFor(ctx context.Context, address uri.URI, wantsFinal bool) (*report, error) {
	if address == "" {
		return nil, errNoURI
	}
	asked := requestView(ctx)
	done, err := s.schedule.await(ctx, asked, func(r *report) bool { return r.covers(address, wantsFinal) })
	if err == nil && done.view.documents[address] != asked.documents[address] {
		return nil, protocol.ErrContentModified
	}
	return done, err
}
