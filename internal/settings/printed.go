package settings

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// LaunchesOf reads a command that was run on some machine, in some folder. Its own words have no place.
func LaunchesOf(p source.Project, command string) []Launch {
	paths := pathList(p.Paths())
	words := strings.Fields(command)
	program := slices.IndexFunc(words, func(word string) bool { return isScript(unquoted(word)) || path.Ext(unquoted(word)) == ".py" })
	if program < 0 {
		return printedLaunches(p, paths, command)
	}
	for i, word := range words[program+1:] {
		flag, value, _ := strings.Cut(word, "=")
		if files := paths.closestTo(unquoted(word)); len(files) == 1 && isForeign(word) {
			words[program+1+i] = files[0]
		} else if files := paths.closestTo(unquoted(value)); len(files) == 1 && isForeign(value) {
			words[program+1+i] = flag + "=" + files[0]
		}
	}
	var launches []Launch
	scripts := paths.closestTo(unquoted(words[program]))
	for _, script := range scripts[:min(len(scripts), maxVariants)] {
		words[program] = "'" + script + "'"
		launches = append(launches, printedLaunches(p, paths, strings.Join(words, " "))...)
	}
	return launches
}

func unquoted(word string) string { return strings.Trim(word, `'"`) }

// isForeign reports whether a word is an absolute path, which means nothing on this machine.
func isForeign(word string) bool {
	word = unquoted(word)
	return strings.HasPrefix(word, "/") || strings.Index(word, ":/") == 1
}

// closestTo lists the files that share the longest ending with a path.
func (l pathList) closestTo(name string) (files []string) {
	for rest, more := path.Clean(name), true; more && len(files) == 0; _, rest, more = strings.Cut(rest, "/") {
		if l.has(rest) {
			return []string{rest}
		}
		for _, file := range l {
			if strings.HasSuffix(file, "/"+rest) {
				files = append(files, file)
			}
		}
	}
	return files
}

func printedLaunches(p source.Project, paths pathList, command string) []Launch {
	file := source.NewFile(typedName, command)
	sh := &shell{project: p, paths: paths, entry: file, file: file}
	sh.runScript(file, &state{})
	return withoutPlacesIn(file, sh.found.launches)
}

// typedName names the text of a command that stands in no file.
const typedName = "command.sh"

func withoutPlacesIn(file *source.File, launches []Launch) []Launch {
	unplace := func(at *source.Span) {
		if at.File == file {
			*at = source.Span{}
		}
	}
	for i := range launches {
		launch := &launches[i]
		unplace(&launch.At)
		for j := range launch.Args {
			unplace(&launch.Args[j].At)
		}
		for name, word := range launch.Env {
			unplace(&word.At)
			launch.Env[name] = word
		}
	}
	return launches
}
