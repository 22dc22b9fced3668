package lsp_test

import (
	"testing"
)

const (
	markupCell = 1
	codeCell   = 2
)

const savedNotebook = `{"cells": [
	{"cell_type": "markdown", "source": "Title"},
	{"cell_type": "code", "source": ["x = stale\n", "spend(x)"]}
]}`

func cell(kind int, name string) object { return object{"kind": kind, "document": name} }

func (c *client) openNotebook(name string) {
	c.notify("notebookDocument/didOpen", object{
		"notebookDocument": object{
			"uri": c.uri(name), "notebookType": "jupyter-notebook", "version": 1,
			"cells": []object{cell(markupCell, "cell:prose"), cell(codeCell, "cell:first"), cell(codeCell, "cell:second")},
		},
		"cellTextDocuments": []object{
			c.item("cell:prose", "markdown", "spend(x)"),
			c.item("cell:first", "python", "%pip install é\r\nx = stale"),
			c.item("cell:second", "python", "\n%time spend(x)"),
		},
	})
}

func (c *client) changeNotebook(name string, cells object) {
	c.notify("notebookDocument/didChange", object{"notebookDocument": c.nextVersion(name), "change": object{"cells": cells}})
}

func TestNotebookSync(t *testing.T) {
	const book = "book.ipynb"
	c := launchToy(t, files{book: savedNotebook}, nil)
	c.expect("book.ipynb 0:0-0:0")
	equal(t, "message in a closed notebook", c.shown[book].Diagnostics[0].Message, "cell 2, line 2: `x` is stale (when steps_per_epoch > 1)")
	equal(t, "actions in a closed notebook", len(c.actions(book, at(0, 0))), 0)

	c.openNotebook(book)
	c.expect("cell:second 1:12-1:13")
	cause := c.shown["cell:second"].Diagnostics[0].RelatedInformation[0].Location
	equal(t, "cause", cause.URI+" "+cause.Range.String(), "cell:first 1:4-1:9")
	contains(t, c.hover("cell:second", 1, 12).Contents.Value, "cell 2, line 2: made here")
	equal(t, "tensor", c.hover("cell:first", 1, 0).Range, between(1, 0, 1, 1))
	equal(t, "hover in prose", c.hover("cell:prose", 0, 0), nil)

	c.changeNotebook(book, object{"textContent": []object{
		{"document": c.nextVersion("cell:second"), "changes": []object{{"range": between(0, 0, 1, 6), "text": ""}}},
	}})
	c.expect("cell:second 0:6-0:7")
	equal(t, "version", *c.shown["cell:second"].Version, 2)

	c.changeNotebook(book, object{"structure": object{
		"array":    object{"start": 2, "deleteCount": 1, "cells": []object{cell(codeCell, "cell:shell"), cell(codeCell, "cell:new")}},
		"didOpen":  []object{c.item("cell:shell", "shellscript", "spend(x)"), c.item("cell:new", "python", " spend(x)")},
		"didClose": []object{c.document("cell:second")},
	}})
	c.expect("cell:new 0:7-0:8")

	moved := []object{cell(codeCell, "cell:new"), cell(codeCell, "cell:first")}
	c.changeNotebook(book, object{"structure": object{"array": object{"start": 0, "deleteCount": 99, "cells": moved}}})
	c.expect("cell:new 0:7-0:8")

	c.changeNotebook(book, object{"data": []object{cell(markupCell, "cell:first")}})
	c.expect()

	c.notify("notebookDocument/didClose", object{"notebookDocument": c.document(book), "cellTextDocuments": []any{}})
	c.expect("book.ipynb 0:0-0:0")
}

func TestFixesInAnUntitledNotebook(t *testing.T) {
	for _, title := range []string{"Make it fresh", "Ignore toy on this line"} {
		c := launchToy(t, nil, object{"workspaceFolders": nil})
		c.openNotebook("untitled:Untitled-1.ipynb?jupyter-notebook")
		c.expect("cell:second 1:12-1:13")
		c.apply(choose(t, c.actions("cell:second", at(1, 12)), title))
		c.expect()
	}
}
