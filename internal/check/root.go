package check

import (
	"os"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/source"
)

var (
	repositoryMarkers = []string{".git", ".hg"}
	rootMarkers       = []string{".git", ".hg", config.Pyproject, "setup.py"}
	// weakMarkers also lie in the subfolders of a project, so they count only where no other marker is found.
	weakMarkers = []string{config.OwnFile, "setup.cfg", "requirements.txt", "environment.yml", "environment.yaml"}
)

// loneFileDepth bounds the search for the modules of a file that lies in no project.
const loneFileDepth = 4

// root is the folder of a project.
type root struct {
	abs string
	// depth limits the levels of folders; 0 does not.
	depth int
}

// findRoot finds the project of a named path. If only a package shows where that is, it returns
// the package's folder too: the folders beside it may hold anything, and are left out.
func findRoot(snapshot *source.Snapshot, abs string) (_ root, topPackage string) {
	folder := abs
	if !snapshot.IsFolder(abs) {
		folder = filepath.Dir(abs)
	}
	for _, markers := range [][]string{rootMarkers, weakMarkers} {
		if marked, ok := nearestWith(snapshot, folder, markers); ok {
			return root{abs: marked}, ""
		}
	}
	if folder != abs && source.IsWanted(abs) && !source.IsCode(abs) {
		// Settings often have a folder of their own, beside the code that uses them.
		for !isGeneralFolder(filepath.Dir(folder)) && !slices.ContainsFunc(snapshot.Tree(folder, loneFileDepth, nil).Paths(), source.IsCode) {
			folder = filepath.Dir(folder)
		}
	}
	for !isGeneralFolder(folder) && snapshot.Exists(filepath.Join(folder, "__init__.py")) {
		topPackage, folder = folder, filepath.Dir(folder)
	}
	switch {
	case folder == abs:
		return root{abs: abs}, ""
	case isGeneralFolder(folder) || topPackage != "":
		return root{folder, 1}, topPackage
	}
	return root{folder, loneFileDepth}, ""
}

// nearestWith looks upwards for a folder with one of the markers.
func nearestWith(snapshot *source.Snapshot, folder string, markers []string) (string, bool) {
	for ; !isGeneralFolder(folder); folder = filepath.Dir(folder) {
		if slices.ContainsFunc(markers, func(name string) bool { return snapshot.Exists(filepath.Join(folder, name)) }) {
			return folder, true
		}
	}
	return "", false
}

// isGeneralFolder reports whether a folder holds unrelated things, whatever markers lie about in it.
func isGeneralFolder(folder string) bool {
	home, _ := os.UserHomeDir()
	name := filepath.Base(folder)
	return folder == filepath.Dir(folder) || folder == filepath.Clean(home) || folder == filepath.Clean(os.TempDir()) ||
		folder == "/tmp" || name == "site-packages" || name == "dist-packages"
}
