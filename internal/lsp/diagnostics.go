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
)

// publisher tells the client how each report differs from the one before.
type publisher struct {
	server *server
	last   *report
}

func (p *publisher) publish(ctx context.Context, done *report) {
	last := p.last
	if last == nil {
		last = &report{places: places{view: &view{}}}
	}
	p.last = done
	p.tell(ctx, last.notices, done.notices)
	// An edited document is published even if nothing changed, and last, so that its version marks the end.
	var changed, edited []uri.URI
	differs := false
	for _, address := range sortedURIs(maps.Keys(last.diagnostics), maps.Keys(done.diagnostics), maps.Keys(done.view.documents)) {
		doc := done.view.documents[address]
		moved := doc != last.view.documents[address]
		same := resultID(last.diagnostics[address]) == resultID(done.diagnostics[address])
		differs = differs || !same
		switch {
		case moved && doc != nil:
			edited = append(edited, address)
		case moved || !same:
			changed = append(changed, address)
		}
	}
	switch peer := p.server.peer; {
	case !peer.pulls:
		for _, address := range slices.Concat(changed, edited) {
			p.push(ctx, done, address)
		}
	case differs && peer.refreshes:
		// The client may pull before it answers, and a pull waits for the analyst.
		go func() { _ = p.server.client.DiagnosticRefresh(ctx) }()
	}
}

func sortedURIs(sets ...iter.Seq[uri.URI]) []uri.URI {
	var all []uri.URI
	for _, set := range sets {
		all = slices.AppendSeq(all, set)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// push and tell ignore a failed write, which ends the connection by itself.
func (p *publisher) push(ctx context.Context, done *report, address uri.URI) {
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: done.full(address).Items}
	if doc := done.view.documents[address]; doc != nil {
		params.Version.Set(doc.version)
	}
	_ = p.server.client.PublishDiagnostics(ctx, params)
}

func (p *publisher) tell(ctx context.Context, told, notices []notice) {
	for _, news := range notices {
		switch {
		case slices.Contains(told, news):
		case news.level == protocol.MessageTypeError:
			_ = p.server.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: news.level, Message: withoutLinks(news.text)})
		default:
			_ = p.server.client.LogMessage(ctx, &protocol.LogMessageParams{Type: news.level, Message: news.text})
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
	done, err := s.schedule.await(ctx, requestView(ctx))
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
	done, err := s.schedule.await(ctx, requestView(ctx))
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
