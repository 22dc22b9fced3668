package project

import (
	"path"
	"slices"
	"strings"
	"sync"

	"gradvet/internal/models"
	"gradvet/internal/source"
)

// layout is what follows from the paths alone.
type layout struct {
	paths, src []string
	code       []string
	// modules maps a path without its extension to the file, the __init__.py or the folder that it imports.
	modules map[string]string
	// byName lists the keys of modules by their last component.
	byName map[string][]string
	// tops caches Top, which every run asks the same.
	tops sync.Map
	// sought holds the modules, as keys of modules, and the settings files that were looked for in vain.
	sought sync.Map
}

type importKey struct{ dotted, importer, searchPath string }

func newLayout(paths, src []string) *layout {
	l := &layout{paths: paths, src: src, modules: map[string]string{".": "."}, byName: map[string][]string{}}
	add := func(key, module string) {
		known, listed := l.modules[key]
		if !listed {
			l.byName[path.Base(key)] = append(l.byName[path.Base(key)], key)
		}
		// As in Python, a package comes before a file, and that before a bare folder.
		if !listed || known == key || path.Base(module) == "__init__.py" {
			l.modules[key] = module
		}
	}
	for _, file := range paths {
		if source.IsCode(file) {
			l.code = append(l.code, file)
		}
		stem, isPython := strings.CutSuffix(file, ".py")
		if !isPython {
			continue
		}
		if path.Base(stem) == "__init__" {
			stem = path.Dir(stem)
		}
		add(stem, file)
		for dir := path.Dir(stem); dir != "." && dir != "/" && l.modules[dir] == ""; dir = path.Dir(dir) {
			add(dir, dir)
		}
	}
	return l
}

// Child finds a module or a package in a folder. An empty name asks for the folder's own.
func (l *layout) Child(dir, name string) (string, bool) {
	module, ok := l.modules[path.Join(dir, name)]
	if !ok {
		l.seek(path.Join(dir, name))
	}
	return module, ok
}

func (l *layout) seek(name string) { l.sought.LoadOrStore(name, true) }

// Sought lists the modules, by path without a suffix, and the settings files that runs have looked for and that the project lacks.
func (l *layout) Sought() (names []string) {
	for name := range l.sought.Range {
		names = append(names, name.(string))
	}
	return names
}

func (l *layout) isPackage(dir string) bool { return strings.HasSuffix(l.modules[dir], "__init__.py") }

// frameworks are taken from their models even where the project holds their source. Following
// that for each script would cost far more and show less; its own code is still checked.
var frameworks = []string{"transformers", "diffusers", "accelerate", "peft", "trl"}

func isInstalled(first, importer string) bool {
	return first == "torch" || slices.Contains(frameworks, first) && !strings.Contains("/"+importer, "/"+first+"/")
}

// MayImport reports whether the first component of an absolute import can be one of the project's modules.
func (l *layout) MayImport(first, importer string) bool {
	return !isInstalled(first, importer) && len(l.byName[first]) > 0
}

// Top finds the first component of an absolute import.
func (l *layout) Top(dotted, importer string, searchPath []string) (string, bool) {
	first, _, _ := strings.Cut(dotted, ".")
	if isInstalled(first, importer) {
		return "", false
	}
	key := importKey{dotted, importer, strings.Join(searchPath, "\x00")}
	if folder, name := path.Split(importer); name != "__init__.py" && strings.TrimSuffix(name, ".py") != first {
		key.importer = folder // only a file that could import itself gets another answer than its neighbours
	}
	top, known := l.tops.Load(key)
	if !known {
		top, _ = l.tops.LoadOrStore(key, l.search(first, dotted, importer, searchPath))
	}
	return top.(string), top != ""
}

// search returns "" for an import from outside. Research code is run from all sorts of
// folders, so after the places where Python would look come those where it might.
func (l *layout) search(first, dotted, importer string, searchPath []string) string {
	dirs := slices.Concat(searchPath, l.src)
	var packages []string
	for dir := path.Dir(importer); ; dir = path.Dir(dir) {
		if l.isPackage(dir) {
			packages = append(packages, dir)
		} else {
			dirs = append(dirs, dir, path.Join(dir, "src"))
		}
		if dir == "." || dir == "/" {
			break
		}
	}
	whole := strings.ReplaceAll(dotted, ".", "/")
	for _, dir := range dirs {
		if l.modules[path.Join(dir, whole)] == "" {
			l.seek(path.Join(dir, whole))
		}
	}
	if len(l.byName[first]) == 0 {
		return ""
	}
	// A modelled library is the installed one, unless the project has a copy where Python looks.
	modelled := models.Find(first) != nil
	if !modelled {
		dirs = append(append(dirs, packages...), l.elsewhere(first, dotted)...)
	}
	for _, wanted := range []string{whole, first} {
		for _, dir := range dirs {
			top := l.modules[path.Join(dir, first)]
			isFolder := !strings.HasSuffix(top, ".py")
			if l.modules[path.Join(dir, wanted)] != "" && (top != importer || l.isPackage(path.Join(dir, first))) && (!isFolder || !modelled && wanted == whole) {
				return top
			}
		}
	}
	return ""
}

// elsewhere lists the folders, not packages themselves, in which a whole dotted name can be found.
func (l *layout) elsewhere(first, dotted string) (dirs []string) {
	for _, key := range l.byName[first] {
		dir := path.Dir(key)
		if strings.HasSuffix(l.modules[path.Join(dir, strings.ReplaceAll(dotted, ".", "/"))], ".py") && !l.isPackage(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
