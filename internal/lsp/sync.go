package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/source"
)

var errNoURI = jsonrpc2.NewError(jsonrpc2.InvalidParams, "the document has no URI")

func newDocument(item protocol.TextDocumentItem, path string, notebook uri.URI) *document {
	return &document{path, item.Text, item.Version, item.LanguageID == protocol.LanguageKindPython, notebook}
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	return s.schedule.edit(func(v *view) error {
		if item.URI == "" {
			return errNoURI
		}
		doc := newDocument(item, v.pathFor(item.URI, ".py"), "")
		if known := v.documents[item.URI]; known != nil {
			doc.path, doc.notebook = known.path, known.notebook
		} else if !item.URI.IsFile() && !doc.isPython || source.IsNotebook(doc.path) {
			return nil // A notebook's JSON is read from disk, so that it cannot displace its open cells.
		}
		// The file may be newer than the last look at its folder.
		v.snapshot = v.snapshot.Refreshed()
		v.store(item.URI, doc)
		return nil
	})
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	return s.typed(func(v *view) error {
		s.change(v, params.TextDocument, params.ContentChanges)
		return nil
	})
}

// typed makes a change of text, which the user may want checked only at the next save.
func (s *server) typed(change func(*view) error) error {
	if s.peer.Run == onSave {
		return s.schedule.draft(change)
	}
	return s.schedule.edit(change)
}

func (s *server) change(v *view, id protocol.VersionedTextDocumentIdentifier, changes []protocol.TextDocumentContentChangeEvent) {
	if doc := v.documents[id.URI]; doc != nil {
		changed := *doc
		changed.text, changed.version = s.peer.encoding.apply(doc.text, changes), id.Version
		v.store(id.URI, &changed)
	}
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	return s.schedule.edit(func(v *view) error {
		if doc := v.documents[params.TextDocument.URI]; doc != nil && doc.notebook == "" {
			delete(v.documents, params.TextDocument.URI)
			v.snapshot = v.snapshot.Without(doc.path).Refreshed()
		}
		return nil
	})
}

func (s *server) DidOpenNotebookDocument(_ context.Context, params *protocol.DidOpenNotebookDocumentParams) error {
	address := params.NotebookDocument.URI
	return s.schedule.edit(func(v *view) error {
		if address == "" {
			return errNoURI
		}
		v.closeNotebook(address)
		book := &notebook{v.pathFor(address, ".ipynb"), params.NotebookDocument.Cells}
		if !source.IsNotebook(book.path) {
			book.path += ".ipynb"
		}
		for _, item := range params.CellTextDocuments {
			v.openCell(item, book.path, address)
		}
		v.snapshot = v.snapshot.Refreshed()
		v.storeNotebook(address, book)
		return nil
	})
}

// openCell replaces a plain document of the same URI, which a client may have opened first.
func (v *view) openCell(item protocol.TextDocumentItem, path string, notebook uri.URI) {
	if plain := v.documents[item.URI]; plain != nil && plain.notebook == "" {
		v.snapshot = v.snapshot.Without(plain.path)
	}
	v.documents[item.URI] = newDocument(item, path, notebook)
}

func (s *server) DidChangeNotebookDocument(_ context.Context, params *protocol.DidChangeNotebookDocumentParams) error {
	address, changes := params.NotebookDocument.URI, params.Change.Cells
	if changes == nil {
		return nil
	}
	return s.typed(func(v *view) error {
		old := v.notebooks[address]
		if old == nil {
			return fmt.Errorf("%q is not open", address)
		}
		book := &notebook{old.path, slices.Clone(old.cells)}
		if structure := changes.Structure; structure != nil {
			start := min(int(structure.Array.Start), len(book.cells))
			end := min(start+int(structure.Array.DeleteCount), len(book.cells))
			book.cells = slices.Replace(book.cells, start, end, structure.Array.Cells...)
			for _, closed := range structure.DidClose {
				delete(v.documents, closed.URI)
			}
			for _, item := range structure.DidOpen {
				v.openCell(item, book.path, address)
			}
		}
		for _, cell := range changes.Data {
			if i := book.index(cell.Document); i >= 0 {
				book.cells[i] = cell
			}
		}
		v.storeNotebook(address, book)
		for _, content := range changes.TextContent {
			s.change(v, content.Document, content.Changes)
		}
		return nil
	})
}

func (n *notebook) index(cell uri.URI) int {
	return slices.IndexFunc(n.cells, func(other protocol.NotebookCell) bool { return other.Document == cell })
}

func (s *server) DidCloseNotebookDocument(_ context.Context, params *protocol.DidCloseNotebookDocumentParams) error {
	return s.schedule.edit(func(v *view) error {
		v.closeNotebook(params.NotebookDocument.URI)
		return nil
	})
}

func (v *view) closeNotebook(address uri.URI) {
	if book := v.notebooks[address]; book != nil {
		delete(v.notebooks, address)
		maps.DeleteFunc(v.documents, func(_ uri.URI, doc *document) bool { return doc.notebook == address })
		v.snapshot = v.snapshot.Without(book.path).Refreshed()
	}
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	removed := folderPaths(params.Event.Removed)
	return s.schedule.edit(func(v *view) error {
		v.folders = slices.DeleteFunc(v.folders, func(folder string) bool { return slices.Contains(removed, folder) })
		v.folders = append(v.folders, folderPaths(params.Event.Added)...)
		v.snapshot = v.snapshot.Refreshed()
		return nil
	})
}
