package lsp_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gradvet/internal/lsp"
)

func TestDiagnosticCarriesTheFinding(t *testing.T) {
	c := launchToy(t, files{"my model/é.py": "\nx = stale\n", "train.py": "saved text"}, nil)
	c.open("train.py", "spend(x)\n")
	c.expect("train.py 0:6-0:7")
	equal(t, "version", *c.shown["train.py"].Version, 1)
	equal(t, "diagnostic", fmt.Sprint(c.shown["train.py"].Diagnostics[0]), fmt.Sprintf(
		"{0:6-0:7 1 toy gradvet `x` is stale (when steps_per_epoch > 1) {} [{{%s/my%%20model/%%C3%%A9.py 1:4-1:9} made here} {{%[1]s/train.py 0:6-0:7} spent here}]}", c.uri(".")))

	c.edit("train.py", at(1, 0), "# no change in the findings")
	c.settle()
	equal(t, "version after an edit", *c.shown["train.py"].Version, 2)
}

func TestPositionEncodings(t *testing.T) {
	const before = "'é€😀';"
	for offered, want := range map[string]struct {
		encoding string
		width    int
	}{
		`[]`:                  {"utf-16", 7},
		`["utf-32"]`:          {"utf-16", 7},
		`["utf-16", "utf-8"]`: {"utf-8", 12},
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			t.Run(fmt.Sprintf("%s %q", offered, newline), func(t *testing.T) {
				c := launch(t, newToy, nil)
				capabilities := c.initialize(capable(`{"general": {"positionEncodings": ` + offered + `}}`))
				equal(t, "encoding", capabilities["positionEncoding"], any(want.encoding))
				c.open("a.py", before+" x = stale"+newline+before+"spend(y)"+newline)
				c.expect()
				name := between(1, want.width+6, 1, want.width+7)
				c.edit("a.py", name, "x")
				c.expect(fmt.Sprint("a.py ", name))
				equal(t, "tensor", c.hover("a.py", 0, want.width+1).Range, between(0, want.width+1, 0, want.width+2))

				c.edit("a.py", at(0, 999), newline) // A column past the end means the end of that line.
				c.expect(fmt.Sprint("a.py ", between(2, want.width+6, 2, want.width+7)))
			})
		}
	}
}

func TestByteOrderMarkInABuffer(t *testing.T) {
	c := launchToy(t, nil, nil)
	c.open("a.py", "\ufeffx = stale ;spend(x)")
	c.expect("a.py 0:18-0:19")
	equal(t, "tensor", c.hover("a.py", 0, 1).Range, between(0, 1, 0, 2))
}

func TestChangesApplyInOrder(t *testing.T) {
	c := launchToy(t, nil, nil)
	c.open("a.py", "old text")
	c.notify("textDocument/didChange", object{"textDocument": c.nextVersion("a.py"), "contentChanges": []object{
		{"text": "x = stale\n"}, {"range": at(1, 0), "text": "spend()"}, {"range": at(1, 6), "text": "x"},
	}})
	c.expect("a.py 1:6-1:7")

	name := strings.Repeat("abcdefghij", 200)
	c.open("b.py", name+" = stale\nspend()")
	for i, letter := range name {
		c.edit("b.py", at(1, 6+i), string(letter))
	}
	c.expect("a.py 1:6-1:7", "b.py 1:6-1:2006")
}

func TestAnEditUpdatesClosedFiles(t *testing.T) {
	c := launchToy(t, files{"model.py": "x = stale\n", "train.py": "spend(x)\n"}, nil)
	c.eventually("train.py 0:6-0:7")
	equal(t, "version of a closed file", c.shown["train.py"].Version, nil)
	c.open("model.py", "x = fresh\n")
	c.expect()
	c.close("model.py")
	c.expect("train.py 0:6-0:7")
}

func TestChangesOnDisk(t *testing.T) {
	change := func(t *testing.T, c *client, expect func(changed string, marks ...string)) {
		t.Helper()
		c.expect()
		c.write("pkg/train.py", "spend(x)\n")
		expect("pkg/train.py", "pkg/train.py 0:6-0:7")
		c.must(os.Rename(c.path("pkg"), c.path("moved")))
		expect("moved", "moved/train.py 0:6-0:7")
		c.write("moved/train.py", "\nspend(x)\n")
		expect("moved/train.py", "moved/train.py 1:6-1:7")
		c.write("gradvet.toml", `ignore = ["toy"]`)
		expect("gradvet.toml")
		c.must(os.Remove(c.path("gradvet.toml")))
		expect("gradvet.toml", "moved/train.py 1:6-1:7")
		c.write(".gitignore", "moved/")
		expect(".gitignore")
		c.write(".gitignore", "")
		expect(".gitignore", "moved/train.py 1:6-1:7")
		c.must(os.Remove(c.path("model.py")))
		expect("model.py")
	}
	project := files{"model.py": "x = stale\n"}
	t.Run("reported", func(t *testing.T) {
		c := launchToy(t, project, capable(`{"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}`))
		var asked struct{ Registrations []object }
		c.hear("client/registerCapability", &asked)
		contains(t, fmt.Sprint(asked), "workspace/didChangeWatchedFiles", "globPattern:**/*")
		change(t, c, func(changed string, marks ...string) {
			t.Helper()
			c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri(changed), "type": 1}}})
			c.expect(marks...)
		})
	})
	t.Run("polled", func(t *testing.T) {
		c := launch(t, newToy, project, func(o *lsp.Options) { o.Poll = time.Millisecond })
		c.initialize(nil)
		change(t, c, func(_ string, marks ...string) {
			t.Helper()
			c.eventually(marks...)
		})
	})
}

