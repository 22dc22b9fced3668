package lsp_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gradvet/internal/check"
	"gradvet/internal/check/checktest"
	"gradvet/internal/lsp"
)

const (
	parseError       = -32700
	invalidRequest   = -32600
	methodNotFound   = -32601
	invalidParams    = -32602
	notInitialized   = -32002
	requestCancelled = -32800
	contentModified  = -32801
)

const staleAndSpent = "x = stale\nspend(x)\n"

func (c *client) expectError(id any, code int) {
	c.tb.Helper()
	if response := c.response(id); response.Error == nil || response.Error.Code != code {
		c.tb.Errorf("request %v gave result %s and error %v, want code %d", id, response.Result, response.Error, code)
	}
}

func (c *client) end() error {
	c.tb.Helper()
	select {
	case err := <-c.ended:
		return err
	case <-time.After(patience):
		c.tb.Fatal("the server is still running")
		return nil
	}
}

func TestLifecycle(t *testing.T) {
	c := launch(t, newToy, nil)
	c.expectError(c.request("textDocument/hover", c.hoverParams("a.py", 0, 0)), notInitialized)
	c.open("early.py", staleAndSpent)
	c.expectError(c.request("initialize", []int{1}), invalidParams)

	c.initialize(nil)
	c.expect()
	c.expectError(c.request("initialize", object{"capabilities": object{}}), invalidRequest)

	equal(t, "result of shutdown", string(c.response(c.request("shutdown", nil)).Result), "null")
	c.expectError(c.request("textDocument/hover", c.hoverParams("a.py", 0, 0)), invalidRequest)
	c.notify("exit", nil)
	equal(t, "end", c.end(), nil)
}

func TestLeavingWithoutShutdown(t *testing.T) {
	for name, leave := range map[string]func(*client){
		"exit":         func(c *client) { c.notify("exit", nil) },
		"closed input": func(c *client) { c.must(c.toServer.Close()) },
		"closed input with a request waiting": func(c *client) {
			c.open("a.py", "ENDLESS")
			c.request("textDocument/hover", c.hoverParams("a.py", 0, 0))
			c.must(c.toServer.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := launchToy(t, nil, nil)
			leave(c)
			equal(t, "end", c.end(), lsp.ErrNoShutdown)
		})
	}
}

func TestLostFramingEndsWithAnError(t *testing.T) {
	c := launchToy(t, nil, nil)
	_, err := io.WriteString(c.toServer, "hello\r\n\r\nagain\r\n\r\n")
	c.must(err)
	if err := c.end(); err == nil || errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("Serve returned %v", err)
	}
}

