package source

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is the Project under one folder of a Snapshot.
type Tree struct {
	// Root is absolute.
	Root string
	// Unreadable lists the folders whose files are missing from Paths.
	Unreadable []Unreadable

	snapshot *Snapshot
	paths    []string
	// hidden are the files and folders that Paths leaves out until a program asks for them.
	hidden map[string]bool
	// scripts maps the path with .py, by which the analysis knows it, to a Python file that has no suffix.
	scripts map[string]string
}

// Tree opens the project at root, down to depth levels of folders if that is not 0.
// The named files and folders, which lie under root, are part of it even where they would be passed over.
func (s *Snapshot) Tree(root string, depth int, named []string) *Tree {
	found := s.list(root, depth)
	tree := &Tree{Root: root, Unreadable: slices.Clip(found.unreadable), snapshot: s, paths: found.paths, hidden: maps.Clone(found.hidden), scripts: map[string]string{}}
	var added []string
	for _, abs := range named {
		added = append(added, tree.admit(abs)...)
	}
	for abs := range s.overlays {
		if rel, inside := Within(root, abs); inside && IsWanted(rel) && s.stat(abs) == nil {
			added = append(added, rel)
		}
	}
	tree.add(added)
	return tree
}

func (t *Tree) add(paths []string) {
	if paths = slices.DeleteFunc(paths, t.Has); len(paths) > 0 {
		t.paths = slices.Concat(t.paths, paths)
		slices.Sort(t.paths)
		t.paths = slices.Compact(t.paths)
	}
}

// folder lists a folder of the project by itself, so that it does not matter whether it is passed over.
func (t *Tree) folder(rel string, depth int) []string {
	found := t.snapshot.list(t.Abs(rel), depth)
	t.Unreadable = append(t.Unreadable, found.unreadable...)
	for inner := range found.hidden {
		t.hidden[path.Join(rel, inner)] = true
	}
	paths := make([]string, len(found.paths))
	for i, inner := range found.paths {
		paths[i] = path.Join(rel, inner)
	}
	return paths
}

// admit lists what a named path adds to the project.
func (t *Tree) admit(abs string) []string {
	rel, _ := Within(t.Root, abs)
	switch {
	case abs == t.Root:
		return nil
	case t.snapshot.IsFolder(abs):
		return t.folder(rel, 0)
	case IsWanted(rel):
		return []string{rel}
	case !t.Has(rel+".py") && t.isScript(abs):
		t.scripts[rel+".py"] = abs
		return []string{rel + ".py"}
	}
	return nil
}

func (t *Tree) isScript(abs string) bool {
	if t.snapshot.overlays[abs] != nil {
		return true
	}
	file, err := t.snapshot.Read(abs)
	if err != nil {
		return false
	}
	first, _, _ := strings.Cut(file.Text, "\n")
	return strings.HasPrefix(first, "#!") && strings.Contains(first, "python")
}

// Has reports whether a path is among Paths.
func (t *Tree) Has(rel string) bool {
	_, found := slices.BinarySearch(t.paths, rel)
	return found
}

// Paths implements Project. The caller must not change the slice.
func (t *Tree) Paths() []string { return t.paths }

// Read implements Project.
func (t *Tree) Read(rel string) (*File, error) {
	if !filepath.IsLocal(filepath.FromSlash(rel)) {
		return nil, fs.ErrNotExist
	}
	rel = path.Clean(rel)
	return t.snapshot.read(fileKey{t.Abs(rel), rel, sizeLimit(rel)})
}

// Abs gives the absolute path of one of Paths.
func (t *Tree) Abs(rel string) string {
	if abs, ok := t.scripts[rel]; ok {
		return abs
	}
	return filepath.Join(t.Root, filepath.FromSlash(rel))
}

// Under lists those of Paths that are, or lie in, an absolute path.
func (t *Tree) Under(abs string) []string {
	rel, inside := Within(t.Root, abs)
	switch {
	case !inside:
		return nil
	case rel == ".":
		return t.paths
	case t.Has(rel):
		return []string{rel}
	case t.scripts[rel+".py"] != "":
		return []string{rel + ".py"}
	}
	// '0' is the character after '/'.
	start, _ := slices.BinarySearch(t.paths, rel+"/")
	end, _ := slices.BinarySearch(t.paths, rel+"0")
	return t.paths[start:end]
}

// Within gives a clean absolute path relative to a folder, with forward slashes, if it is the folder or lies in it.
func Within(folder, abs string) (rel string, inside bool) {
	if abs == folder {
		return ".", true
	}
	const separator = string(filepath.Separator)
	rest, inside := strings.CutPrefix(abs, strings.TrimSuffix(folder, separator)+separator)
	return filepath.ToSlash(rest), inside
}

// Relative gives the way from a folder to an absolute path, with forward slashes, or else the path itself.
func Relative(folder, abs string) string {
	if rel, err := filepath.Rel(folder, abs); err == nil {
		abs = rel
	}
	return filepath.ToSlash(abs)
}
