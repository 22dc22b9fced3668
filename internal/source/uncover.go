package source

import (
	"path"
	"slices"
	"strings"
)

// Uncover returns the tree with the passed-over files that programs have looked for, and those of the
// sought paths that it found. A path is that of a settings file, or of a module without its suffix.
func (t *Tree) Uncover(sought []string) (*Tree, []string) {
	wider := *t
	wider.Unreadable = slices.Clip(t.Unreadable)
	var found, added []string
	for _, name := range sought {
		if paths := slices.DeleteFunc(wider.filesFor(name), t.Has); len(paths) > 0 {
			found, added = append(found, name), append(added, paths...)
		}
	}
	if len(found) == 0 {
		return t, nil
	}
	wider.add(added)
	return &wider, found
}

// filesFor gives a module with the code around it, since a registry can load any part of a package.
func (t *Tree) filesFor(name string) []string {
	switch {
	case t.hides(name + "/__init__.py"):
		return t.codeAround(name + "/__init__.py")
	case t.hides(name + ".py"):
		return append(t.codeAround(name+".py"), name+".py")
	case !t.hides(name):
		return nil
	case t.snapshot.IsFolder(t.Abs(name)):
		// A package without __init__.py: its modules, and the first files of its packages.
		return t.codeIn(name, 2)
	case IsWanted(name):
		return []string{name}
	}
	return nil
}

// hides reports whether a path exists, was passed over, and is not an installed library's.
func (t *Tree) hides(rel string) bool {
	for at := rel; at != "." && at != "/"; at = path.Dir(at) {
		if t.hidden[at] {
			isInstalled := slices.ContainsFunc(strings.Split(rel, "/"), func(name string) bool { return passedOver[name] })
			return !isInstalled && t.snapshot.Exists(t.Abs(rel))
		}
	}
	return false
}

// codeAround lists the outermost passed-over package that holds a file, or else the file's folder.
func (t *Tree) codeAround(file string) []string {
	folder, depth := path.Dir(file), 1
	for dir := folder; dir != "." && t.hides(dir+"/__init__.py"); dir = path.Dir(dir) {
		folder, depth = dir, 0
	}
	return t.codeIn(folder, depth)
}

func (t *Tree) codeIn(folder string, depth int) []string {
	return slices.DeleteFunc(t.folder(folder, depth), func(file string) bool { return path.Ext(file) != ".py" })
}