// TestMain lets the test binary stand in for an editor's process, which lives until its input closes.
func TestMain(m *testing.M) {
	if os.Getenv("GRADVET_TEST_BE_EDITOR") != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func TestExitsWhenItsClientDies(t *testing.T) {
	editor := exec.CommandContext(t.Context(), os.Args[0])
	editor.Env = append(os.Environ(), "GRADVET_TEST_BE_EDITOR=1")
	input, err := editor.StdinPipe()
	c := launch(t, newToy, files{"a.py": staleAndSpent}, func(o *lsp.Options) { o.Poll = time.Millisecond })
	c.must(errors.Join(err, editor.Start()))
	c.initialize(object{"processId": editor.Process.Pid})
	c.expect("a.py 1:6-1:7")
	c.must(errors.Join(input.Close(), editor.Wait()))
	equal(t, "end", c.end(), lsp.ErrNoShutdown)

	// A process that cannot be seen from the start belongs to another container.
	c = launch(t, newToy, nil, func(o *lsp.Options) { o.Poll = time.Millisecond })
	c.initialize(object{"processId": editor.Process.Pid})
	c.expect()
	c.write("a.py", staleAndSpent)
	c.eventually("a.py 1:6-1:7")
}

func TestBadMessagesNeverEndTheServer(t *testing.T) {
	c := launchToy(t, nil, nil)
	c.open("a.py", staleAndSpent)
	for body, code := range map[string]int{`{"jsonrpc": "2.0", "method"`: parseError, ``: parseError, `{"jsonrpc":"2.0"}`: invalidRequest} {
		c.sendRaw(body)
		c.expectError("null", code)
		c.settle()
	}
	for _, body := range []string{`[]`, `7`, `null`, "\xff", `{"jsonrpc":"2.0","id":999,"result":1}`} {
		c.sendRaw(body)
	}
	for _, params := range []any{nil, 7, []int{1}, object{}, object{"textDocument": 7}, object{"id": nil}} {
		for _, method := range []string{
			"$/unknown", "unknown", "$/cancelRequest", "initialized", "textDocument/didOpen", "textDocument/didChange",
			"textDocument/didClose", "notebookDocument/didOpen", "notebookDocument/didChange", "notebookDocument/didClose",
			"workspace/didChangeWatchedFiles", "workspace/didChangeWorkspaceFolders", "textDocument/hover",
		} {
			c.notify(method, params)
		}
		c.expectError(c.request("unknown", params), methodNotFound)
		c.expectError(c.request("textDocument/completion", params), methodNotFound)
		for _, method := range []string{"textDocument/hover", "textDocument/codeAction", "textDocument/diagnostic"} {
			c.expectError(c.request(method, params), invalidParams)
		}
	}
	c.edit("never-opened.py", at(0, 0), "x")
	c.edit("a.py", between(99, 99, 50, 0), "spend(x)")
	c.expect("a.py 1:6-1:7", "a.py 2:6-2:7")
}

func TestAPanicCostsOneAnalysis(t *testing.T) {
	c := launchToy(t, nil, nil)
	c.open("a.py", "PANIC\nfragile = stale\nspend(fragile)\n")
	var shown struct{ Message string }
	c.hear("window/showMessage", &shown)
	contains(t, shown.Message, "internal error: the toy broke", "please report it")
	equal(t, "line breaks in the message", strings.Count(shown.Message, "\n"), 0)

	c.edit("a.py", between(0, 0, 1, 0), "")
	c.expect("a.py 1:6-1:13")
	equal(t, "hover that panics", c.hover("a.py", 0, 0), nil)
	c.edit("a.py", at(0, 0), "\n")
	c.expect("a.py 2:6-2:13")
}

func TestWaitingRequests(t *testing.T) {
	c := launchToy(t, nil, nil)
	c.open("a.py", "ENDLESS\n"+staleAndSpent)

	cancelled := c.request("textDocument/hover", c.hoverParams("a.py", 2, 6))
	c.notify("$/cancelRequest", object{"id": cancelled})
	c.expectError(cancelled, requestCancelled)

	c.send(object{"id": "by name", "method": "textDocument/hover", "params": c.hoverParams("a.py", 2, 6)})
	c.notify("$/cancelRequest", object{"id": "by name"})
	c.expectError(`"by name"`, requestCancelled)

	// The edit has to cancel the endless analysis, or nothing would ever be answered.
	overtaken := c.request("textDocument/hover", c.hoverParams("a.py", 2, 6))
	c.edit("a.py", between(0, 0, 1, 0), "")
	c.expectError(overtaken, contentModified)
	c.expect("a.py 1:6-1:7")

	c.edit("a.py", at(0, 0), "ENDLESS\n")
	abandoned := c.request("textDocument/hover", c.hoverParams("a.py", 2, 6))
	c.request("shutdown", nil)
	c.expectError(abandoned, requestCancelled)
}

func TestDebounce(t *testing.T) {
	c := launch(t, newToy, nil, func(o *lsp.Options) { o.Debounce = time.Hour })
	c.initialize(nil)
	c.open("a.py", staleAndSpent)
	c.expect("a.py 1:6-1:7") // A request does not wait for the hour to pass.

	c = launch(t, newToy, nil, func(o *lsp.Options) { o.Debounce = 10 * time.Millisecond })
	c.initialize(nil)
	c.open("a.py", staleAndSpent)
	c.eventually("a.py 1:6-1:7")
}

func TestProgressOfTheFirstAnalysis(t *testing.T) {
	c := launchToy(t, files{"a.py": "ENDLESS"}, capable(`{"window": {"workDoneProgress": true}}`))
	var created struct{ Token string }
	c.hear("window/workDoneProgress/create", &created)
	expectStep := func(want string) {
		t.Helper()
		var step struct {
			Token string
			Value struct {
				Kind       string
				Percentage int
			}
		}
		c.hear("$/progress", &step)
		equal(t, "step", fmt.Sprint(step.Token, step.Value), created.Token+want)
	}
	expectStep("{begin 0}")
	expectStep("{report 50}")
	c.open("a.py", staleAndSpent)
	expectStep("{end 0}")

	c.edit("a.py", at(0, 0), "\n")
	c.expect("a.py 2:6-2:7")
	equal(t, "messages about later analyses", len(c.heard), 0)
}

func TestTheEditorsSettingDecidesOnSpeculativeFindings(t *testing.T) {
	newChecker := func() *check.Checker {
		checker, _ := checktest.New()
		return checker
	}
	for _, test := range []struct {
		configuration string
		options       object
		marks         []string
	}{
		{"", nil, nil},
		{"", object{"speculative": true}, []string{"a.py 0:0-0:7"}},
		{"speculative = true", nil, []string{"a.py 0:0-0:7"}},
		{"speculative = true", object{"speculative": false}, nil},
	} {
		c := launch(t, newChecker, files{"a.py": "hunch()", "gradvet.toml": test.configuration})
		c.initialize(object{"initializationOptions": test.options})
		c.expect(test.marks...)
	}
}
