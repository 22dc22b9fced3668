package lsp

import (
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/source"
)

// places converts between the spans of a view's files and the client's documents and positions.
type places struct {
	view     *view
	encoding encoding
	// open maps the path of each open text and notebook to its URI.
	open map[string]uri.URI
}

func newPlaces(v *view, units encoding) places {
	open := map[string]uri.URI{}
	for address, doc := range v.documents {
		open[doc.path] = address
	}
	for address, book := range v.notebooks {
		open[book.path] = address
	}
	return places{v, units, open}
}

func (p places) uriOf(path string) uri.URI {
	if address, ok := p.open[path]; ok {
		return address
	}
	return uri.File(path)
}

// locate finds a span. It is not exact if the span leaves its cell, or lies in a closed notebook, whose cells have no URIs.
func (p places) locate(span source.Span) (at protocol.Location, exact bool) {
	at.URI = p.uriOf(span.File.Abs)
	part := source.CellRange{End: len(span.File.Text)}
	if cell, inCell := span.File.CellAt(span.Start); inCell {
		book := p.view.notebooks[at.URI]
		if book == nil {
			return at, false
		}
		at.URI, part = book.cells[cell.Number-1].Document, cell
	}
	firstLine := span.File.Position(part.Start).Line
	position := func(offset int) protocol.Position {
		offset = min(offset, part.End)
		line := span.File.Position(offset).Line
		start, _ := span.File.Line(line)
		column := p.encoding.width(span.File.Written()[start:offset]) + p.markWidth(at.URI, line)
		return protocol.Position{Line: uint32(line - firstLine), Character: uint32(column)}
	}
	at.Range = protocol.Range{Start: position(span.Start), End: position(span.End)}
	return at, span.End <= part.End
}

// offset finds a position of an open document in its file's Text.
func (p places) offset(file *source.File, address uri.URI, at protocol.Position) (int, bool) {
	part, found := source.CellRange{End: len(file.Text)}, true
	if book := p.view.notebooks[p.view.documents[address].notebook]; book != nil {
		found = false
		for _, cell := range file.Cells() {
			if cell.Number == book.index(address)+1 {
				part, found = cell, true
			}
		}
	}
	at.Character -= min(at.Character, uint32(p.markWidth(address, int(at.Line)+1)))
	return part.Start + p.encoding.offset(file.Written()[part.Start:part.End], at), found
}

// markWidth measures the byte order mark on a line of a buffer, which the snapshot's text lacks.
func (p places) markWidth(address uri.URI, line int) int {
	const mark = "\ufeff"
	if doc := p.view.documents[address]; line == 1 && doc != nil && doc.notebook == "" && strings.HasPrefix(doc.text, mark) {
		return p.encoding.width(mark)
	}
	return 0
}
