package lsp_test

import (
	"fmt"
	"testing"
)

const puller = `{"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}}`

type pulled struct {
	URI, Kind, ResultID string
	Version             *int
	Items               []diagnostic
	RelatedDocuments    map[string]pulled
}

func (c *client) pull(name, previous string) (report pulled) {
	c.tb.Helper()
	c.ask("textDocument/diagnostic", object{"textDocument": c.document(name), "previousResultId": previous}, &report)
	return report
}

func (c *client) pullWorkspace(known ...pulled) []pulled {
	c.tb.Helper()
	previous := []object{}
	for _, report := range known {
		previous = append(previous, object{"uri": report.URI, "value": report.ResultID})
	}
	var result struct{ Items []pulled }
	c.ask("workspace/diagnostic", object{"previousResultIds": previous}, &result)
	return result.Items
}

func (p pulled) summary() string { return fmt.Sprintln(p.Kind, p.Items != nil, len(p.Items)) }

func TestPull(t *testing.T) {
	c := launch(t, newToy, files{"model.py": "x = stale\n", "closed.py": "spend(x)\n"})
	contains(t, fmt.Sprint(c.initialize(capable(puller))["diagnosticProvider"]), "interFileDependencies:true", "workspaceDiagnostics:true")
	c.hear("workspace/diagnostic/refresh", nil)
	workspace := c.pullWorkspace()
	equal(t, "workspace", fmt.Sprint(len(workspace), c.name(workspace[0].URI), workspace[0].summary()), "1closed.pyfull true 1\n")
	equal(t, "workspace again", c.pullWorkspace(workspace...)[0].summary(), "unchanged false 0\n")

	c.open("model.py", staleAndSpent)
	first := c.pull("model.py", "")
	equal(t, "document", first.summary(), "full true 1\n")
	equal(t, "document again", c.pull("model.py", first.ResultID).summary(), "unchanged false 0\n")
	c.hear("workspace/diagnostic/refresh", nil)

	c.edit("model.py", between(0, 4, 0, 9), "fresh")
	c.hear("workspace/diagnostic/refresh", nil)
	equal(t, "mended document", c.pull("model.py", first.ResultID).summary(), "full true 0\n")
	equal(t, "mended workspace", c.pullWorkspace(workspace...)[0].summary(), "full true 0\n")
	equal(t, "pushed documents", len(c.shown), 0)
}

func TestPullTellsOfOtherOpenDocuments(t *testing.T) {
	c := launchToy(t, nil, capable(`{"textDocument": {"diagnostic": {"relatedDocumentSupport": true}}}`))
	c.open("train.py", "spend(x)")
	c.open("model.py", "x = stale")
	equal(t, "related", c.pull("model.py", "").RelatedDocuments[c.uri("train.py")].summary(), "full true 1\n")
}

func TestAClientThatCanPullMayAskForPush(t *testing.T) {
	params := capable(puller)
	params["initializationOptions"] = object{"pushDiagnostics": true}
	c := launch(t, newToy, files{"a.py": staleAndSpent})
	equal(t, "provider", c.initialize(params)["diagnosticProvider"], nil)
	c.expect("a.py 1:6-1:7")
}
