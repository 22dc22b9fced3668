package fix

import (
	"bytes"
	"crypto/rand"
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

// WriteFile creates or replaces a file. It keeps the mode and the owner, and writes through links of either kind.
func WriteFile(abs string, content []byte) error {
	return replace(abs, content, func(string) error { return nil })
}

// replace calls lastCheck just before the new content takes the file's place.
func replace(abs string, content []byte, lastCheck func(target string) error) (err error) {
	defer func() { err = source.Reason(err) }()
	target, err := LinkTarget(abs)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666) // The system applies the umask.
	existing, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !existing.Mode().IsRegular():
		return errors.New("not a regular file")
	case existing.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	case hasOtherNames(target, existing):
		if err := lastCheck(target); err != nil {
			return err
		}
		return overwrite(target, content)
	default:
		mode = 0o600
	}
	name := filepath.Join(filepath.Dir(target), ".gradvet-"+rand.Text()+".tmp")
	temporary, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(temporary, content, existing); err == nil {
		err = lastCheck(target)
	}
	if err == nil {
		err = os.Rename(name, target)
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}

// LinkTarget follows the symbolic links of an absolute path, also to a file that does not exist yet.
func LinkTarget(abs string) (string, error) {
	for {
		// This also ends a cycle of links, with another error.
		if target, err := filepath.EvalSymlinks(abs); !errors.Is(err, fs.ErrNotExist) {
			return target, err
		}
		folder, name := filepath.Split(abs)
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil {
			return "", err
		}
		next, _ := os.Readlink(abs)
		if next == "" {
			return filepath.Join(folder, name), nil
		}
		if abs = next; !filepath.IsAbs(next) {
			// Join would resolve a ".." before the link that precedes it.
			abs = folder + string(filepath.Separator) + next
		}
	}
}

func fill(file *os.File, content []byte, existing fs.FileInfo) error {
	_, err := file.Write(content)
	if existing != nil {
		keepOwner(file, existing)
		err = errors.Join(err, file.Chmod(existing.Mode()))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// overwrite changes a file in place, because a new one would part it from its other hard links.
// If that fails, as on a full disk, it puts the old content back.
func overwrite(target string, content []byte) error {
	old, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	store := func(content []byte) error {
		if _, err := file.WriteAt(content, 0); err != nil {
			return err
		}
		return errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	if err = store(content); err != nil {
		err = errors.Join(err, store(old))
	}
	return errors.Join(err, file.Close())
}
