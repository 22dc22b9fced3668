package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/finding"
	"gradvet/internal/fix"
	"gradvet/internal/suppress"
)

const fixAllKind = protocol.CodeActionKindSourceFixAll + ".gradvet"

// applyEditCommand stands for a code action, in a client that knows only commands.
const applyEditCommand = "gradvet.applyEdit"

// CodeAction offers the fixes of the findings on the lines of a range, and all the document's safe fixes at once.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	address := params.TextDocument.URI
	done, err := s.reportFor(ctx, address, true)
	if err != nil {
		return nil, err
	}
	actions := []protocol.CommandOrCodeAction{}
	offer := func(action protocol.CodeAction, edits []finding.Edit) {
		if changes, ok := done.textEdits(edits); ok && isAsked(*action.Kind, params.Context.Only) {
			action.Edit = done.workspaceEdit(changes, s.peer.versionedEdits)
			if s.peer.takesActions {
				actions = append(actions, &action)
			} else {
				actions = append(actions, &protocol.Command{Title: action.Title, Command: applyEditCommand, Arguments: []protocol.LSPAny{encode(action.Edit)}})
			}
		}
	}
	for _, found := range done.findings[address] {
		if at := found.diagnostic.Range; at.End.Line < params.Range.Start.Line || params.Range.End.Line < at.Start.Line {
			continue
		}
		if err := found.SettleFixes(ctx); err != nil {
			return nil, err
		}
		for i, remedy := range found.Fixes {
			action := quickFix(remedy.Title, found)
			if !remedy.Safe {
				action.Title += " (unsafe)"
			} else if i == 0 {
				// Editors apply a preferred fix without showing it.
				action.IsPreferred = new(true)
			}
			offer(action, remedy.Edits)
		}
		offer(quickFix("Ignore "+found.Rule+" on this line", found), suppress.Silence(found.Finding.Finding))
	}
	offer(protocol.CodeAction{Title: "Apply gradvet's safe fixes", Kind: new(fixAllKind)}, done.safeEdits(ctx, address))
	return actions, nil
}

// ExecuteCommand asks the client to make the edit that a command carries.
func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var asked protocol.ApplyWorkspaceEditParams
	if params.Command != applyEditCommand || len(params.Arguments) != 1 || protocol.Unmarshal(params.Arguments[0], &asked.Edit) != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the only command is "+applyEditCommand+", with one edit")
	}
	_, err := s.client.ApplyEdit(ctx, &asked)
	return encode(nil), err
}

func quickFix(title string, found shown) protocol.CodeAction {
	return protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{found.diagnostic}}
}

// isAsked follows the hierarchy of kinds, in which "source" covers "source.fixAll.gradvet".
func isAsked(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(asked protocol.CodeActionKind) bool {
		return asked == "" || strings.HasPrefix(string(kind)+".", string(asked)+".")
	})
}

// safeEdits merges the fixes of `check --fix` that edit one document alone: they run on save, unseen.
func (r *report) safeEdits(ctx context.Context, address uri.URI) []finding.Edit {
	var choices []fix.Choice
	for _, scope := range slices.Sorted(maps.Keys(r.results)) {
		for _, found := range r.results[scope].Findings {
			if found.Trial != nil && (!found.Trial.ProposesSafe() || found.SettleFixes(ctx) != nil) {
				continue
			}
			best, _ := fix.Best(r.results[scope], found, false)
			if changes, ok := r.textEdits(best.Edits); ok && len(changes) == 1 && changes[address] != nil {
				choices = append(choices, fix.Choice{Finding: found, Fix: best})
			}
		}
	}
	_, edits := fix.Merge(choices)
	return edits
}

// textEdits converts edits, unless there are none or one cannot be addressed.
func (p places) textEdits(edits []finding.Edit) (map[uri.URI][]protocol.TextEdit, bool) {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range edits {
		at, exact := p.locate(edit.At)
		if !exact {
			return nil, false
		}
		if doc := p.view.documents[at.URI]; doc == nil {
			edit.Text = edit.At.File.WithStoredLineEnds(edit.Text)
		} else if strings.Contains(doc.text, "\r\n") {
			edit.Text = strings.ReplaceAll(edit.Text, "\n", "\r\n")
		}
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: edit.Text})
	}
	return changes, len(changes) > 0
}

// workspaceEdit names versions if it may, so that the client refuses an edit to a text that has moved on.
func (p places) workspaceEdit(changes map[uri.URI][]protocol.TextEdit, versioned bool) *protocol.WorkspaceEdit {
	if !versioned {
		return &protocol.WorkspaceEdit{Changes: changes}
	}
	var whole protocol.WorkspaceEdit
	for _, address := range sortedURIs(maps.Keys(changes)) {
		var part protocol.TextDocumentEdit
		part.TextDocument.URI = address
		if doc := p.view.documents[address]; doc != nil {
			part.TextDocument.Version = &doc.version
		}
		for _, edit := range changes[address] {
			part.Edits = append(part.Edits, &edit)
		}
		whole.DocumentChanges = append(whole.DocumentChanges, &part)
	}
	return &whole
}
