package lsp

import (
	"context"
	"hash/fnv"
	"iter"
	"maps"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/check"
)

// publisher tells the client how each report differs from the one before.
type publisher struct {
	server *server
	last   *report
	// documents holds the state of each open document when it was last published, and lenses its lenses.
	documents map[uri.URI]*document
	lenses    map[uri.URI]string
	// sent holds the result ID of each document that has diagnostics in the client.
	sent   map[uri.URI]string
	status status
}

func newPublisher(s *server) publisher {
	return publisher{server: s, last: &report{}, documents: map[uri.URI]*document{}, lenses: map[uri.URI]string{}, sent: map[uri.URI]string{}}
}

func (p *publisher) publish(ctx context.Context, done *report) {
	p.sendNotices(ctx, p.last.notices, done.notices)
	p.last = done
	// An edited document is published even if nothing changed, and last, so that its version marks the end.
	var changed, edited []uri.URI
	differs, lensesDiffer := false, false
	for _, address := range sortedURIs(maps.Keys(p.sent), maps.Keys(done.diagnostics), maps.Keys(done.view.documents), maps.Keys(p.documents)) {
		doc := done.view.documents[address]
		if done.pending[done.view.scopeOf(address)] {
			continue
		}
		moved := doc != p.documents[address]
		same := p.note(address, done.diagnostics[address])
		differs = differs || !same
		switch {
		case moved && doc != nil:
			edited = append(edited, address)
		case moved || !same:
			changed = append(changed, address)
		}
		if doc == nil {
			delete(p.documents, address)
			delete(p.lenses, address)
			continue
		}
		// The client asks for the lenses of an edited document by itself.
		lenses := string(encode(done.lenses(address)))
		lensesDiffer = lensesDiffer || lenses != p.lenses[address] && (!moved || done.peer.Run == onSave)
		p.documents[address], p.lenses[address] = doc, lenses
	}
	// The client may ask anew before it answers a refresh, and that waits for the analyst.
	if lensesDiffer && done.peer.refreshesLenses {
		go func() { _ = p.server.client.CodeLensRefresh(ctx) }()
	}
	// An edit in one file can change the tensors in another.
	if done.peer.refreshesHints && done.isFinal() {
		go func() { _ = p.server.client.InlayHintRefresh(ctx) }()
	}
	if now := done.status(); done.peer.Extras && now != p.status && (len(done.pending) == 0 || done.isCold) {
		p.status = now
		_ = p.server.conn.Notify(ctx, statusMethod, &now)
	}
	switch {
	case !done.peer.pulls:
		for _, address := range slices.Concat(changed, edited) {
			p.push(ctx, done, address)
		}
	case differs && done.peer.refreshesDiagnostics:
		go func() { _ = p.server.client.DiagnosticRefresh(ctx) }()
	}
}

// note records a document's diagnostics, and reports whether the client has them already.
func (p *publisher) note(address uri.URI, diagnostics []protocol.Diagnostic) (same bool) {
	before := p.sent[address]
	if delete(p.sent, address); len(diagnostics) > 0 {
		p.sent[address] = resultID(diagnostics)
	}
	return before == p.sent[address]
}

// wouldFlicker reports whether the findings have changed while the document that is being edited does not parse.
func (p *publisher) wouldFlicker(done *report) bool {
	doc, before := done.view.documents[done.view.focus], p.documents[done.view.focus]
	result := done.results[done.view.scopeOf(done.view.focus)]
	if result == nil || before == nil || before == doc || done.peer.pulls {
		return false
	}
	sameVerdicts := func(a, b []protocol.Diagnostic) bool {
		return slices.EqualFunc(a, b, func(a, b protocol.Diagnostic) bool {
			return a.Code == b.Code && a.Severity == b.Severity && a.Message == b.Message
		})
	}
	return slices.ContainsFunc(result.Skipped, func(skipped check.Skipped) bool { return skipped.Abs == doc.path }) &&
		!maps.EqualFunc(p.last.diagnostics, done.diagnostics, sameVerdicts)
}

