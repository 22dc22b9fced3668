package source

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot is an immutable view of the file system under an editor's unsaved buffers.
// It reads on demand and keeps what it read. All paths given to it are absolute and clean.
type Snapshot struct {
	history  *history
	disk     *diskView
	overlays map[string]*overlay
}

type overlay struct {
	build func(fileKey) (*File, error)
	files memo[fileKey, loaded]
}

// NewSnapshot starts with the disk alone.
func NewSnapshot() *Snapshot {
	return &Snapshot{&history{latest: map[fileKey]version{}, folders: map[string]folderContent{}}, &diskView{}, map[string]*overlay{}}
}

// WithText puts an editor's text in the place of a file, which need not exist.
// The text of a .ipynb file is its JSON.
func (s *Snapshot) WithText(abs, text string) *Snapshot {
	return s.with(abs, func(key fileKey) (*File, error) {
		if IsNotebook(key.path) {
			return Decode(key.path, []byte(text))
		}
		if err := checkSize(int64(len(text)), key.sizeLimit); err != nil {
			return nil, err
		}
		return withAnyLineEnds(key.path, strings.TrimPrefix(text, utf8Mark)), nil
	})
}

// WithBytes is WithText for content that is still to be decoded.
func (s *Snapshot) WithBytes(abs string, raw []byte) *Snapshot {
	return s.with(abs, func(key fileKey) (*File, error) { return decode(key.path, raw, key.sizeLimit) })
}

// WithNotebook puts an editor's cells, of every kind, in the place of a .ipynb file. It keeps the slice.
func (s *Snapshot) WithNotebook(abs string, cells []Cell) *Snapshot {
	return s.with(abs, func(key fileKey) (*File, error) { return joinCells(key.path, cells) })
}

func (s *Snapshot) with(abs string, build func(fileKey) (*File, error)) *Snapshot {
	next := s.Without(abs)
	next.overlays[abs] = &overlay{build: build}
	return next
}

// Without drops the overlay of a file, which uncovers what the disk held when it was last read.
func (s *Snapshot) Without(abs string) *Snapshot {
	overlays := maps.Clone(s.overlays)
	delete(overlays, abs)
	return &Snapshot{s.history, s.disk, overlays}
}

// Refreshed looks at the disk anew, at the cost of one stat for each folder and each file that is read.
// Files whose content is the same keep their *File.
func (s *Snapshot) Refreshed() *Snapshot { return &Snapshot{s.history, &diskView{}, s.overlays} }

// Exists reports whether a path is on disk or has an overlay.
func (s *Snapshot) Exists(abs string) bool { return s.overlays[abs] != nil || s.stat(abs) != nil }

// IsFolder reports whether a path is a folder, or a link to one.
func (s *Snapshot) IsFolder(abs string) bool {
	info := s.stat(abs)
	return info != nil && info.IsDir()
}

func (s *Snapshot) stat(abs string) fs.FileInfo {
	return s.disk.stats.get(abs, func() fs.FileInfo {
		info, err := os.Stat(abs)
		if err != nil {
			return nil
		}
		return info
	})
}

// Read decodes a file outside any project; its Path is its base name.
func (s *Snapshot) Read(abs string) (*File, error) {
	return s.read(fileKey{abs, filepath.Base(abs), sizeLimit(abs)})
}

// ReadLarge is Read for a file that gradvet writes itself, and that may be far larger than source.
func (s *Snapshot) ReadLarge(abs string) (*File, error) {
	return s.read(fileKey{abs, filepath.Base(abs), MaxLargeSize})
}

func (s *Snapshot) read(key fileKey) (*File, error) {
	var result loaded
	if buffer := s.overlays[key.abs]; buffer != nil {
		result = buffer.files.get(key, func() loaded {
			file, err := buffer.build(key)
			if err != nil {
				return loaded{err: err}
			}
			return loaded{file: s.history.record(key, file, nil)}
		})
	} else {
		result = s.disk.files.get(key, func() loaded { return s.history.load(key) })
	}
	return result.file, result.err
}

func (s *Snapshot) list(root string, depth int) listing {
	return s.disk.listings.get(walkKey{root, depth}, func() listing { return s.history.walk(root, depth) })
}
