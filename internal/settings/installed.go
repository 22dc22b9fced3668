package settings

import (
	"os"
	"path/filepath"
	"strings"
)

// Installed reads the versions of PyTorch and its trainers from the metadata
// of the virtual or conda environment in a folder, which may be empty. It runs nothing.
func Installed(prefix string) Versions {
	versions := Versions{}
	if prefix == "" {
		return versions
	}
	// pip's packages override conda's, so they come first.
	folders := []string{filepath.Join(prefix, "Lib", "site-packages")}
	for _, name := range namesIn(filepath.Join(prefix, "lib")) {
		if strings.HasPrefix(name, "python") {
			folders = append(folders, filepath.Join(prefix, "lib", name, "site-packages"))
		}
	}
	for _, folder := range append(folders, filepath.Join(prefix, "conda-meta")) {
		for _, entry := range namesIn(folder) {
			name, release := splitMetadataName(entry)
			version, ok := ParseVersion(release)
			if _, known := versions[name]; ok && !known && isModelled(name) {
				versions[name] = Range{Min: version, Max: version}
			}
		}
	}
	return versions
}

func isModelled(name string) bool {
	switch name {
	case "torch", "transformers", "accelerate", "pytorch-lightning", "trl":
		return true
	}
	return false
}

// namesIn takes a folder that cannot be read as empty.
func namesIn(folder string) []string {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// splitMetadataName reads torch-2.1.0.dist-info, or conda's pytorch-lightning-2.1.0-pyh_0.json.
func splitMetadataName(entry string) (name, release string) {
	parts := strings.Split(entry, "-")
	switch filepath.Ext(entry) {
	case ".dist-info", ".egg-info":
		return normalName(parts[0]), parts[1]
	case ".json":
		return splitCondaName(entry)
	}
	return "", ""
}

// splitCondaName reads name-release-build.
func splitCondaName(archive string) (name, release string) {
	parts := strings.Split(archive, "-")
	if len(parts) < 3 {
		return "", ""
	}
	return normalName(strings.Join(parts[:len(parts)-2], "-")), parts[len(parts)-2]
}
