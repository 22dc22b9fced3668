package lsp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/lsp"
)

// patience only turns a hang into a failure; no test waits this long when it passes.
const patience = 2 * time.Minute

type (
	object = map[string]any
	files  = map[string]string

	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	diagnostic struct {
		Range                 span
		Severity              int
		Code, Source, Message string
		CodeDescription       struct{ Href string }
		RelatedInformation    []struct {
			Location struct {
				URI   string
				Range span
			}
			Message string
		}
	}
	published struct {
		URI         string
		Version     *int
		Diagnostics []diagnostic
	}
	message struct {
		ID, Params, Result json.RawMessage
		Method             string
		Error              *struct{ Code int }
	}
)

func at(line, character int) span { return between(line, character, line, character) }

func between(line, character, endLine, endCharacter int) span {
	return span{position{line, character}, position{endLine, endCharacter}}
}

func (s span) String() string {
	return fmt.Sprintf("%d:%d-%d:%d", s.Start.Line, s.Start.Character, s.End.Line, s.End.Character)
}

// client plays an editor. It shares no protocol code with the server, so that the two cannot agree on a mistake.
type client struct {
	tb       testing.TB
	root     string
	toServer io.WriteCloser
	incoming chan message
	// ended yields what Serve returned.
	ended  chan error
	lastID int
	// heard holds all that the server sent, but for published diagnostics, of which shown has the latest.
	heard    []message
	shown    map[string]published
	versions map[string]int
}

func newClient(tb testing.TB, root string, toServer io.WriteCloser, fromServer io.Reader) *client {
	c := &client{
		tb: tb, root: root, toServer: toServer, incoming: make(chan message, 1<<16),
		shown: map[string]published{}, versions: map[string]int{},
	}
	go func() {
		defer close(c.incoming)
		for frames := textproto.NewReader(bufio.NewReader(fromServer)); ; {
			header, _ := frames.ReadMIMEHeader()
			length, _ := strconv.Atoi(header.Get("Content-Length"))
			body := make([]byte, length)
			var next message
			if _, err := io.ReadFull(frames.R, body); err != nil || json.Unmarshal(body, &next) != nil {
				return
			}
			c.incoming <- next
		}
	}()
	return c
}

// launch serves a folder with these files. The server neither debounces nor polls, unless adjust says so.
func launch(tb testing.TB, newChecker func() *check.Checker, project files, adjust ...func(*lsp.Options)) *client {
	tb.Helper()
	options := lsp.Options{Version: "1.2.3", NewChecker: newChecker, Poll: time.Hour, Log: io.Discard}
	for _, change := range adjust {
		change(&options)
	}
	serverIn, toServer := io.Pipe()
	fromServer, serverOut := io.Pipe()
	c := newClient(tb, tb.TempDir(), toServer, fromServer)
	for name, text := range project {
		c.write(name, text)
	}
	c.ended = make(chan error, 1)
	go func() { c.ended <- lsp.Serve(tb.Context(), serverIn, serverOut, options) }()
	tb.Cleanup(func() { _, _ = toServer.Close(), serverOut.Close() })
	return c
}

// initialize opens the root as the workspace, unless params name other folders.
func (c *client) initialize(params object) (capabilities object) {
	c.tb.Helper()
	full := object{"processId": nil, "capabilities": capable("{}")["capabilities"], "workspaceFolders": c.folders(".")}
	maps.Copy(full, params)
	var result struct{ Capabilities object }
	c.ask("initialize", full, &result)
	c.notify("initialized", object{})
	return result.Capabilities
}

// capable gives the parameters of initialize for capabilities written in JSON, beside those that most editors have.
func capable(capabilities string) object {
	var all object
	if err := json.Unmarshal([]byte(capabilities), &all); err != nil {
		panic(err)
	}
	text := object{
		"publishDiagnostics": object{"relatedInformation": true},
		"codeAction":         object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{}}}},
	}
	given, _ := all["textDocument"].(object)
	maps.Copy(text, given)
	all["textDocument"] = text
	return object{"capabilities": all}
}

func (c *client) folders(names ...string) []object {
	folders := []object{}
	for _, name := range names {
		folders = append(folders, object{"uri": c.uri(name), "name": name})
	}
	return folders
}

func (c *client) path(name string) string { return filepath.Join(c.root, name) }

// uri takes a path below the root, or a URI.
func (c *client) uri(name string) string {
	if strings.Contains(name, ":") {
		return name
	}
	return string(uri.File(c.path(name)))
}

func (c *client) name(address string) string { return strings.TrimPrefix(address, c.uri(".")+"/") }

func (c *client) must(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}

func (c *client) write(name, text string) {
	c.tb.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o644))
}

func (c *client) sendRaw(body string) {
	c.tb.Helper()
	_, err := fmt.Fprintf(c.toServer, "Content-Length: %d\r\n\r\n%s", len(body), body)
	c.must(err)
}

func (c *client) send(fields object) {
	c.tb.Helper()
	fields["jsonrpc"] = "2.0"
	if fields["params"] == nil {
		delete(fields, "params")
	}
	body, err := json.Marshal(fields)
	c.must(err)
	c.sendRaw(string(body))
}

func (c *client) notify(method string, params any) {
	c.tb.Helper()
	c.send(object{"method": method, "params": params})
}

