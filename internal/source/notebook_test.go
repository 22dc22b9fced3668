package source_test

import (
	"encoding/json"
	"strings"
	"testing"

	"gradvet/internal/source"
)

const notebook = `{
 "cells": [
  {"cell_type": "markdown", "source": ["# first(x)"]},
  {
   "cell_type": "code",
   "outputs": [{"text": ["first(x)"], "source": "decoy"}],
   "source": [
    "!echo \u00e9\n",
    "s = \"\ud83d\ude00\"; first(x)\n",
    "second(x)"
   ]
  },
  {"cell_type": "code", "metadata": {"vscode": {"languageId": "sql"}}, "source": "select 1"},
  {"cell_type": "code", "source": []},
  {"cell_type": "code", "source": "a\r\nthird(x)"}
 ],
 "nbformat": 4
}`

func TestNotebookPlaces(t *testing.T) {
	file := decode(t, "a.ipynb", notebook)
	for text, want := range map[string]source.Place{
		"first": {Cell: 2, Line: 2, Column: 10}, "second": {Cell: 2, Line: 3, Column: 1}, "third": {Cell: 5, Line: 2, Column: 1},
	} {
		if got := file.Place(strings.Index(file.Text, text)); got != want {
			t.Errorf("%s is at %v, want %v", text, got, want)
		}
	}
	if strings.Contains(file.Text, "select") || strings.Contains(file.Text, "echo") || !strings.Contains(file.Written(), "!echo é") {
		t.Errorf("Text is %q, and Written %q", file.Text, file.Written())
	}
}

func TestNotebookOfAnotherLanguageHasNoCode(t *testing.T) {
	file := decode(t, "a.ipynb", `{"cells": [{"cell_type": "code", "source": "x <- 1"}], "metadata": {"kernelspec": {"language": "R"}}}`)
	if file.Text != "" {
		t.Errorf("got %q", file.Text)
	}
}

func TestNotebookRewriteTouchesNothingElse(t *testing.T) {
	for _, test := range []struct{ old, text, storedOld, storedText string }{
		{"first(x)", `f("<é>")`, `; first(x)`, `; f(\"<é>\")`},
		{"second", "a\nb", `"second`, `"a\n",` + "\n    " + `"b`},
		{"(x)\nsecond", "", `(x)\n",` + "\n    " + `"second`, ""},
		{"second(x)\n", "last\n", `second(x)"`, `last"`},
		{"third", "b\nc", `third`, `b\r\nc`},
	} {
		got, want := rewrite(t, "a.ipynb", notebook, test.old, test.text), strings.Replace(notebook, test.storedOld, test.storedText, 1)
		if got != want || !json.Valid([]byte(got)) {
			t.Errorf("replacing %q gave\n%s\nwant\n%s", test.old, got, want)
		}
	}
}

func TestMagicsBecomePython(t *testing.T) {
	for cell, want := range map[string]string{
		"%matplotlib inline\nx":      "__\nx",
		"if a:\n  !rm it's (\nx":     "if a:\n  __\nx",
		"!a \\\n  b\nx":              "__\n\nx",
		"names = !ls":                "names = __",
		"%time f(x)":                 "0;    f(x)",
		"y = %time f(x)":             "y =       f(x)",
		"%time for i in x: f()":      "__",
		"%%time\nf(x)":               "__\nf(x)",
		"\n%%bash\nls (":             "\n\n",
		"torch.nn??":                 "__",
		"pip install torch==2.1":     "__",
		"cd ../data":                 "__",
		"cd = 1\nls -= 2\ncat (a)":   "cd = 1\nls -= 2\ncat (a)",
		"a = (b\n% c\n!= d)":         "a = (b\n% c\n!= d)",
		"a = b \\\n% c":              "a = b \\\n% c",
		"s = '''\n%d\n'''\n!ls":      "s = '''\n%d\n'''\n__",
		"\n  if a:\n    b\nc":        "\n \fif a:\n \f  b\nc",
		">>> if a:\n...  !ls":        "   \fif a:\n   \f __",
		"In [1]: a\n   ...: b":       "       \fa\n       \fb",
		"a\nb\n...":                  "a\nb\n...",
		"  %%bash\n  ls (":           "\n",
		"a != b  # why?":             "a != b  # why?",
		"x = 1\nf(a,\n  'half typed": "x = 1\n__\n",
	} {
		file, err := source.NewSnapshot().WithNotebook("/a.ipynb", []source.Cell{{Text: cell, IsPython: true}}).Read("/a.ipynb")
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSuffix(file.Text, "\n"), "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
		if got := strings.Join(lines, "\n"); got != want || len(file.Text) != len(cell)+1 {
			t.Errorf("%q became %q, want %q of the same length", cell, file.Text, want)
		}
	}
}

// FuzzNotebook checks that an edit of any cell gives a notebook that holds the edited cell.
func FuzzNotebook(f *testing.F) {
	f.Add("!ls\nx = '''é\\", "a\n\"b", 4)
	f.Add("%time (\r\n😀 \\\n", "\t", 9)
	f.Fuzz(func(t *testing.T, cell, text string, offset int) {
		raw, _ := json.Marshal(map[string]any{"cells": []any{map[string]any{"cell_type": "code", "source": strings.SplitAfter(cell, "\n")}}})
		file := decode(t, "a.ipynb", string(raw))
		written := []rune(file.Written())
		if offset < 0 || offset >= len(written) || strings.Contains(text, "\r") || strings.Contains(strings.ReplaceAll(cell, "\r\n", ""), "\r") {
			return
		}
		before := string(written[:offset])
		after, err := source.Rewrite(file, raw, []source.Replacement{{Start: len(before), End: len(before), Text: text}})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := decode(t, "a.ipynb", string(after)).Written(), before+string([]rune(text))+string(written[offset:]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
