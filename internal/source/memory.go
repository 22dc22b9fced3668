package source

import (
	"io/fs"
	"maps"
	"slices"
)

// Memory is a Project held in memory, by path.
type Memory map[string]*File

// InMemory builds a project from decoded texts.
func InMemory(texts map[string]string) Memory {
	project := Memory{}
	for path, text := range texts {
		project[path] = NewFile(path, text)
	}
	return project
}

// Paths implements Project.
func (m Memory) Paths() []string { return slices.Sorted(maps.Keys(m)) }

// Read implements Project.
func (m Memory) Read(path string) (*File, error) {
	if file, ok := m[path]; ok {
		return file, nil
	}
	return nil, fs.ErrNotExist
}
