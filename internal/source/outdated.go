package source

import (
	"io/fs"
	"maps"
	"slices"
)

// Outdated asks the disk again all that the snapshot has asked it, and reports whether any answer differs.
// Files that nobody read, such as a running job's logs, may change freely.
func (s *Snapshot) Outdated() bool {
	now := s.Refreshed()
	return s.disk.stats.any(func(abs string, _ fs.FileInfo) bool {
		return now.Exists(abs) != s.Exists(abs) || now.IsFolder(abs) != s.IsFolder(abs)
	}) || s.disk.files.any(func(key fileKey, was loaded) bool {
		if s.overlays[key.abs] != nil {
			return false
		}
		is := s.history.load(key)
		if is.err != nil || was.err != nil {
			return is.err == nil || was.err == nil || is.err.Error() != was.err.Error()
		}
		return is.file != was.file && !is.file.sameContent(was.file)
	}) || s.disk.listings.any(func(key walkKey, was listing) bool {
		is := now.list(key.root, key.depth)
		return !slices.Equal(is.paths, was.paths) || !maps.Equal(is.hidden, was.hidden)
	})
}

// any reports whether a test holds for some key that was asked for.
func (m *memo[K, V]) any(test func(K, V) bool) bool {
	m.mu.Lock()
	values := maps.Clone(m.values)
	m.mu.Unlock()
	for key, value := range values {
		if test(key, value()) {
			return true
		}
	}
	return false
}
