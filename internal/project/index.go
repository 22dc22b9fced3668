// Package project answers questions about a source tree as a whole: where an
// import leads, what a file holds, how a script is started. It parses on demand,
// and keeps what it learnt of a file for as long as the file is unchanged.
package project

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Index describes one state of a project. It is safe for concurrent use.
type Index struct {
	source.Project
	*layout
	// Files lists the Python files and notebooks that could be read, in order of path.
	Files []*File
	// Unreadable gives the reason for each of the others.
	Unreadable map[string]error

	byPath   map[string]*File
	scripts  []*source.File
	drivers  []*File
	consoles []settings.ConsoleScript
	// allLaunches and launches are by script; the latter holds those that are worth a run.
	allLaunches, launches map[string][]*settings.Launch
	// preferred is sorted.
	preferred      []string
	configs, memos sync.Map
	parsed         settings.ParsedFiles
}

// Open indexes a project. The previous index of the same project, which may be nil, lends what is still valid.
func Open(project source.Project, src []string, previous *Index) *Index {
	index := &Index{Project: project, byPath: map[string]*File{}, Unreadable: map[string]error{}}
	if previous != nil && slices.Equal(previous.paths, project.Paths()) && slices.Equal(previous.src, src) {
		index.layout = previous.layout
	} else {
		index.layout = newLayout(project.Paths(), src)
	}
	files, errs := make([]*File, len(index.code)), make([]error, len(index.code))
	Parallel(len(index.code), func(i int) {
		text, err := project.Read(index.code[i])
		if errs[i] = err; err != nil {
			return
		}
		if previous != nil {
			if known := previous.byPath[text.Path]; known != nil && known.File == text {
				files[i] = known
				return
			}
		}
		files[i] = newFile(text)
	})
	for i, file := range files {
		if file == nil {
			index.Unreadable[index.code[i]] = errs[i]
			continue
		}
		index.Files, index.byPath[file.Path] = append(index.Files, file), file
	}
	index.readLaunches(previous)
	return index
}

// SameLayout reports whether two indexes list the same paths.
func (x *Index) SameLayout(other *Index) bool { return other != nil && x.layout == other.layout }

// File returns the Python file or notebook at a path, or nil.
func (x *Index) File(path string) *File { return x.byPath[path] }

// Parallel calls work for each number below count, on all processors. A panic in work becomes the caller's.
func Parallel(count int, work func(int)) {
	next := make(chan int, count)
	for i := range count {
		next <- i
	}
	close(next)
	var workers sync.WaitGroup
	var failure atomic.Value
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			for i := range next {
				work(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
}

// Shared computes something of a state of the project once. The key names the computation.
func Shared[T any](x *Index, key any, compute func() T) T {
	once, ok := x.memos.Load(key)
	if !ok {
		once, _ = x.memos.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
