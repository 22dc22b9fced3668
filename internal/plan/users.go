package plan

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// mostUsers is where the search for users stops, as it would cost more than it saves.
const mostUsers = 200

// Files is a set of a project's files. Nil stands for all.
type Files map[*project.File]bool

// Has reports whether a file is in the set.
func (f Files) Has(file *project.File) bool { return f == nil || f[file] }

// Users returns the files whose roots can touch one of the named files: those themselves, the scripts that they launch,
// and all that may import them. It returns nil if any root might, as when a file is a configuration or is loaded by a string.
func Users(index *project.Index, named []string) Files {
	if len(named) == 0 || len(named) > mostUsers {
		return nil
	}
	var queue []*project.File
	for _, name := range named {
		if file := index.File(name); file != nil {
			queue = append(queue, file)
		} else if !slices.Contains([]string{".md", ".sh"}, path.Ext(name)) {
			return nil
		}
	}
	queue = append(queue, launchedFrom(index, named)...)
	users := Files{}
	for ; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if users[file] {
			continue
		}
		users[file] = true
		found, areAll := directUsers(index, file)
		if !areAll || len(users) > mostUsers {
			return nil
		}
		queue = append(queue, found...)
	}
	return users
}

// launchedFrom lists the scripts that have a launch to which one of the files contributes.
func launchedFrom(index *project.Index, paths []string) []*project.File {
	isNamed := func(name string) bool { return slices.Contains(paths, name) }
	return slices.DeleteFunc(slices.Clone(index.Files), func(script *project.File) bool {
		return !slices.ContainsFunc(index.AllLaunches(script.Path), func(launch *settings.Launch) bool {
			return slices.ContainsFunc(launch.Sources(), isNamed)
		})
	})
}

// directUsers goes by a module's last name, so it also finds the users of its namesakes.
func directUsers(index *project.Index, file *project.File) (found []*project.File, areAll bool) {
	if source.IsNotebook(file.Path) {
		return nil, true
	}
	m, isEntry := newImportable(file), standsAlone(index, file)
	isImported := false
	for _, other := range index.Files {
		switch {
		case other == file:
		case m.isImportedBy(other):
			found, isImported = append(found, other), true
		case other.MayName(m.name) && m.isSpeltIn(other.Text):
			return nil, false
		case m.mayBeLookedUpBy(other, isEntry) || mayGuessMethodOf(index, file, other):
			found = append(found, other)
		}
	}
	// What is neither run nor imported is loaded in a way that no statement shows.
	return found, (isEntry || isImported) && !m.isInSettings(index)
}

// standsAlone reports whether a file is surely written to be run. A configuration in Python may work at its top level too.
func standsAlone(index *project.Index, file *project.File) bool {
	return source.IsTest(file.Path) || len(index.AllLaunches(file.Path)) > 0 ||
		isProgram(index, file) && (len(BackwardsIn(file)) > 0 || file.MayName(mainWord))
}

// importable is a file as other files can name it.
type importable struct {
	file *project.File
	// name is the module's last name, and parent that of the folder dir around it.
	name, parent project.Word
	dir          string
	// spellings are the dotted names by which a string can stand for the module or for one of its definitions.
	spellings []string
}

func newImportable(file *project.File) importable {
	stem := strings.TrimSuffix(strings.TrimSuffix(file.Path, ".py"), "/__init__")
	name, dir := path.Base(stem), path.Dir(stem)
	m := importable{file, project.NewWord(name), project.NewWord(path.Base(dir)), dir, []string{path.Base(dir) + "." + name}}
	for _, defined := range summary.OfModule(file.Tree()).GlobalsWritten {
		m.spellings = append(m.spellings, name+"."+defined, name+":"+defined)
	}
	return m
}

// isImportedBy also counts a file that imports the package around the module, and may read the module from that.
func (m importable) isImportedBy(other *project.File) bool {
	if own, isPackage := strings.CutSuffix(m.file.Path, "__init__.py"); isPackage && strings.HasPrefix(other.Path, own) {
		return true
	}
	if !other.MayName(m.name) {
		return false
	}
	imported := project.Memo(other, "imported names", importedNames)
	return imported[m.name.Text] || imported[m.parent.Text]
}

// importedNames gathers each part of the names in a file's import statements.
func importedNames(file *project.File) map[string]bool {
	imports := slices.Clone(summary.OfModule(file.Tree()).Imports)
	for _, function := range file.FunctionsNaming(project.NewWord("import")) {
		imports = append(imports, summary.Of(function).Imports...)
	}
	names := map[string]bool{}
	for _, statement := range imports {
		for _, part := range append(strings.Split(statement.Module, "."), statement.Member) {
			names[part] = true
		}
	}
	return names
}

// mayBeLookedUpBy reports whether a file imports by computed names, and has a part of the module's.
func (m importable) mayBeLookedUpBy(other *project.File, isEntry bool) bool {
	isNear := other.MayName(m.name) || !isEntry && (other.MayName(m.parent) || path.Dir(other.Path) == m.dir)
	return isNear && callsByLookup(other)
}

func (m importable) isSpeltIn(text string) bool {
	return strings.Contains(text, m.name.Text) && slices.ContainsFunc(m.spellings, func(spelling string) bool { return strings.Contains(text, spelling) })
}

// isInSettings reports whether a configuration file, or an argument of another script, names the module.
func (m importable) isInSettings(index *project.Index) bool {
	namesIt := func(word settings.Word) bool {
		return strings.HasSuffix(word.Text, path.Base(m.file.Path)) || m.isSpeltIn(word.Text)
	}
	return slices.ContainsFunc(index.Paths(), func(name string) bool {
		if source.IsCode(name) {
			return name != m.file.Path && slices.ContainsFunc(index.AllLaunches(name), func(launch *settings.Launch) bool {
				return slices.ContainsFunc(launch.Args, namesIt)
			})
		}
		if !settings.IsConfig(name) {
			return false
		}
		config, err := index.Read(name)
		return err == nil && m.isSpeltIn(config.Text)
	})
}

// mayGuessMethodOf reports whether a call in another file may be taken for one of a file's methods that train.
func mayGuessMethodOf(index *project.Index, file, other *project.File) bool {
	for function := range BackwardsIn(file) {
		if function != nil && function.Class != nil && other.MayName(project.NewWord(function.Name)) &&
			nearest(trainingMethods(index)[function.Name], other.Path).file == file.Path {
			return true
		}
	}
	return false
}
