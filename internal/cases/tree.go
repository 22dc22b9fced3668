package cases

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Kind says how a tree behaves under PyTorch.
type Kind string

// The kinds, named as their folders are.
const (
	Bug   Kind = "bug"
	Fixed Kind = "fixed"
	Safe  Kind = "safe"
)

// Tree is one program.
type Tree struct {
	Kind Kind
	// Files maps paths such as main.py to their text, without the marks.
	Files map[string]string
	// Expect lists the lines that were marked, in order.
	Expect []Line
}

// Line is a line of a file, counted from 1.
type Line struct {
	Path   string
	Number int
}

var mark = regexp.MustCompile(`[ \t]*# expect[ \t]*$`)

func treeOf(kind Kind, files map[string]string) Tree {
	tree := Tree{Kind: kind, Files: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, ok := strings.CutPrefix(name, string(kind)+"/")
		if !ok {
			continue
		}
		lines := strings.Split(files[name], "\n")
		for i, line := range lines {
			if strings.Contains(line, "# expect") && mark.MatchString(line) {
				lines[i] = mark.ReplaceAllString(line, "")
				tree.Expect = append(tree.Expect, Line{path, i + 1})
			}
		}
		tree.Files[path] = strings.Join(lines, "\n")
	}
	return tree
}

// Write puts the files below a folder.
func (t Tree) Write(folder string) error {
	for name, text := range t.Files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
