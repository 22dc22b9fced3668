package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"gradvet/internal/analysis"
	"gradvet/internal/source"
)

// Finder looks up the configuration of folders in one snapshot. It is not safe for concurrent use.
type Finder struct {
	snapshot *source.Snapshot
	rules    []*analysis.Analyzer
	byFolder map[string]*Config
}

// NewFinder validates rule names against rules.
func NewFinder(snapshot *source.Snapshot, rules []*analysis.Analyzer) *Finder {
	return &Finder{snapshot, rules, map[string]*Config{}}
}

// For finds the nearest configuration in or above an absolute folder, or else the defaults.
// Folders that share a file get the same pointer.
func (f *Finder) For(folder string) (*Config, error) {
	if found := f.byFolder[folder]; found != nil {
		return found, nil
	}
	found, err := f.in(folder)
	if err == nil && found == nil {
		found = &Config{}
		if parent := filepath.Dir(folder); parent != folder {
			found, err = f.For(parent)
		}
	}
	f.byFolder[folder] = found
	return found, err
}

func (f *Finder) in(folder string) (*Config, error) {
	for _, name := range []string{OwnFile, Pyproject} {
		if abs := filepath.Join(folder, name); f.snapshot.Exists(abs) {
			return f.read(abs)
		}
	}
	return nil, nil
}

// Load reads a file that the user named.
func (f *Finder) Load(abs string) (*Config, error) {
	found, err := f.read(abs)
	if err == nil && found == nil {
		return nil, &Error{Path: abs, Message: "has no [tool.gradvet] table"}
	}
	return found, err
}

func (f *Finder) read(abs string) (*Config, error) {
	file, err := f.snapshot.Read(abs)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{Path: abs, Message: "no such file"}
	}
	if err != nil {
		return nil, &Error{Path: abs, Message: err.Error()}
	}
	return Parse(abs, file.Text, f.rules)
}
