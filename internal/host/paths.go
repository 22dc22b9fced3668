package host

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// workingDir is where relative paths start, as a project path.
func (h *Host) workingDir() string {
	if h.Launch != nil && h.Launch.Dir != "" {
		return h.Launch.Dir
	}
	return path.Dir(h.Script)
}

// resolve turns a path that the program built into a project path. A program sees the project's root as /.
func (h *Host) resolve(name string) string {
	if absolute, ok := strings.CutPrefix(name, "/"); ok {
		return path.Join(".", absolute)
	}
	return path.Join(h.workingDir(), name)
}

func (h *Host) addSearchPath(dir string) {
	h.in.AddSearchPath(h.resolve(dir))
	if !path.IsAbs(dir) {
		h.in.AddSearchPath(path.Clean(dir))
	}
}

// pathOperation(name, path) is one of the functions of os.path that take a path apart.
func (h *Host) pathOperation(call args) value {
	name, known := h.in.Plain(call.At(1)).(string)
	if !known {
		if operation := h.text(call.At(0)); operation == "absolute" || operation == "normal" {
			return call.At(1)
		}
		return h.in.Derived()
	}
	folder, base := path.Split(name)
	switch h.text(call.At(0)) {
	case "absolute":
		return path.Clean("/" + h.resolve(name))
	case "normal":
		return path.Clean(name)
	case "dirname":
		return cmp.Or(strings.TrimRight(folder, "/"), folder)
	case "basename":
		return base
	case "extension":
		return path.Ext(strings.TrimLeft(base, "."))
	case "is_folder":
		inside, paths := h.resolve(name)+"/", h.Files.Paths()
		if at, _ := slices.BinarySearch(paths, inside); at < len(paths) && strings.HasPrefix(paths[at], inside) {
			return true
		}
		if _, isFile := slices.BinarySearch(paths, h.resolve(name)); isFile {
			return false
		}
	case "exists":
		if len(h.find(name)) > 0 {
			return true
		}
	}
	return h.in.Derived()
}

// glob(pattern) lists the paths of the project's Python files, and of the folders that hold them, that match.
// It is None if there is none: other files are data, of which the project's copy says nothing.
func (h *Host) glob(call args) value {
	pattern, known := h.in.Plain(call.At(0)).(string)
	if !known {
		return py.None
	}
	spelled, rest := doublestar.SplitPattern(pattern)
	folder := strings.TrimPrefix(h.resolve(spelled)+"/", "./")
	if spelled = strings.TrimSuffix(spelled, "/") + "/"; !strings.HasPrefix(pattern, spelled) {
		spelled = ""
	}
	paths := h.Files.Paths()
	start, _ := slices.BinarySearch(paths, folder)
	var found []string
	for _, file := range paths[start:] {
		name, inside := strings.CutPrefix(file, folder)
		if !inside {
			break
		}
		for ; path.Ext(file) == ".py" && name != "."; name = path.Dir(name) {
			if doublestar.MatchUnvalidated(rest, name) {
				found = append(found, spelled+name)
			}
		}
	}
	if len(found) == 0 {
		return py.None
	}
	slices.Sort(found)
	list := h.in.NewList(py.ListKind)
	for _, name := range slices.Compact(found) {
		list.Add(guard.True, name)
	}
	return list
}
