package settings

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// pinReader is a kind of file that states versions. Its name is in lower case and relative to the project's folder.
type pinReader struct {
	takes func(name string) bool
	read  func(source.Project, *source.File, Versions)
}

// alone adapts the reader of a format that includes no other file.
func alone(read func(*source.File, Versions)) func(source.Project, *source.File, Versions) {
	return func(_ source.Project, file *source.File, pins Versions) { read(file, pins) }
}

func named(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

func containing(extensions []string, words ...string) func(string) bool {
	return func(name string) bool {
		return slices.Contains(extensions, path.Ext(name)) &&
			slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
}

// declarations start with what is closest to the environment that the authors run.
var declarations = []pinReader{
	{named("uv.lock", "poetry.lock", "pdm.lock"), alone(readLock)},
	{containing([]string{".toml"}, "pylock."), alone(readLock)},
	{named("pipfile.lock"), alone(readPipfileLock)},
	{named("pixi.lock"), alone(readPixiLock)},
	{named("requirements.txt"), readRequirements},
	{containing([]string{".yml", ".yaml"}, "env", "conda"), alone(readCondaEnvironment)},
	{named("pyproject.toml", "pipfile", "pixi.toml"), alone(readTOMLRequirements)},
	{named("setup.py"), alone(readSetupScript)},
	{named("setup.cfg"), alone(readSetupConfig)},
	{containing([]string{".txt", ".in"}, "requirement", "constraint"), readRequirements},
}

var instructions = []pinReader{
	{source.IsDockerfile, alone(readDockerfile)},
	{containing([]string{".md", ".sh"}, "readme", "install", "setup", "env"), alone(readInstallCommands)},
	{containing([]string{".md"}, "readme", "install"), alone(readListedRequirements)},
}

// FolderPins are the versions that one folder's files declare, and those in its install commands.
type FolderPins struct{ declared, instructed Versions }

// PinsIn reads the versions that a folder states.
func PinsIn(p source.Project, folder string) FolderPins {
	paths := pathList(p.Paths())
	files := slices.Concat(paths.in(folder), paths.in(path.Join(folder, "requirements")), paths.in(path.Join(folder, "docker")))
	readBy := func(readers []pinReader) Versions {
		versions := Versions{}
		for _, reader := range readers {
			versions.fillFrom(reader.pinsIn(p, folder, files))
		}
		return versions
	}
	return FolderPins{readBy(declarations), readBy(instructions)}
}

// Pins finds the versions that hold for the code in a folder. For each distribution the nearest
// declaration on the way to the root wins; install commands in a Dockerfile, README or script are the last resort.
func Pins(dir string, pinsIn func(folder string) FolderPins) Versions {
	declared, instructed := Versions{}, Versions{}
	for folder := range upwards(dir) {
		pins := pinsIn(folder)
		declared.fillFrom(pins.declared)
		instructed.fillFrom(pins.instructed)
	}
	declared.fillFrom(instructed)
	return declared
}

func (r pinReader) pinsIn(p source.Project, folder string, files []string) Versions {
	pins := Versions{}
	for _, name := range files {
		if !r.takes(strings.ToLower(strings.TrimPrefix(name, folder+"/"))) {
			continue
		}
		if file, err := p.Read(name); err == nil {
			r.read(p, file, pins)
		}
	}
	return pins
}

// fillFrom takes the pins of the distributions that have none yet.
func (v Versions) fillFrom(others Versions) {
	for name, pin := range others {
		if _, known := v[name]; !known {
			v[name] = pin
		}
	}
}

// add notes a pin. Several pins of one name, as for several platforms, are alternatives.
func (v Versions) add(name, constraint string, at source.Span) {
	if pin := parseConstraint(constraint); !pin.isOpen() && name != "" {
		pin.At = at
		v.addRange(normalName(name), pin)
	}
}

func (v Versions) addRange(name string, pin Range) {
	if earlier, ok := v[name]; ok {
		pin = earlier.hull(pin)
	}
	v[name] = pin
}

// addRequirement notes a line such as `torch[x]>=2.0; marker`, `pytorch::pytorch=1.7.1=build` or a wheel's URL.
func (v Versions) addRequirement(text string, at source.Span) {
	if before, _, isWheel := strings.Cut(text, ".whl"); isWheel && !strings.HasPrefix(text, "#") {
		if parts := strings.Split(path.Base(before), "-"); len(parts) > 1 {
			v.add(parts[0], "=="+parts[1], at)
		}
		return
	}
	if end := strings.IndexAny(text, ";#@"); end >= 0 {
		text = text[:end]
	}
	if _, afterChannel, ok := strings.Cut(text, "::"); ok {
		text = afterChannel
	}
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text, "[(<>=!~^ \t")
	if end <= 0 || text[0] == '-' {
		return
	}
	constraint := text[end:]
	if _, afterExtras, ok := strings.Cut(constraint, "]"); ok {
		constraint = afterExtras
	}
	v.add(text[:end], constraint, at)
}
