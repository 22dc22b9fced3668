package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strings"
)

// Cell is one cell of a notebook.
type Cell struct {
	Text string
	// IsPython is false for Markdown, raw text and other languages.
	IsPython bool
}

// CellRange places a Python cell in its File's Text. A newline that is not the cell's own follows End.
type CellRange struct {
	// Number starts at 1 and counts cells of every kind.
	Number     int
	Start, End int
}

type notebook struct {
	written string
	cells   []CellRange
}

// Cells lists a notebook's Python cells; other files have none.
func (f *File) Cells() []CellRange {
	if f.notebook == nil {
		return nil
	}
	return f.notebook.cells
}

// CellAt finds the cell that holds an offset of Text.
func (f *File) CellAt(offset int) (CellRange, bool) {
	cells := f.Cells()
	if len(cells) == 0 {
		return CellRange{}, false
	}
	return cells[sort.Search(len(cells), func(i int) bool { return cells[i].Start > offset })-1], true
}

func joinCells(path string, cells []Cell) (*File, error) {
	var written, python strings.Builder
	var ranges []CellRange
	for i, cell := range cells {
		if !cell.IsPython {
			continue
		}
		text := normalizeLineEnds(cell.Text)
		if err := checkSize(int64(written.Len()+len(text)), MaxSourceSize); err != nil {
			return nil, fmt.Errorf("its code is %w", err)
		}
		ranges = append(ranges, CellRange{i + 1, written.Len(), written.Len() + len(text)})
		written.WriteString(text + "\n")
		python.WriteString(withoutMagics(withoutMargin(text)) + "\n")
	}
	return &File{Path: path, Text: python.String(), notebook: &notebook{written.String(), ranges}}, nil
}

// storedNotebook is the part of nbformat 4 that holds code.
type storedNotebook struct {
	Cells []struct {
		Type     string     `json:"cell_type"`
		Source   cellSource `json:"source"`
		Metadata struct {
			VSCode struct {
				Language string `json:"languageId"`
			} `json:"vscode"`
		} `json:"metadata"`
	} `json:"cells"`
	Metadata struct {
		Kernel struct {
			Language string `json:"language"`
		} `json:"kernelspec"`
		Language struct {
			Name string `json:"name"`
		} `json:"language_info"`
	} `json:"metadata"`
}

// cellSource is stored as one string or as a list of lines.
type cellSource []string

func (s *cellSource) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = cellSource{""}
		return json.Unmarshal(data, &(*s)[0])
	}
	return json.Unmarshal(data, (*[]string)(s))
}

func parseNotebook(text []byte) ([]Cell, error) {
	if len(text) == 0 {
		return nil, nil // Editors create a notebook as an empty file.
	}
	var stored storedNotebook
	if err := json.Unmarshal(text, &stored); err != nil {
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not valid JSON: %w", err)
		}
		return nil, errNotNotebook
	}
	if stored.Cells == nil {
		return nil, errNotNotebook
	}
	kernel := cmp.Or(stored.Metadata.Language.Name, stored.Metadata.Kernel.Language, "python")
	cells := make([]Cell, len(stored.Cells))
	for i, cell := range stored.Cells {
		language := strings.ToLower(cmp.Or(cell.Metadata.VSCode.Language, kernel))
		cells[i] = Cell{strings.Join(cell.Source, ""), cell.Type == "code" && strings.Contains(language, "python")}
	}
	return cells, nil
}

var errNotNotebook = errors.New("not a notebook of format 4")
