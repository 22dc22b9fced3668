package fix

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gradvet/internal/source"
)

// Write stores the change, unless the file no longer holds Before.
func (c Change) Write() error {
	return replace(c.Abs, c.After, func(target string) error {
		now, err := os.ReadFile(target)
		// A link and its target get the same change twice.
		if err == nil && !bytes.Equal(now, c.Before) && !bytes.Equal(now, c.After) {
			return source.ErrChanged
		}
		return err
	})
}

// WriteFile creates or replaces a file in one step. It keeps the mode and the owner, and writes through links.
func WriteFile(abs string, content []byte) error {
	return replace(abs, content, func(string) error { return nil })
}

// replace calls lastCheck just before the new content takes the file's place.
func replace(abs string, content []byte, lastCheck func(target string) error) (err error) {
	defer func() { err = source.Reason(err) }()
	target, err := filepath.EvalSymlinks(abs)
	if errors.Is(err, fs.ErrNotExist) {
		target = abs
	} else if err != nil {
		return err
	}
	existing, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !existing.Mode().IsRegular():
		return errors.New("not a regular file")
	case existing.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	}
	temporary, err := os.CreateTemp(filepath.Dir(target), ".gradvet-*.tmp")
	if err != nil {
		return err
	}
	if err = fill(temporary, content, existing); err == nil {
		err = lastCheck(target)
	}
	if err == nil {
		err = os.Rename(temporary.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
	}
	return err
}

func fill(file *os.File, content []byte, existing fs.FileInfo) error {
	mode := fs.FileMode(0o644)
	if existing != nil {
		mode = existing.Mode()
		keepOwner(file, existing)
	}
	_, err := file.Write(content)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
