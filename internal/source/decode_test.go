package source_test

import (
	"errors"
	"strings"
	"testing"

	"gradvet/internal/source"
)

func decode(t *testing.T, path, raw string) *source.File {
	t.Helper()
	file, err := source.Decode(path, []byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// rewrite replaces the first old in the decoded text.
func rewrite(t *testing.T, path, raw, old, text string) string {
	t.Helper()
	file := decode(t, path, raw)
	start := strings.Index(file.Text, old)
	if start < 0 {
		t.Fatalf("%q is not in %q", old, file.Text)
	}
	after, err := source.Rewrite(file, []byte(raw), []source.Replacement{{Start: start, End: start + len(old), Text: text}})
	if err != nil {
		t.Fatal(err)
	}
	return string(after)
}

func TestStoredFormsDecodeAndRewrite(t *testing.T) {
	for name, test := range map[string]struct{ raw, text, rewritten string }{
		"plain":            {"é\nx\n", "é\nx\n", "é\ny\nz\n"},
		"CRLF":             {"é\r\nx\r\n", "é\nx\n", "é\r\ny\r\nz\r\n"},
		"lone CR":          {"# c\rx\r", "# c\nx\n", "# c\ry\rz\r"},
		"mixed line ends":  {"a\r\nb\rx\n", "a\nb\nx\n", "a\r\nb\ry\nz\n"},
		"no final newline": {"a\r\nx", "a\nx", "a\r\ny\r\nz"},
		"BOM":              {"\ufeffx\n", "x\n", "\ufeffy\nz\n"},
		"UTF-16":           {"\xff\xfe\xe9\x00x\x00", "éx", "\xff\xfe\xe9\x00y\x00\n\x00z\x00"},
		"undeclared":       {"# \xe9\nx\n", "# é\nx\n", "# \xe9\ny\nz\n"},
		"Latin-1":          {"# coding: latin-1\n\xe9;x", "# coding: latin-1\né;x", "# coding: latin-1\n\xe9;y\nz"},
		"Windows-1251":     {"# coding=cp1251\n\xe6;x", "# coding=cp1251\nж;x", "# coding=cp1251\n\xe6;y\nz"},
		"GBK, second line": {"#!py\n# -*- coding: gbk -*-\n\xd6\xd0;x", "#!py\n# -*- coding: gbk -*-\n中;x", "#!py\n# -*- coding: gbk -*-\n\xd6\xd0;y\nz"},
		"declared late":    {"a\n# coding: gbk\n中;x", "a\n# coding: gbk\n中;x", "a\n# coding: gbk\n中;y\nz"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := decode(t, "a.py", test.raw).Text; got != test.text {
				t.Errorf("decoded to %q, want %q", got, test.text)
			}
			if got := rewrite(t, "a.py", test.raw, "x", "y\nz"); got != test.rewritten {
				t.Errorf("rewritten to %q, want %q", got, test.rewritten)
			}
		})
	}
}

func TestUnusableFilesSayWhy(t *testing.T) {
	for _, test := range []struct{ path, raw, reason string }{
		{"a.py", strings.Repeat("x", source.MaxSourceSize+1), "larger than 2 MiB"},
		{"a.py", "x\x00y", "NUL"},
		{"a.py", "# coding: klingon\n\xe9", `unknown encoding "klingon"`},
		{"a.ipynb", `{"cells": [`, "not valid JSON"},
		{"a.ipynb", `{"worksheets": []}`, "format 4"},
		{"a.ipynb", `{"cells": [{"source": 3}]}`, "format 4"},
		{"a.ipynb", `{"cells": [{"cell_type": "code", "source": "` + strings.Repeat("x", source.MaxSourceSize+1) + `"}]}`, "its code is larger"},
	} {
		if _, err := source.Decode(test.path, []byte(test.raw)); err == nil || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("got %v, want %q", err, test.reason)
		}
	}
}

func TestRewriteRefuses(t *testing.T) {
	const raw = "# coding: latin-1\n\xe9"
	file := decode(t, "a.py", raw)
	if _, err := source.Rewrite(file, []byte(raw+"\n"), nil); !errors.Is(err, source.ErrChanged) {
		t.Errorf("a changed file gave %v", err)
	}
	if _, err := source.Rewrite(file, []byte(raw), []source.Replacement{{Text: "中"}}); err == nil {
		t.Error("a character outside the encoding was written")
	}
}

func TestColumnsCountCharacters(t *testing.T) {
	file := decode(t, "a.py", "a\r\n'é😀'; x")
	if got, want := file.Place(strings.Index(file.Text, "x")), (source.Place{Line: 2, Column: 7}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