func sortedURIs(sets ...iter.Seq[uri.URI]) []uri.URI {
	var all []uri.URI
	for _, set := range sets {
		all = slices.AppendSeq(all, set)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// push and sendNotices ignore a failed write, which ends the connection by itself.
func (p *publisher) push(ctx context.Context, done *report, address uri.URI) {
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: done.full(address).Items}
	if doc := done.view.documents[address]; doc != nil {
		params.Version.Set(doc.version)
	}
	_ = p.server.client.PublishDiagnostics(ctx, params)
}

func (p *publisher) sendNotices(ctx context.Context, told, notices []notice) {
	for _, message := range notices {
		switch {
		case slices.Contains(told, message):
		case message.level == protocol.MessageTypeError:
			_ = p.server.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: message.level, Message: withoutLinks(message.text)})
		default:
			_ = p.server.client.LogMessage(ctx, &protocol.LogMessageParams{Type: message.level, Message: message.text})
		}
	}
}

// resultID is the same for the same diagnostics.
func resultID(diagnostics []protocol.Diagnostic) string {
	hash := fnv.New64a()
	for i := range diagnostics {
		_, _ = hash.Write(encode(&diagnostics[i]))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}

func (r *report) full(address uri.URI) protocol.FullDocumentDiagnosticReport {
	items := append([]protocol.Diagnostic{}, r.diagnostics[address]...)
	return protocol.FullDocumentDiagnosticReport{Kind: "full", ResultID: new(resultID(items)), Items: items}
}

func unchanged(id string) protocol.UnchangedDocumentDiagnosticReport {
	return protocol.UnchangedDocumentDiagnosticReport{Kind: "unchanged", ResultID: id}
}

// Diagnostic answers for the latest text, even if that is newer than the request.
func (s *server) Diagnostic(ctx context.Context, params *protocol.DocumentDiagnosticParams) (protocol.DocumentDiagnosticReport, error) {
	address := params.TextDocument.URI
	if address == "" {
		return nil, errNoURI
	}
	// A client that can be told to ask again need not wait for the final report.
	done, err := s.schedule.await(ctx, requestView(ctx), func(r *report) bool { return r.covers(address, !s.peer.refreshesDiagnostics) })
	if err != nil {
		return nil, err
	}
	// Neovim updates its other buffers in no other way.
	related := map[uri.URI]protocol.FullDocumentDiagnosticReportOrUnchangedDocumentDiagnosticReport{}
	for other := range done.view.documents {
		if s.peer.relatedDocuments && other != address {
			related[other] = new(done.full(other))
		}
	}
	full := done.full(address)
	if len(related) == 0 {
		if id := orZero(params.PreviousResultID); id == *full.ResultID {
			return &protocol.RelatedUnchangedDocumentDiagnosticReport{UnchangedDocumentDiagnosticReport: unchanged(id)}, nil
		}
		related = nil
	}
	return &protocol.RelatedFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: full, RelatedDocuments: related}, nil
}

// DiagnosticWorkspace answers for each document that has diagnostics, or that the client has a result for.
func (s *server) DiagnosticWorkspace(ctx context.Context, params *protocol.WorkspaceDiagnosticParams) (*protocol.WorkspaceDiagnosticReport, error) {
	done, err := s.schedule.await(ctx, requestView(ctx), (*report).isFinal)
	if err != nil {
		return nil, err
	}
	known := map[uri.URI]string{}
	for _, previous := range params.PreviousResultIds {
		known[previous.URI] = previous.Value
	}
	items := []protocol.WorkspaceDocumentDiagnosticReport{}
	for _, address := range sortedURIs(maps.Keys(known), maps.Keys(done.diagnostics)) {
		var version *int32
		if doc := done.view.documents[address]; doc != nil {
			version = &doc.version
		}
		if full := done.full(address); *full.ResultID != known[address] {
			items = append(items, &protocol.WorkspaceFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: full, URI: address, Version: version})
		} else {
			items = append(items, &protocol.WorkspaceUnchangedDocumentDiagnosticReport{
				UnchangedDocumentDiagnosticReport: unchanged(known[address]), URI: address, Version: version,
			})
		}
	}
	return &protocol.WorkspaceDiagnosticReport{Items: items}, nil
}
