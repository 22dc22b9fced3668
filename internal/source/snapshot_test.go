package source_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gradvet/internal/check/checktest"
	"gradvet/internal/source"
)

func expectPaths(t *testing.T, tree *source.Tree, want string) {
	t.Helper()
	if got := strings.Join(tree.Paths(), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDiscovery(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{
		"a.py": "", "n.ipynb": "", "run.sh": "", "c.yaml": "", "requirements/gpu.txt": "", "dist/util.py": "",
		"notes.txt": "", "cat.png": "", "train": "#!/usr/bin/env python3\n", "LICENSE": "",
		".gitignore": "out/\r\n", "out/b.py": "",
		"env/pyvenv.cfg": "", "env/c.py": "", "conda/conda-meta/history": "", "conda/d.py": "",
		"lib/site-packages/e.py": "", ".ipynb_checkpoints/n.ipynb": "",
	})
	snapshot := source.NewSnapshot()
	expectPaths(t, snapshot.Tree(dir, 0, nil), "a.py c.yaml dist/util.py n.ipynb requirements/gpu.txt run.sh")
	expectPaths(t, snapshot.Tree(dir, 1, nil), "a.py c.yaml n.ipynb run.sh")
	var named []string
	for _, name := range []string{"out", "env/c.py", "lib/site-packages", "train", "LICENSE", "a.py"} {
		named = append(named, filepath.Join(dir, name))
	}
	tree := snapshot.Tree(dir, 1, named)
	expectPaths(t, tree, "a.py c.yaml env/c.py lib/site-packages/e.py n.ipynb out/b.py run.sh train.py")
	if file, err := tree.Read("train.py"); err != nil || file.Abs != filepath.Join(dir, "train") {
		t.Errorf("the script gave %v, %v", file, err)
	}
	if _, err := snapshot.Tree(filepath.Join(dir, "dist"), 0, nil).Read("../a.py"); err == nil {
		t.Error("a file outside the project was read")
	}
}

// The expected list is what `git ls-files --others --exclude-standard` gives.
func TestGitignore(t *testing.T) {
	files := checktest.Files{
		".git/info/exclude": "private.py\n",
		".gitignore":        "\ufeff# comment\n*_gen.py\n!keep_gen.py\n/top.py\nbuild/\ndocs/**/x.py\nlogs/**\n!logs/keep.py\n{a,b}.py\n\\#hash.py\nt[0-9].py  \nsub/deep/no.py\n",
		"sub/.gitignore":    "!sub_gen.py\n/local.py\n",
	}
	kept := "a.py keep_gen.py local.py logs/keep.py sub/deep/local.py sub/sub_gen.py sub/top.py tx.py"
	ignored := "private.py a_gen.py top.py build/keep_gen.py sub/build/a.py docs/x.py docs/a/b/x.py logs/a.py {a,b}.py #hash.py t1.py sub/local.py sub/deep/no.py sub/b_gen.py"
	for path := range strings.FieldsSeq(kept + " " + ignored) {
		files[path] = ""
	}
	dir := checktest.Write(t, files)
	expectPaths(t, source.NewSnapshot().Tree(dir, 0, nil), kept)
	expectPaths(t, source.NewSnapshot().Tree(filepath.Join(dir, "sub"), 0, nil), "deep/local.py sub_gen.py top.py")
	expectPaths(t, source.NewSnapshot().Tree(filepath.Join(dir, "logs"), 0, nil), "keep.py")
}

func TestLinksAndPipesDoNotHang(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{"sub/a.py": "x"})
	for link, target := range map[string]string{"sub/up": "..", "loop.py": "loop.py", "link.py": "sub/a.py", "zero.py": "/dev/zero"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	if err := exec.Command("mkfifo", filepath.Join(dir, "pipe.py"), filepath.Join(dir, ".gitignore")).Run(); err != nil {
		t.Fatal(err)
	}
	tree := source.NewSnapshot().Tree(dir, 0, nil)
	expectPaths(t, tree, "link.py loop.py pipe.py sub/a.py zero.py")
	for _, path := range tree.Paths() {
		if _, err := tree.Read(path); source.IsUnreadable(err) == slices.Contains([]string{"link.py", "sub/a.py"}, path) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func TestDataSetIsNotTakenForSettings(t *testing.T) {
	files := checktest.Files{"data/load.py": ""}
	for i := range 2001 {
		files[fmt.Sprintf("data/%d.json", i)] = ""
	}
	expectPaths(t, source.NewSnapshot().Tree(checktest.Write(t, files), 0, nil), "data/load.py")
}

func TestSnapshotsKeepFilesWhileUnchanged(t *testing.T) {
	dir := checktest.Write(t, checktest.Files{"a.py": "a\r\n", "b.py": "b\n", "old.py": "old\n"})
	a := filepath.Join(dir, "a.py")
	hourAgo := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Chtimes(filepath.Join(dir, "old.py"), hourAgo, hourAgo), os.Chtimes(dir, hourAgo, hourAgo)); err != nil {
		t.Fatal(err)
	}
	read := func(snapshot *source.Snapshot, path string) *source.File {
		t.Helper()
		file, err := snapshot.Tree(dir, 0, nil).Read(path)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	first := source.NewSnapshot()
	fileA, fileB, fileOld := read(first, "a.py"), read(first, "b.py"), read(first, "old.py")
	if read(first.WithText(a, "a\r\n"), "a.py") != fileA || read(first.Refreshed(), "b.py") != fileB || read(first.Refreshed(), "old.py") != fileOld {
		t.Error("the same content gave a new File")
	}

	edited := first.WithText(a, "edited").WithText(filepath.Join(dir, "unsaved.py"), "")
	if read(edited, "a.py").Text != "edited" || read(first, "a.py") != fileA || read(edited.Without(a), "a.py") != fileA {
		t.Error("an overlay did not stay within its snapshot")
	}

	checktest.WriteIn(t, dir, checktest.Files{"b.py": "B\n", "old.py": "OLD\n", "new.py": ""})
	refreshed := edited.Refreshed()
	if read(edited, "b.py") != fileB || read(refreshed, "b.py").Text != "B\n" || read(refreshed, "old.py").Text != "OLD\n" {
		t.Error("a change on disk must show after Refreshed, and not before")
	}
	expectPaths(t, edited.Tree(dir, 0, nil), "a.py b.py old.py unsaved.py")
	expectPaths(t, refreshed.Tree(dir, 0, nil), "a.py b.py new.py old.py unsaved.py")
}
