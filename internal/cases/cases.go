// Package cases loads the programs in testdata/cases for tests. Its README describes their format.
package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/tools/txtar"
)

// Case is a failing program with its fix, or a correct look-alike.
type Case struct {
	// Name is the path below testdata/cases, without an extension, such as core/gan-shared-fake.
	Name string
	Spec
	// Trees are in the order bug, fixed, safe; at least one is present.
	Trees []Tree
}

// Spec is the content of case.toml.
type Spec struct {
	Rule   string   `toml:"rule"`
	Why    string   `toml:"why"`
	Error  string   `toml:"error,omitempty"`
	Procs  int      `toml:"procs,omitempty"`
	Args   []string `toml:"args,omitempty"`
	Needs  string   `toml:"needs,omitempty"`
	Source string   `toml:"source,omitempty"`
}

// Tree returns the tree of one kind, if the case has it.
func (c Case) Tree(kind Kind) (Tree, bool) {
	for _, tree := range c.Trees {
		if tree.Kind == kind {
			return tree, true
		}
	}
	return Tree{}, false
}

// All returns the repository's cases, sorted by name, or stops the test.
func All(tb testing.TB) []Case {
	tb.Helper()
	all, err := Load(os.DirFS(filepath.Join(Repository(tb), "testdata", "cases")))
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

// Repository returns the folder of go.mod.
func Repository(tb testing.TB) string {
	tb.Helper()
	folder, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	tb.Fatal("no go.mod above the working folder")
	return ""
}

// Load reads every case folder and archive in a file system.
func Load(root fs.FS) ([]Case, error) {
	var all []Case
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		var loaded Case
		switch {
		case err != nil:
			return err
		case path.Base(name) == "case.toml":
			loaded, err = loadFolder(root, path.Dir(name))
		case path.Ext(name) == ".txtar":
			loaded, err = loadArchive(root, name)
		default:
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, loaded)
		return nil
	})
	return all, err
}

func loadFolder(root fs.FS, folder string) (Case, error) {
	files := map[string]string{}
	err := fs.WalkDir(root, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "/__pycache__/") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[strings.TrimPrefix(name, folder+"/")] = string(text)
		return err
	})
	if err != nil {
		return Case{}, err
	}
	spec := files["case.toml"]
	delete(files, "case.toml")
	return assemble(folder, []byte(spec), files)
}

func loadArchive(root fs.FS, name string) (Case, error) {
	text, err := fs.ReadFile(root, name)
	if err != nil {
		return Case{}, err
	}
	archive := txtar.Parse(text)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return assemble(strings.TrimSuffix(name, ".txtar"), archive.Comment, files)
}

func assemble(name string, spec []byte, files map[string]string) (Case, error) {
	loaded := Case{Name: name}
	if err := toml.Unmarshal(spec, &loaded.Spec); err != nil {
		return Case{}, err
	}
	placed := 0
	for _, kind := range []Kind{Bug, Fixed, Safe} {
		if tree := treeOf(kind, files); len(tree.Files) > 0 {
			loaded.Trees = append(loaded.Trees, tree)
			placed += len(tree.Files)
		}
	}
	switch {
	case loaded.Rule == "":
		return Case{}, errors.New("no rule")
	case placed == 0 || placed < len(files):
		return Case{}, errors.New("a case needs files, all in bug/, fixed/ or safe/")
	}
	return loaded, nil
}