func TestBadConfigurationSparesOtherFolders(t *testing.T) {
	c := launch(t, newToy, files{"a/a.py": staleAndSpent, "a/gradvet.toml": "\nselct = []\n", "b/b.py": staleAndSpent})
	c.initialize(object{"workspaceFolders": c.folders("a", "b")})
	c.expect("a/gradvet.toml 1:0-2:0", "b/b.py 1:6-1:7")
	var shown struct{ Message string }
	c.hear("window/showMessage", &shown)
	contains(t, shown.Message, "gradvet.toml:2", "select")

	c.open("b/b.py", "")
	c.expect("a/gradvet.toml 1:0-2:0")
	equal(t, "repeated messages", len(c.heard), 0)

	c.write("a/gradvet.toml", "severity.toy = 'warning'")
	c.notify("textDocument/didSave", object{"textDocument": c.document("a/gradvet.toml")})
	c.expect("a/a.py 1:6-1:7")
	equal(t, "severity", c.shown["a/a.py"].Diagnostics[0].Severity, 2)
}

func TestHalfTypedPyprojectKeepsTheFindings(t *testing.T) {
	c := launchToy(t, files{"a.py": staleAndSpent, "pyproject.toml": "[project]\ndependencies = ['gradvet',\n"}, nil)
	c.expect("a.py 1:6-1:7")
}

func TestWorkspaceFolders(t *testing.T) {
	c := launch(t, newToy, files{"a/in/a.py": staleAndSpent, "b/b.py": "spend(x)\ny = stale\nspend(y)", "c/c.py": staleAndSpent})
	c.initialize(object{"workspaceFolders": c.folders("a/in", "a", "b", "missing")})
	c.expect("a/in/a.py 1:6-1:7", "b/b.py 2:6-2:7")
	c.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": c.folders("c"), "removed": c.folders("a", "b")}})
	c.expect("a/in/a.py 1:6-1:7", "c/c.py 1:6-1:7")
	equal(t, "messages", len(c.heard), 0)
}

func TestFoldersOfOneProjectShowAFindingOnce(t *testing.T) {
	c := launch(t, newToy, files{"setup.py": "", "a/a.py": "x = stale", "b/b.py": "spend(x)"})
	c.initialize(object{"workspaceFolders": c.folders("a", "b")})
	c.expect("b/b.py 0:6-0:7")
}

func TestRootWithoutFolders(t *testing.T) {
	for _, field := range []string{"rootUri", "rootPath"} {
		c := launch(t, newToy, files{"a.py": staleAndSpent})
		c.initialize(object{"workspaceFolders": nil, field: map[string]string{"rootUri": c.uri("."), "rootPath": c.root}[field]})
		c.expect("a.py 1:6-1:7")
	}
}

func TestLoneFile(t *testing.T) {
	c := launchToy(t, files{"model.py": "x = stale\n", "other.py": "y = stale\nspend(y)", "train.py": ""}, object{"workspaceFolders": nil})
	c.open("train.py", "spend(x)")
	c.expect("train.py 0:6-0:7")
	c.close("train.py")
	c.expect()
}

func TestInstalledLibrariesAreNotChecked(t *testing.T) {
	c := launchToy(t, files{"site-packages/library.py": staleAndSpent}, object{"workspaceFolders": nil})
	c.open("site-packages/library.py", staleAndSpent)
	c.expect()
}

func TestBuffersWithoutAPythonFile(t *testing.T) {
	c := launchToy(t, files{"model.py": "x = stale\n", "launch": "#!/usr/bin/env python\n"}, nil)
	for _, name := range []string{"untitled:Untitled-1", "unsaved.py", "launch"} {
		c.open(name, "spend(x)")
		c.expect(name + " 0:6-0:7")
		c.close(name)
		c.expect()
	}

	c = launchToy(t, nil, object{"workspaceFolders": nil})
	c.open("untitled:Untitled-1", staleAndSpent)
	c.expect("untitled:Untitled-1 1:6-1:7")
	c.notify("textDocument/didOpen", object{"textDocument": c.item("untitled:Untitled-2", "markdown", staleAndSpent)})
	c.expect("untitled:Untitled-1 1:6-1:7")
}

func TestSkippedFilesAreLogged(t *testing.T) {
	c := launchToy(t, files{"broken.ipynb": "{"}, nil)
	var logged struct{ Message string }
	c.hear("window/logMessage", &logged)
	contains(t, logged.Message, "skipped", "broken.ipynb", "not valid JSON")
}
