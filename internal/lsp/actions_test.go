package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func choose(t *testing.T, offered []action, title string) action {
	t.Helper()
	i := slices.IndexFunc(offered, func(a action) bool { return strings.HasPrefix(a.Title, title) })
	if i < 0 {
		t.Fatalf("%q is not among %v", title, offered)
	}
	return offered[i]
}

// list gives a line for each action: its kind, its title, and its edits.
func (c *client) list(offered []action) string {
	var lines []string
	for _, a := range offered {
		parts := []string{fmt.Sprintf("%s %s preferred=%t", a.Kind, a.Title, a.IsPreferred)}
		for address, edits := range a.Edit.Changes {
			for _, edit := range edits {
				parts = append(parts, fmt.Sprintf("%s %v %q", c.name(address), edit.Range, edit.NewText))
			}
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return strings.Join(lines, "\n")
}

func TestQuickFixes(t *testing.T) {
	c := launchToy(t, files{"model.py": "x = stale\n"}, nil)
	c.open("train.py", "\r\nspend(x)\r\n")
	offered := c.actions("train.py", at(1, 0))
	equal(t, "actions", c.list(offered), `quickfix Make it fresh preferred=true model.py 0:4-0:9 "fresh"
quickfix Detach it (unsafe) preferred=false train.py 1:7-1:7 ".detach(\r\n)"
quickfix Ignore toy on this line preferred=false train.py 1:8-1:8 "  # gradvet: ignore[toy]"`)
	equal(t, "diagnostic of an action", offered[0].Diagnostics[0].Range, between(1, 6, 1, 7))
	equal(t, "actions on another line", len(c.actions("train.py", at(0, 0))), 0)
	equal(t, "refactorings", len(c.actions("train.py", at(1, 0), "refactor")), 0)
}

func TestEditOfAClosedFileKeepsItsLineEnds(t *testing.T) {
	c := launchToy(t, files{"a.py": "x = stale\r\nspend(x)\r\n"}, nil)
	contains(t, c.list(c.actions("a.py", at(1, 0))), `".detach(\r\n)"`)
}

func TestEditsNameTheirVersions(t *testing.T) {
	c := launchToy(t, files{"model.py": "x = stale\n"}, capable(`{"workspace": {"workspaceEdit": {"documentChanges": true}}}`))
	c.open("train.py", "spend(x)")
	c.edit("train.py", at(0, 0), " ")
	offered := c.actions("train.py", at(0, 0))
	equal(t, "version of a closed file", choose(t, offered, "Make it fresh").Edit.DocumentChanges[0].TextDocument.Version, nil)
	detach := choose(t, offered, "Detach it").Edit.DocumentChanges[0]
	equal(t, "version", *detach.TextDocument.Version, 2)
	equal(t, "edit", detach.Edits[0], textEdit{at(0, 8), ".detach(\n)"})
}

func TestFixAllMakesTheSafeEditsOfOneDocument(t *testing.T) {
	c := launchToy(t, files{"model.py": "elsewhere = stale\n"}, nil)
	c.open("a.py", "x = stale\ny = stale\nspend(x)\nspend(x)\nspend(y)\nspend(elsewhere)\n")
	for _, kind := range []string{"source", "source.fixAll", "source.fixAll.gradvet"} {
		equal(t, kind, c.list(c.actions("a.py", at(2, 6), kind)),
			`source.fixAll.gradvet Apply gradvet's safe fixes preferred=false a.py 0:4-0:9 "fresh" a.py 1:4-1:9 "fresh"`)
	}
	equal(t, "another tool's", len(c.actions("a.py", at(2, 6), "source.fixAll.grad")), 0)
	c.apply(c.actions("a.py", at(0, 0), "source.fixAll")[0])
	c.expect("a.py 5:6-5:15")
	equal(t, "once only unsafe fixes are left", len(c.actions("a.py", at(0, 0), "source.fixAll")), 0)
}

func TestIgnoreOnThisLine(t *testing.T) {
	for statement, want := range map[string]string{
		"spend(x)":                `1:8-1:8 "  # gradvet: ignore[toy]"`,
		"spend(x)  # why\n":       `1:15-1:15 "  # gradvet: ignore[toy]"`,
		"spend(x) + \\\n  1\n":    `2:3-2:3 "  # gradvet: ignore[toy]"`,
		"spend(x) + '''\n'''\n":   `2:3-2:3 "  # gradvet: ignore[toy]"`,
		"if spend(x) :\n  pass\n": `1:13-1:13 "  # gradvet: ignore[toy]"`,
		"spend(x) # gradvet: ignore[unused-suppression] why": `1:45-1:45 ", toy"`,
	} {
		t.Run(statement, func(t *testing.T) {
			c := launchToy(t, nil, nil)
			c.open("a.py", "x = stale\n"+statement)
			ignore := choose(t, c.actions("a.py", at(1, 0)), "Ignore toy")
			equal(t, "edit", c.list([]action{ignore}), "quickfix Ignore toy on this line preferred=false a.py "+want)
			c.apply(ignore)
			c.expect()
		})
	}
}
