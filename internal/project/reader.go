package project

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"gradvet/internal/models"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Reader is one run's access to the project. It notes what the run depends on.
type Reader struct {
	*Index
	Reads Reads
}

// Reads is all that a run learnt from a project, beyond its paths.
type Reads struct {
	// files holds what was read as data, and code what was read as a tree.
	files, code map[string]*source.File
	// answers holds, by question, a test of whether another state of the project gives the same answer.
	answers map[any]func(x *Index, question any) bool
	// Settings holds the configuration files that were loaded, each with why it cannot be used, or nil.
	Settings map[string]error
}

// NewReader returns a reader that has read nothing yet.
func (x *Index) NewReader() *Reader {
	return &Reader{x, Reads{
		files: map[string]*source.File{}, code: map[string]*source.File{}, answers: map[any]func(*Index, any) bool{}, Settings: map[string]error{},
	}}
}

// Paths yields the files that the run read.
func (r Reads) Paths(yield func(string) bool) {
	for path := range r.code {
		if !yield(path) {
			return
		}
	}
	for path := range r.files {
		if _, isCode := r.code[path]; !isCode && !yield(path) {
			return
		}
	}
}

// In carries the reads over to another index of the same layout, and lists the moves of the code among them.
// It fails if any other file has changed.
func (r Reads) In(x *Index, moves Moves) (_ Reads, moved []*Move, ok bool) {
	for path, file := range r.files {
		if x.current(path) != file {
			return r, nil, false
		}
	}
	for path, file := range r.code {
		if move := moves[file]; move != nil {
			moved = append(moved, move)
		} else if x.current(path) != file {
			return r, nil, false
		}
	}
	if len(moved) > 0 {
		r = r.moved(moves, moved)
	}
	return r, moved, true
}

// AnswersHold reports whether the project as a whole gives the same answers in another index.
func (r Reads) AnswersHold(x *Index) bool {
	for question, holds := range r.answers {
		if !holds(x, question) {
			return false
		}
	}
	return true
}

func (r Reads) moved(all Moves, own []*Move) Reads {
	answers := r.answers
	r.code, r.answers = maps.Clone(r.code), make(map[any]func(*Index, any) bool, len(answers))
	for _, move := range own {
		r.code[move.To.Path] = move.To.File
	}
	for question, holds := range answers {
		if node, ok := question.(syntax.Node); ok {
			question = all.Node(node)
		}
		r.answers[question] = holds
	}
	return r
}

// Ask answers a question about the project as a whole, and notes that the run depends on the answer. A type of question has one way of answering.
func Ask[Q, T comparable](r *Reader, question Q, answer func(*Index, Q) T) T {
	given := answer(r.Index, question)
	if r.Reads.answers[question] == nil {
		r.Reads.answers[question] = func(x *Index, question any) bool { return answer(x, question.(Q)) == given }
	}
	return given
}

func (x *Index) current(path string) *source.File {
	if file := x.byPath[path]; file != nil {
		return file.File
	}
	file, _ := x.Read(path)
	return file
}

// Read implements source.Project.
func (r *Reader) Read(path string) (*source.File, error) {
	file, err := r.Index.Read(path)
	r.Reads.files[path] = file
	return file, err
}

func (r *Reader) code(path string) *File {
	if !source.IsCode(path) {
		return nil
	}
	r.Reads.code[path] = r.current(path)
	return r.File(path)
}

// Parse implements eval.Loader.
func (r *Reader) Parse(path string) *syntax.Module {
	file := r.code(path)
	if file == nil {
		return nil
	}
	module, _ := file.Parse()
	return module
}

// Model implements eval.Loader.
func (r *Reader) Model(dotted string) *py.Model { return models.Find(dotted) }

// Definers implements eval.Loader.
func (r *Reader) Definers(name string) []string {
	found := r.Index.Definers(name)
	r.Reads.answers[name] = func(x *Index, _ any) bool { return slices.Equal(x.Definers(name), found) }
	return found
}

// Find implements host.Files. A leading * stands for any folder.
func (r *Reader) Find(pattern, dir string) []string {
	if found := settings.FindFiles(r.Index, dir, pattern); len(found) > 0 {
		return found
	}
	if !strings.Contains(pattern, "*") {
		r.seek(path.Join(dir, pattern))
		r.seek(path.Clean(pattern))
	}
	// The working folder is often not what it seems, so try the path's end.
	end := "/" + strings.TrimLeft(path.Clean(strings.TrimPrefix(pattern, "*")), "./")
	if strings.Count(end, "/") == 1 {
		return nil
	}
	var found []string
	for _, name := range r.paths {
		if name == end[1:] || strings.HasSuffix(name, end) {
			found = append(found, name)
		}
	}
	return found
}

// shared computes something of the project once for all runs, and notes for each what that read.
func shared[T any](r *Reader, key string, compute func(*Reader) T) T {
	entry, ok := r.configs.Load(key)
	if !ok {
		entry, _ = r.configs.LoadOrStore(key, sync.OnceValues(func() (T, Reads) {
			reader := r.NewReader()
			return compute(reader), reader.Reads
		}))
	}
	result, reads := entry.(func() (T, Reads))()
	maps.Copy(r.Reads.files, reads.files)
	maps.Copy(r.Reads.Settings, reads.Settings)
	return result
}

// Load implements host.Files.
func (r *Reader) Load(path string) *settings.Value {
	return shared(r, "file "+path, func(own *Reader) *settings.Value {
		loaded, _ := settings.Load(own, path)
		own.noteSettings(own.Reads, loaded)
		return loaded
	})
}

// UseAsSettings implements host.Files.
func (r *Reader) UseAsSettings(path string) { r.Reads.Settings[path] = nil }

// Compose implements host.Files.
func (r *Reader) Compose(application settings.Hydra) *settings.Value {
	own := r.NewReader()
	application.Parsed = &r.parsed
	composed, _ := application.Compose(own)
	maps.Copy(r.Reads.files, own.Reads.files)
	r.noteSettings(own.Reads, composed)
	return composed
}

// noteSettings records the files that a configuration was built from. Only one that is not whole can have a broken file.
func (r *Reader) noteSettings(builtFrom Reads, built *settings.Value) {
	for path := range builtFrom.files {
		if r.Reads.Settings[path] = nil; built == nil || built.Partial {
			r.Reads.Settings[path] = settings.Fault(r.Index, path)
		}
	}
}

// Pins returns the versions that the project asks for, for code in a folder.
func (r *Reader) Pins(dir string) settings.Versions {
	return settings.Pins(dir, func(folder string) settings.FolderPins {
		return shared(r, "pins "+folder, func(own *Reader) settings.FolderPins { return settings.PinsIn(own, folder) })
	})
}
