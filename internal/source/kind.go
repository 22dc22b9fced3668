package source

import (
	"path"
	"slices"
	"strings"
)

// IsCode reports whether a path names a Python file or a notebook.
func IsCode(name string) bool { return strings.HasSuffix(name, ".py") || IsNotebook(name) }

// IsNotebook reports whether a path names a Jupyter notebook.
func IsNotebook(name string) bool { return strings.HasSuffix(name, ".ipynb") }

// IsWanted reports whether a file of this name can bear on the analysis.
func IsWanted(name string) bool {
	switch path.Ext(name) {
	case ".py", ".ipynb", ".sh", ".bash", ".slurm", ".sbatch", ".pbs",
		".yaml", ".yml", ".json", ".toml", ".md", ".cfg", ".lock":
		return true
	case ".txt", ".in":
		lower := strings.ToLower(name)
		return strings.Contains(lower, "requirement") || strings.Contains(lower, "constraint")
	}
	return path.Base(name) == "Pipfile" || IsDockerfile(name)
}

// IsDockerfile reports whether a path names a Dockerfile, such as Dockerfile.gpu or train.dockerfile.
func IsDockerfile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "dockerfile" || base == "containerfile" || strings.HasPrefix(base, "dockerfile.") || strings.HasSuffix(base, ".dockerfile")
}

// IsTest reports whether pytest would collect a file, or it lies among such.
func IsTest(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	return slices.Contains(folders, "tests") || slices.Contains(folders, "test") ||
		strings.HasSuffix(file, "_test.py") || strings.HasPrefix(path.Base(file), "test_")
}
