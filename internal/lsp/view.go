package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/source"
)

// view is all that the client has told the server. Once the schedule holds it, it never changes.
type view struct {
	revision  int
	snapshot  *source.Snapshot
	folders   []string
	documents map[uri.URI]*document
	notebooks map[uri.URI]*notebook
	// focus is the document that was opened or edited last.
	focus uri.URI
}

// document is one state of an open text, or of a notebook's cell.
type document struct {
	// path is the file in the snapshot; a cell has its notebook's.
	path     string
	text     string
	version  int32
	isPython bool
	// notebook is empty unless this is a cell.
	notebook uri.URI
}

type notebook struct {
	path  string
	cells []protocol.NotebookCell
}

func newView(folders []string) *view {
	return &view{1, source.NewSnapshot(), folders, map[uri.URI]*document{}, map[uri.URI]*notebook{}, ""}
}

func (v *view) successor() *view {
	return &view{v.revision + 1, v.snapshot, slices.Clone(v.folders), maps.Clone(v.documents), maps.Clone(v.notebooks), v.focus}
}

// filePath gives the path of a URI, if it names a file on disk.
func filePath(address uri.URI) (string, bool) {
	if !address.IsFile() {
		return "", false
	}
	path := filepath.Clean(address.FsPath())
	return path, filepath.IsAbs(path)
}

func folderPaths(folders []protocol.WorkspaceFolder) []string {
	var paths []string
	for _, folder := range folders {
		if path, ok := filePath(folder.URI); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// pathFor gives a buffer without a file a name in the first folder, so that it can import the project's modules.
func (v *view) pathFor(address uri.URI, suffix string) string {
	if path, ok := filePath(address); ok && !v.snapshot.IsFolder(path) {
		return path
	}
	folder := filepath.Join(os.TempDir(), "<untitled>")
	if len(v.folders) > 0 {
		folder = v.folders[0]
	}
	return filepath.Join(folder, fmt.Sprintf("<untitled %d>%s", v.revision, suffix))
}

// store puts an open document's text, or its whole notebook's, in the snapshot.
func (v *view) store(address uri.URI, doc *document) {
	v.documents[address], v.focus = doc, address
	if doc.notebook != "" {
		v.storeNotebook(doc.notebook, v.notebooks[doc.notebook])
		return
	}
	v.snapshot = v.snapshot.WithText(doc.path, doc.text)
}

func (v *view) storeNotebook(address uri.URI, book *notebook) {
	v.notebooks[address] = book
	cells := make([]source.Cell, len(book.cells))
	for i, cell := range book.cells {
		if doc := v.documents[cell.Document]; doc != nil {
			cells[i] = source.Cell{Text: doc.text, IsPython: doc.isPython && cell.Kind == protocol.NotebookCellKindCode}
		}
	}
	v.snapshot = v.snapshot.WithNotebook(book.path, cells)
}

// scopes gives the paths of each call of check, by folder: an outermost workspace folder, or that of some files
// outside them. One call for all would let one folder's bad configuration hide the findings of the others.
func (v *view) scopes() map[string][]string {
	scopes := map[string][]string{}
	for _, folder := range v.folders {
		if v.snapshot.IsFolder(folder) && v.outermostFolder(folder) == folder {
			scopes[folder] = []string{folder}
		}
	}
	for _, doc := range v.documents {
		if !doc.isPython && !source.IsCode(doc.path) || isInstalled(doc.path) {
			continue
		}
		scope := v.outermostFolder(doc.path)
		switch {
		case scope == "":
			scope = filepath.Dir(doc.path)
		case source.IsCode(doc.path):
			continue // The folder stands for it. Only a script without a suffix has to be named.
		}
		if !slices.Contains(scopes[scope], doc.path) {
			scopes[scope] = append(scopes[scope], doc.path)
		}
	}
	return scopes
}

// scopeOf gives the folder under which an open document would be checked, or "".
func (v *view) scopeOf(address uri.URI) string {
	doc := v.documents[address]
	if doc == nil {
		return ""
	}
	return cmp.Or(v.outermostFolder(doc.path), filepath.Dir(doc.path))
}

// outermostFolder finds the workspace folder that holds a path, or returns "".
func (v *view) outermostFolder(path string) (outermost string) {
	for _, folder := range v.folders {
		if _, inside := source.Within(folder, path); inside && (outermost == "" || len(folder) < len(outermost)) {
			outermost = folder
		}
	}
	return outermost
}

// isInstalled reports whether a file is a library's, as opened by "go to definition".
func isInstalled(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/site-packages/") || strings.Contains(path, "/dist-packages/")
}
