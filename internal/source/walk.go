package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Unreadable is a folder that could not be listed.
type Unreadable struct {
	Abs string
	Err error
}

// listing holds the wanted files under a folder, sorted and relative to it.
type listing struct {
	paths      []string
	unreadable []Unreadable
	// hidden are the files and folders that were left out for being ignored, linked or too deep.
	hidden map[string]bool
}

// passedOver are folders that tools fill. Unlike Ruff's list it lacks dist, which is a common name for distributed code.
var passedOver = map[string]bool{
	".git": true, ".hg": true, ".svn": true, ".bzr": true, ".direnv": true, ".eggs": true, ".ipynb_checkpoints": true,
	".mypy_cache": true, ".nox": true, ".pixi": true, ".pyenv": true, ".pytest_cache": true, ".ruff_cache": true,
	".tox": true, ".venv": true, ".vscode": true, "__pycache__": true, "__pypackages__": true,
	"dist-packages": true, "node_modules": true, "site-packages": true,
}

const (
	// maxSettingsPerFolder tells a data set of JSON or YAML files from a folder of configurations.
	maxSettingsPerFolder = 2000
	// walkers hide the latency of network file systems.
	walkers = 8
)

type walker struct {
	root    string
	history *history
	slots   chan struct{}
	pending sync.WaitGroup
	mu      sync.Mutex
	found   listing
}

// walk lists a folder, down to depth levels if that is not 0. It follows no link to a folder, so it cannot loop.
func (h *history) walk(root string, depth int) listing {
	w := walker{root: root, history: h, slots: make(chan struct{}, walkers), found: listing{hidden: map[string]bool{}}}
	w.visit("", depth, inheritedRules(root))
	w.pending.Wait()
	slices.Sort(w.found.paths)
	return w.found
}

func (w *walker) visit(rel string, depth int, rules ignoreRules) {
	dir := filepath.Join(w.root, filepath.FromSlash(rel))
	content, err := w.history.folder(dir)
	if content.isEnvironment && rel != "" {
		return
	}
	if content.hasIgnoreFile {
		rules = rules.with(dir, filepath.Join(dir, ".gitignore"))
	}
	var paths []string
	hidden := slices.Clone(content.links)
	for _, name := range content.files {
		if rules.ignore(filepath.Join(dir, name), false) {
			hidden = append(hidden, name)
		} else {
			paths = append(paths, path.Join(rel, name))
		}
	}
	for _, name := range content.folders {
		switch {
		case passedOver[name]:
		case depth == 1 || rules.ignore(filepath.Join(dir, name), true):
			hidden = append(hidden, name)
		default:
			w.spawn(func() { w.visit(path.Join(rel, name), max(depth-1, 0), rules) })
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found.paths = append(w.found.paths, paths...)
	for _, name := range hidden {
		w.found.hidden[path.Join(rel, name)] = true
	}
	if err != nil {
		w.found.unreadable = append(w.found.unreadable, Unreadable{dir, Reason(err)})
	}
}

// spawn runs work on a free walker, or else at once.
func (w *walker) spawn(work func()) {
	select {
	case w.slots <- struct{}{}:
		w.pending.Go(func() {
			work()
			<-w.slots
		})
	default:
		work()
	}
}

type folderContent struct {
	files, folders []string
	// links may lead to folders.
	links                        []string
	hasIgnoreFile, isEnvironment bool
	// stored is the state of the folder when it was read.
	stored fs.FileInfo
}

// folder reads a folder again only if an entry came or went, so that a server does not list a data set over and over.
func (h *history) folder(dir string) (folderContent, error) {
	now, err := os.Stat(dir)
	if err != nil {
		return folderContent{}, err
	}
	h.mu.Lock()
	content := h.folders[dir]
	h.mu.Unlock()
	if unchanged(content.stored, now) {
		return content, nil
	}
	mayKeep := isSettled(now)
	if content, err = readFolder(dir); err == nil && mayKeep {
		content.stored = now
		h.mu.Lock()
		h.folders[dir] = content
		h.mu.Unlock()
	}
	return content, err
}

// readFolder reads in batches, so that a million data files cost no memory.
func readFolder(dir string) (folderContent, error) {
	var content folderContent
	folder, err := os.Open(dir)
	if err != nil {
		return content, err
	}
	defer func() { _ = folder.Close() }()
	var settings []string
	for err == nil {
		var entries []fs.DirEntry
		entries, err = folder.ReadDir(1024)
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name == "pyvenv.cfg" || name == "conda-meta":
				content.isEnvironment = true
			case name == ".gitignore":
				content.hasIgnoreFile = true
			case entry.IsDir():
				content.folders = append(content.folders, name)
			case entry.Type() == fs.ModeSymlink && path.Ext(name) == "" && !IsWanted(name):
				content.links = append(content.links, name)
			case IsCode(name):
				content.files = append(content.files, name)
			case len(settings) <= maxSettingsPerFolder && IsWanted(filepath.Base(dir)+"/"+name):
				settings = append(settings, name)
			}
		}
	}
	if len(settings) <= maxSettingsPerFolder {
		content.files = append(content.files, settings...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return content, err
}
