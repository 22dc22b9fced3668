package project

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"gradvet/internal/models"
	"gradvet/internal/python/eval"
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
	files map[string]*source.File
	// answers holds, by question, a test of whether another state of the project gives the same answer.
	answers map[any]func(*Index) bool
	// Settings holds the configuration files that were loaded, each with why it cannot be used, or nil.
	Settings map[string]error
}

// NewReader returns a reader that has read nothing yet.
func (x *Index) NewReader() *Reader {
	return &Reader{x, Reads{map[string]*source.File{}, map[any]func(*Index) bool{}, map[string]error{}}}
}

// Paths yields the files that the run read.
func (r Reads) Paths(yield func(string) bool) {
	for path := range r.files {
		if !yield(path) {
			return
		}
	}
}

// StillHold reports whether a run would read the same in another index of the same layout.
func (r Reads) StillHold(x *Index) bool {
	for path, file := range r.files {
		if x.current(path) != file {
			return false
		}
	}
	for _, holds := range r.answers {
		if !holds(x) {
			return false
		}
	}
	return true
}

// Ask answers a question about the project as a whole, and notes that the run depends on the answer.
func Ask[T comparable](r *Reader, question any, answer func(*Index) T) T {
	given := answer(r.Index)
	if r.Reads.answers[question] == nil {
		r.Reads.answers[question] = func(x *Index) bool { return answer(x) == given }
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
	r.Reads.files[path] = r.current(path)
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

// Mentions implements eval.Loader.
func (r *Reader) Mentions(path, text string) bool {
	file := r.code(path)
	return file != nil && strings.Contains(file.Text, text)
}

// Model implements eval.Loader.
func (r *Reader) Model(dotted string) *eval.Model { return models.Find(dotted) }

// Definers implements eval.Loader.
func (r *Reader) Definers(name string) []string {
	found := r.Index.Definers(name)
	r.Reads.answers[name] = func(x *Index) bool { return slices.Equal(x.Definers(name), found) }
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
	var found []string
	for _, name := range r.paths {
		if strings.Count(end, "/") > 1 && strings.HasSuffix("/"+name, end) {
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

// Compose implements host.Files.
func (r *Reader) Compose(dir, name string, overrides []settings.Word) *settings.Value {
	own := r.NewReader()
	composed, _ := settings.ComposeHydra(own, dir, name, overrides)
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
	return shared(r, "pins "+dir, func(own *Reader) settings.Versions { return settings.Pins(own, dir) })
}
