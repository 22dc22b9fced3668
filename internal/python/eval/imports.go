package eval

import (
	"cmp"
	"path"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// Loader finds code. A module of the project is named by its path: a file, or a folder without __init__.py.
type Loader interface {
	// Top finds the first component of an absolute import.
	Top(dotted, importer string, searchPath []string) (string, bool)
	// Child finds a module or package in a folder. An empty name asks for the folder's own.
	Child(dir, name string) (string, bool)
	// Parse returns nil for a folder, or for a file that cannot be used.
	Parse(path string) *syntax.Module
	// Model returns the model of a library's module, or nil.
	Model(dotted string) *py.Model
	// Binds reports whether a file has a statement that binds a global; "*" asks for one that may bind any.
	Binds(path, name string) bool
	// Uses reports whether a file's code reads a global, or an attribute, of a name.
	Uses(path, name string) bool
	// TrainingMethod finds the one method of a name that calls backward; the file is empty if there is none.
	TrainingMethod(name, caller string) (file, class string)
	// LeadsToGoal reports whether a function may be on the way to what the run is for. Its calls are never abandoned.
	LeadsToGoal(function *syntax.Function) bool
	// IsNearGoal is the same without the benefit of the doubt.
	IsNearGoal(function *syntax.Function) bool
	// Definers lists the files that may register something under a name.
	Definers(name string) []string
}

func newModule(name string) *py.Module {
	return &py.Module{Name: name, Globals: &py.Dict{Birth: py.Birth{Guard: guard.True}}}
}

// ProjectModule returns the module at a path, without running it.
func (in *Interp) ProjectModule(path string) *py.Module {
	if in.modules[path] == nil {
		in.modules[path] = newModule(path)
	}
	return in.modules[path]
}

// RunScript runs a file as the main program.
func (in *Interp) RunScript(file string) {
	module := newModule(file)
	in.Put(module.Globals, "__name__", "__main__")
	in.start(module, false)
}

// RunModule imports a file, and runs its definitions at once, as a script's are.
func (in *Interp) RunModule(file string) *py.Module {
	module := in.ProjectModule(file)
	in.start(module, false)
	return module
}

// AddSearchPath adds a folder in which absolute imports are looked for first.
func (in *Interp) AddSearchPath(dir string) { in.searchPath = append([]string{dir}, in.searchPath...) }

func (in *Interp) start(module *py.Module, imported bool) {
	if module.Started || module.IsModel || in.frame.depth >= 2*maxDepth {
		return
	}
	module.Started = true
	if module.Syntax = in.loader.Parse(module.Name); module.Syntax == nil {
		return
	}
	if imported {
		in.Importing++
		defer func() { in.Importing-- }()
	}
	module.Defers = imported
	in.runTopLevel(module, module.Syntax.Body)
}

// runTopLevel runs statements of a module apart from whatever the importer is doing.
func (in *Interp) runTopLevel(module *py.Module, statements []syntax.Stmt) {
	outer, entry, pass, tries, building := in.frame, in.Paths, in.InPass, in.tries, in.Building
	in.Paths, in.InPass, in.tries, in.Building = guard.True, nil, nil, 0
	in.frame = &frame{
		Scope: py.Scope{Birth: py.Birth{Guard: guard.True}, Slots: make([]py.Value, module.Syntax.Slots)}, module: module, isLibrary: module.IsModel,
		depth: outer.depth + 1,
	}
	// A module runs once, so it is never left half done, and its writes are never undone.
	abandoning, since := in.abandoning, in.Journal.Since
	in.abandoning, in.Journal.Since = nil, 0
	began := in.cost()
	in.block(statements)
	// Python would have run this before any of the calls that are running.
	if !module.IsModel {
		excuse(outer, in.cost().minus(began))
	}
	in.abandoning, in.Journal.Since = abandoning, since
	in.frame, in.Paths, in.InPass, in.tries, in.Building = outer, entry, pass, tries, building
}

// importKey is all that decides which module an import gives.
type importKey struct {
	importer           *py.Module
	name, full         string
	level, searchPaths int
}

func (in *Interp) execImport(s *syntax.Import) {
	f := in.frame
	name := s.Module
	if s.Member == "" && !s.Aliased {
		name, _, _ = strings.Cut(name, ".")
	}
	// Each name of one from-import is a statement of its own.
	if key := (importKey{f.module, name, s.Module, s.Level, len(in.searchPath)}); key != in.latestImport {
		imported := in.importModule(name, s.Module, s.Level, !f.isLibrary)
		in.latestImport, in.latestImported = key, imported
	}
	module := in.latestImported
	switch {
	case s.Member == "*":
		f.module.Stars = append(f.module.Stars, module)
		in.overrideByStar(f.module, module)
	case s.Member == "":
		in.bind(s.Target, module)
		in.runIfUnused(s)
	case s.Target.Scope == syntax.Global && in.Paths == guard.True && !f.isLibrary:
		in.bind(s.Target, in.lazySlab.Copy(py.Lazy{Name: s.Target.ID, From: module, Member: s.Member}))
	default:
		in.bind(s.Target, in.Attr(module, s.Member))
	}
}

// overrideByStar rebinds the constants that a star import defines anew, as a local settings file does.
func (in *Interp) overrideByStar(module *py.Module, star py.Value) {
	other, ok := star.(*py.Module)
	if !ok || other.IsModel {
		return
	}
	for _, e := range module.Globals.Entries {
		if name, _ := e.Key.(string); py.IsConstant(e.Value) && !strings.HasPrefix(name, "_") && in.loader.Binds(other.Name, name) {
			in.start(other, true)
			in.Put(module.Globals, name, cmp.Or(in.ownGlobal(other, name), e.Value))
		}
	}
}

// runIfUnused runs a module that the file never uses: it is imported for its effects.
func (in *Interp) runIfUnused(s *syntax.Import) {
	if in.frame.isLibrary {
		return
	}
	module, ok := in.importModule(s.Module, s.Module, 0, true).(*py.Module)
	if ok && !module.IsModel && !s.Aliased && !in.loader.Uses(in.frame.module.Name, s.Module[strings.LastIndexByte(s.Module, '.')+1:]) {
		in.start(module, true)
	}
}

// Import returns the module with an absolute name, as seen from the running project code.
func (in *Interp) Import(dotted string) py.Value { return in.importModule(dotted, dotted, 0, true) }

func (in *Interp) runningFile() string {
	if at := in.Here(); at != nil {
		return at.File.Path
	}
	return ""
}

// importModule resolves name, a prefix of the full name, which helps to choose among top-level packages.
func (in *Interp) importModule(name, full string, level int, forProject bool) py.Value {
	parts := strings.Split(name, ".")
	var at string
	var found bool
	switch {
	case level > 0:
		dir := in.runningFile()
		for range level {
			dir = path.Dir(dir)
		}
		if at, found = in.loader.Child(dir, ""); name == "" {
			parts = nil
		}
	case forProject:
		if at, found = in.loader.Top(full, in.runningFile(), in.searchPath); found {
			parts = parts[1:]
		}
	}
	if !found && level == 0 {
		return in.Installed(name)
	}
	for ; found && len(parts) > 0; parts = parts[1:] {
		at, found = in.loader.Child(packageDir(at), parts[0])
	}
	if !found {
		return in.Blame(in.Remember("module", in.runningFile(), name), precision.Unimported, name)
	}
	return in.ProjectModule(at)
}

func packageDir(module string) string {
	if path.Base(module) == "__init__.py" {
		return path.Dir(module)
	}
	return module
}
