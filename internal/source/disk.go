package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

var errNotRegular = errors.New("not a regular file")

// Reason strips the operation and the path from a file system error, for a message that names the file itself.
func Reason(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// IsUnreadable tells an error of Read that comes from the file system from one about the file's content.
func IsUnreadable(err error) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromSystem || errors.Is(err, errNotRegular)
}

func exists(abs string) bool {
	_, err := os.Lstat(abs)
	return err == nil
}

// readRegular reads a file within a size limit. It never opens a pipe or a device, which could block.
func readRegular(abs string, limit int64) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(abs)
	if err != nil {
		return nil, nil, Reason(err)
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errNotRegular
	}
	if err := checkSize(info.Size(), limit); err != nil {
		return nil, nil, err
	}
	file, err := os.Open(abs)
	if err != nil {
		return nil, nil, Reason(err)
	}
	defer func() { _ = file.Close() }()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, nil, Reason(err)
	}
	return content.Bytes(), info, nil
}

// memo computes each key's value once, and different keys in parallel.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

// fileKey names a file within one project: the same file has another Path in another.
type fileKey struct {
	abs, path string
	sizeLimit int64
}

type loaded struct {
	file *File
	err  error
}

type walkKey struct {
	root  string
	depth int
}

// diskView remembers each answer of the file system, so that a snapshot never contradicts itself.
type diskView struct {
	files    memo[fileKey, loaded]
	listings memo[walkKey, listing]
	stats    memo[string, fs.FileInfo]
}

// history holds the latest content of each file for all the snapshots that derive from one another.
type history struct {
	mu      sync.Mutex
	latest  map[fileKey]version
	folders map[string]folderContent
	// oneLarge keeps parallel readers from holding several huge notebooks at once.
	oneLarge sync.Mutex
}

type version struct {
	file *File
	// stored is the state of the file on disk, if that can vouch for the content.
	stored fs.FileInfo
}

// isSettled allows for the coarsest clock of a common file system: a younger file may change again unnoticed.
func isSettled(info fs.FileInfo) bool { return time.Since(info.ModTime()) > 2*time.Second }

func (h *history) load(key fileKey) loaded {
	h.mu.Lock()
	known := h.latest[key]
	h.mu.Unlock()
	if known.stored != nil || IsNotebook(key.path) {
		now, err := os.Stat(key.abs)
		if err == nil && unchanged(known.stored, now) {
			return loaded{file: known.file}
		}
		if err == nil && now.Size() > 4*MaxSourceSize {
			h.oneLarge.Lock()
			defer h.oneLarge.Unlock()
		}
	}
	raw, info, err := readRegular(key.abs, key.sizeLimit)
	var file *File
	if err == nil {
		file, err = decode(key.path, raw, key.sizeLimit)
	}
	if err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.latest, key)
		return loaded{err: err}
	}
	if !isSettled(info) {
		info = nil
	}
	return loaded{file: h.record(key, file, info)}
}

func unchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// record returns the previous File if the content is the same.
func (h *history) record(key fileKey, file *File, stored fs.FileInfo) *File {
	file.Abs = key.abs
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.latest[key].file; known != nil && known.sameContent(file) {
		file = known
	}
	h.latest[key] = version{file, stored}
	return file
}