func (c *client) request(method string, params any) int {
	c.tb.Helper()
	c.lastID++
	c.send(object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

// response waits for the answer to a request, and takes it out of heard.
func (c *client) response(id any) message {
	c.tb.Helper()
	return c.take(fmt.Sprint("the response to request ", id), func(m message) bool { return m.Method == "" && string(m.ID) == fmt.Sprint(id) })
}

// hear waits for a message of the server's own, and decodes its parameters.
func (c *client) hear(method string, params any) {
	c.tb.Helper()
	heard := c.take(method, func(m message) bool { return m.Method == method })
	if params != nil {
		c.must(json.Unmarshal(heard.Params, params))
	}
}

func (c *client) take(what string, matches func(message) bool) message {
	c.tb.Helper()
	c.until(what, func() bool { return slices.ContainsFunc(c.heard, matches) })
	i := slices.IndexFunc(c.heard, matches)
	taken := c.heard[i]
	c.heard = slices.Delete(c.heard, i, i+1)
	return taken
}

func (c *client) ask(method string, params, result any) {
	c.tb.Helper()
	response := c.response(c.request(method, params))
	if response.Error != nil {
		c.tb.Fatalf("%s failed with code %d", method, response.Error.Code)
	}
	c.must(json.Unmarshal(response.Result, result))
}

// until handles the server's messages until a condition holds.
func (c *client) until(what string, holds func() bool) {
	c.tb.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-deadline:
			c.tb.Fatalf("still waiting for %s; shown: %v", what, c.marks())
		case next, open := <-c.incoming:
			if !open {
				c.tb.Fatalf("the server hung up before %s", what)
			}
			c.handle(next)
		}
	}
}

func (c *client) handle(next message) {
	if next.Method == "textDocument/publishDiagnostics" {
		var params published
		c.must(json.Unmarshal(next.Params, &params))
		if params.Diagnostics == nil {
			c.tb.Errorf("diagnostics must be an array: %s", next.Params)
		}
		c.shown[c.name(params.URI)] = params
		return
	}
	if next.Method != "" && next.ID != nil {
		c.send(object{"id": next.ID, "result": nil})
	}
	c.heard = append(c.heard, next)
}

func (c *client) document(name string) object { return object{"uri": c.uri(name)} }

func (c *client) item(name, language, text string) object {
	c.versions[name]++
	return object{"uri": c.uri(name), "languageId": language, "version": c.versions[name], "text": text}
}

func (c *client) nextVersion(name string) object {
	c.versions[name]++
	return object{"uri": c.uri(name), "version": c.versions[name]}
}

func (c *client) open(name, text string) {
	c.tb.Helper()
	c.notify("textDocument/didOpen", object{"textDocument": c.item(name, "python", text)})
}

func (c *client) edit(name string, where span, text string) {
	c.tb.Helper()
	c.notify("textDocument/didChange", object{"textDocument": c.nextVersion(name), "contentChanges": []object{{"range": where, "text": text}}})
}

func (c *client) close(name string) {
	c.tb.Helper()
	c.notify("textDocument/didClose", object{"textDocument": c.document(name)})
}

// settle waits until all that was sent is analysed and published, which any request does.
func (c *client) settle() {
	c.tb.Helper()
	c.actions("absent.py", span{})
}

// marks lists the shown diagnostics, each as "name line:column-line:column".
func (c *client) marks() []string {
	var marks []string
	for name, params := range c.shown {
		for _, shown := range params.Diagnostics {
			marks = append(marks, fmt.Sprint(name, " ", shown.Range))
		}
	}
	slices.Sort(marks)
	return marks
}

func (c *client) expect(marks ...string) {
	c.tb.Helper()
	c.settle()
	if got := c.marks(); !slices.Equal(got, marks) {
		c.tb.Fatalf("diagnostics are %q, want %q", got, marks)
	}
}

// eventually is expect for what the server has to find out, or to start on, by itself.
func (c *client) eventually(marks ...string) {
	c.tb.Helper()
	c.until(fmt.Sprint(marks), func() bool { return slices.Equal(c.marks(), marks) })
}

type (
	textEdit struct {
		Range   span
		NewText string
	}
	action struct {
		Title, Kind string
		IsPreferred bool
		Diagnostics []diagnostic
		Edit        struct {
			Changes         map[string][]textEdit
			DocumentChanges []struct {
				TextDocument struct {
					URI     string
					Version *int
				}
				Edits []textEdit
			}
		}
	}
)

func (c *client) actions(name string, where span, only ...string) (offered []action) {
	c.tb.Helper()
	context := object{"diagnostics": []any{}}
	if only != nil {
		context["only"] = only
	}
	c.ask("textDocument/codeAction", object{"textDocument": c.document(name), "range": where, "context": context}, &offered)
	return offered
}

// apply makes the edits of an action to open documents, last first.
func (c *client) apply(chosen action) {
	c.tb.Helper()
	for address, edits := range chosen.Edit.Changes {
		slices.SortStableFunc(edits, func(a, b textEdit) int {
			return slices.Compare([]int{a.Range.Start.Line, a.Range.Start.Character}, []int{b.Range.Start.Line, b.Range.Start.Character})
		})
		for _, edit := range slices.Backward(edits) {
			c.edit(c.name(address), edit.Range, edit.NewText)
		}
	}
}

type hover struct {
	Contents struct{ Kind, Value string }
	Range    span
}

func (c *client) hoverParams(name string, line, character int) object {
	return object{"textDocument": c.document(name), "position": position{line, character}}
}

func (c *client) hover(name string, line, character int) (shown *hover) {
	c.tb.Helper()
	c.ask("textDocument/hover", c.hoverParams(name, line, character), &shown)
	return shown
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
