package lsp_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/lsp"
)

func TestAClientWithoutCapabilities(t *testing.T) {
	c := launch(t, newToy, nil)
	equal(t, "provider", c.initialize(object{"capabilities": object{}})["codeActionProvider"], true)
	c.open("a.py", staleAndSpent)
	c.settle()
	shown := c.shown["a.py"].Diagnostics[0]
	equal(t, "message", shown.Message, "`x` is stale (when steps_per_epoch > 1)")
	equal(t, "related information", len(shown.RelatedInformation), 0)

	var commands []struct {
		Title, Command string
		Arguments      []json.RawMessage
	}
	c.ask("textDocument/codeAction", object{"textDocument": c.document("a.py"), "range": at(1, 6), "context": object{"diagnostics": []any{}}}, &commands)
	c.ask("workspace/executeCommand", object{"command": commands[0].Command, "arguments": commands[0].Arguments}, new(any))
	var asked action
	c.hear("workspace/applyEdit", &asked)
	c.apply(asked)
	c.expect()
	c.expectError(c.request("workspace/executeCommand", object{"command": "other"}), invalidParams)
}

func TestHoverFollowsTheClientsOrderOfFormats(t *testing.T) {
	c := launchToy(t, nil, capable(`{"textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}}}`))
	c.open("a_[1].py", staleAndSpent)
	shown := c.hover("a_[1].py", 1, 6).Contents
	equal(t, "kind", shown.Kind, "plaintext")
	equal(t, "text", shown.Value, "When: steps_per_epoch > 1\n\nHelp: Keep it fresh.\n\ntoy: `x` is stale\n\nRaises: RuntimeError: spent\n\n"+
		"1. a_[1].py:1: made here\n2. a_[1].py:2: spent here")
}

func TestTheRulesNameLeadsToItsPage(t *testing.T) {
	c := launch(t, newToy, nil, func(o *lsp.Options) { o.Pages = t.TempDir() })
	c.initialize(withOptions(capable(`{"textDocument": {"hover": {"contentFormat": ["markdown"]}, "publishDiagnostics": {"codeDescriptionSupport": true}}}`),
		object{"diagnosticsInHover": true}))
	c.open("a.py", staleAndSpent)
	equal(t, "hover below the diagnostic", c.hover("a.py", 1, 6).Contents.Value, "**When:** steps_per_epoch > 1\n\n**Help:** Keep it fresh.\n\n**Raises:** RuntimeError: spent")
	page, err := os.ReadFile(uri.URI(c.shown["a.py"].Diagnostics[0].CodeDescription.Href).FsPath())
	c.must(err)
	equal(t, "page", string(page), toyRule.Page)
}

func TestRunOnSave(t *testing.T) {
	c := launchToy(t, nil, withOptions(capable("{}"), object{"run": "onSave"}))
	c.open("a.py", staleAndSpent)
	c.expect("a.py 1:6-1:7")
	c.edit("a.py", between(0, 4, 0, 9), "fresh")
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri("b.py"), "type": 1}}})
	c.expect("a.py 1:6-1:7")
	c.expectError(c.request("textDocument/hover", c.hoverParams("a.py", 1, 6)), contentModified)
	c.notify("textDocument/didSave", object{"textDocument": c.document("a.py")})
	c.expect()
}

func TestOpenFilesOnly(t *testing.T) {
	c := launchToy(t, files{"a.py": staleAndSpent, "b.py": "spend(x)"}, withOptions(capable("{}"), object{"openFilesOnly": true}))
	c.expect()
	c.open("b.py", "spend(x)")
	c.expect("b.py 0:6-0:7")
	c.close("b.py")
	c.expect()
}

func TestEachFolderIsPublishedAsItFinishes(t *testing.T) {
	c := launch(t, newToy, files{"a/a.py": staleAndSpent, "b/b.py": "ENDLESS", "c/c.py": staleAndSpent})
	c.initialize(object{"workspaceFolders": c.folders("a", "b", "c")})
	c.eventually("a/a.py 1:6-1:7")
	// The folder that is being edited goes first.
	c.open("c/c.py", staleAndSpent)
	contains(t, c.hover("c/c.py", 1, 6).Contents.Value, "is stale")
	c.eventually("a/a.py 1:6-1:7", "c/c.py 1:6-1:7")
}

func TestTheBackgroundHoldsNothingUp(t *testing.T) {
	c := launchToy(t, nil, withOptions(capable("{}"), object{"extras": true}))
	c.open("a.py", staleAndSpent+"BACKLOG")
	c.eventually("a.py 1:6-1:7")
	contains(t, c.hover("a.py", 1, 6).Contents.Value, "is stale")
	c.heard = nil
	c.edit("a.py", between(2, 0, 2, 7), "spend(x)")
	c.expect("a.py 1:6-1:7", "a.py 2:6-2:7")
	equal(t, "state", c.readyStatus().State, "ready")
}

func TestASyntaxErrorChangesNothingUntilTheTypingPauses(t *testing.T) {
	project := example(t)
	for hold, want := range map[time.Duration]int{time.Hour: 2, 0: 0} {
		c := launch(t, check.New, project, func(o *lsp.Options) { o.Hold = hold })
		c.initialize(withOptions(capable("{}"), object{"extras": true}))
		c.open(memory, project[memory])
		c.settle()
		cause := find(t, project[memory], "hidden.mean(dim=0)")
		c.edit(memory, cause, strings.Repeat("oops ", 2))
		c.settle()
		c.until("the findings to go", func() bool { return hold > 0 || len(c.marks()) == 0 })
		equal(t, "marks", len(c.marks()), want)
		c.edit(memory, between(cause.Start.Line, cause.Start.Character, cause.Start.Line, 99), "0")
		c.expect()
	}
}
