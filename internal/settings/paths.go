package settings

import (
	"iter"
	"path"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// pathList is a project's sorted paths. The root folder is ".".
type pathList []string

func (l pathList) has(file string) bool {
	_, found := slices.BinarySearch(l, file)
	return found
}

func (l pathList) withPrefix(prefix string) pathList {
	start, _ := slices.BinarySearch(l, prefix)
	count, _ := slices.BinarySearch(l[start:], prefix+"\xff")
	return l[start : start+count]
}

// under lists the files in a folder and in those below it.
func (l pathList) under(dir string) pathList {
	if dir == "." {
		return l
	}
	return l.withPrefix(dir + "/")
}

// in lists the files of the folder itself.
func (l pathList) in(dir string) (files []string) {
	for rest := l.under(dir); len(rest) > 0; {
		name := rest[0]
		if dir != "." {
			name = name[len(dir)+1:]
		}
		if slash := strings.IndexByte(name, '/'); slash >= 0 {
			rest = rest[max(1, len(rest.under(rest[0][:len(rest[0])-len(name)+slash]))):]
		} else {
			files, rest = append(files, rest[0]), rest[1:]
		}
	}
	return files
}

// onlyEndingIn returns the file whose path ends in the given folders and name, if just one does.
func (l pathList) onlyEndingIn(suffix string) (file string, ok bool) {
	for _, candidate := range l {
		if rest, found := strings.CutSuffix(candidate, suffix); found && (rest == "" || rest[len(rest)-1] == '/') {
			if ok {
				return "", false
			}
			file, ok = candidate, true
		}
	}
	return file, ok
}

// upwards yields a folder and then each of its ancestors.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Clean(dir); yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// FindFiles lists the project's files that a path from a command line may name.
// It looks from dir, then from each ancestor. A * stands for any text without a slash.
func FindFiles(p source.Project, dir, pattern string) (files []string) {
	paths := pathList(p.Paths())
	for base := range upwards(dir) {
		full := path.Join(base, pattern)
		prefix, _, _ := strings.Cut(full, "*")
		for _, file := range paths.withPrefix(prefix) {
			if matched, _ := path.Match(full, file); matched || file == full {
				files = append(files, file)
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files
}
