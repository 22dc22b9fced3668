package settings

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// pinReader is a kind of file that states versions. Its name is in lower case and relative to the project's folder.
type pinReader struct {
	takes func(name string) bool
	read  func(*source.File, Versions)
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
	{named("uv.lock", "poetry.lock", "pdm.lock"), readLock},
	{named("requirements.txt"), readRequirements},
	{containing([]string{".yml", ".yaml"}, "env", "conda"), readCondaEnvironment},
	{named("pyproject.toml", "pipfile"), readTOMLRequirements},
	{named("setup.py"), readSetupScript},
	{named("setup.cfg"), readSetupConfig},
	{containing([]string{".txt", ".in"}, "requirement", "constraint"), readRequirements},
}

var instructions = []pinReader{
	{containing([]string{".md", ".sh"}, "readme", "install", "setup", "env"), readInstallCommands},
	{containing([]string{".md"}, "readme", "install"), readListedRequirements},
}

// Pins finds the versions that hold for the code in a folder. For each distribution the nearest
// declaration on the way to the root wins; install commands in a README or script are the last resort.
func Pins(p source.Project, dir string) Versions {
	paths, versions := pathList(p.Paths()), Versions{}
	for _, readers := range [][]pinReader{declarations, instructions} {
		for folder := range upwards(dir) {
			files := slices.Concat(paths.in(folder), paths.in(path.Join(folder, "requirements")))
			for _, reader := range readers {
				for name, pin := range reader.pinsIn(p, folder, files) {
					if _, known := versions[name]; !known {
						versions[name] = pin
					}
				}
			}
		}
	}
	return versions
}

func (r pinReader) pinsIn(p source.Project, folder string, files []string) Versions {
	pins := Versions{}
	for _, name := range files {
		if !r.takes(strings.ToLower(strings.TrimPrefix(name, folder+"/"))) {
			continue
		}
		if file, err := p.Read(name); err == nil {
			r.read(file, pins)
		}
	}
	return pins
}

// add notes a pin. Several pins of one name, as for several platforms, are alternatives.
func (v Versions) add(name, constraint string, at source.Span) {
	pin := parseConstraint(constraint)
	if pin.isOpen() || name == "" {
		return
	}
	name, pin.At = normalName(name), at
	if earlier, ok := v[name]; ok {
		pin = earlier.hull(pin)
	}
	v[name] = pin
}

// addRequirement notes a line such as `torch[x]>=2.0; marker`, `pytorch::pytorch=1.7.1=build` or a wheel's URL.
func (v Versions) addRequirement(text string, at source.Span) {
	if before, _, isWheel := strings.Cut(text, ".whl"); isWheel {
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

// eachLine gives each line without the space around it, and says whether it was indented.
func eachLine(file *source.File, visit func(at source.Span, indented bool)) {
	offset := 0
	for line := range strings.Lines(file.Text) {
		if text := strings.TrimSpace(line); text != "" {
			start := offset + strings.Index(line, text)
			visit(source.Span{File: file, Start: start, End: start + len(text)}, start > offset)
		}
		offset += len(line)
	}
}

func readRequirements(file *source.File, pins Versions) {
	eachLine(file, func(at source.Span, _ bool) { pins.addRequirement(at.Text(), at) })
}

// readLock goes by lines, as a lock file is large and a tool wrote it.
func readLock(file *source.File, pins Versions) {
	name := ""
	eachLine(file, func(at source.Span, _ bool) {
		switch key, value, _ := strings.Cut(at.Text(), ` = "`); {
		case key == "name":
			name = strings.TrimSuffix(value, `"`)
		case key == "version":
			pins.add(name, "=="+value, at)
		case strings.HasPrefix(key, "["):
			name = ""
		}
	})
}

func (v Versions) addList(list *Value) {
	for _, item := range list.list() {
		v.addRequirement(item.String, item.At)
	}
}

func readCondaEnvironment(file *source.File, pins Versions) {
	root, _ := parseYAML(file)
	dependencies := root.Get("dependencies")
	pins.addList(dependencies)
	for _, item := range dependencies.list() {
		pins.addList(item.Get("pip"))
	}
}

func readTOMLRequirements(file *source.File, pins Versions) {
	root, _ := parseTOML(file)
	project := root.Get("project")
	pins.addList(project.Get("dependencies"))
	for _, entry := range slices.Concat(root.Get("tool").Get("poetry").Get("dependencies").entries(), root.Get("packages").entries()) {
		for _, choice := range entry.Value.list() {
			if version := choice.Get("version"); version != nil {
				choice = version
			}
			pins.add(entry.Key, choice.String, choice.At)
		}
	}
	optional := Versions{}
	for _, group := range slices.Concat(project.Get("optional-dependencies").entries(), root.Get("dependency-groups").entries()) {
		optional.addList(group.Value)
	}
	for name, pin := range optional {
		if _, required := pins[name]; !required {
			pins[name] = pin
		}
	}
}

// readSetupScript takes every string that looks like a requirement, as install_requires is often built from parts.
func readSetupScript(file *source.File, pins Versions) {
	module, err := syntax.Parse(file)
	if err != nil {
		return
	}
	for _, stmt := range module.Body {
		syntax.Inspect(stmt, func(n syntax.Node) bool {
			if constant, ok := n.(*syntax.Constant); ok {
				if text, _ := constant.Value.(string); hasOperatorAfterName(text) {
					pins.addRequirement(text, constant.In(file))
				}
			}
			return true
		})
	}
}

func hasOperatorAfterName(text string) bool {
	end := strings.IndexAny(text, "<>=~")
	return end > 0 && len(strings.Fields(text[:end])) == 1
}

func readSetupConfig(file *source.File, pins Versions) {
	inside := false
	eachLine(file, func(at source.Span, indented bool) {
		text := at.Text()
		if !indented && text[0] != '#' {
			text, inside = strings.CutPrefix(text, "install_requires")
			text = strings.TrimLeft(text, " =:")
		}
		if inside {
			pins.addRequirement(text, at)
		}
	})
}

func readInstallCommands(file *source.File, pins Versions) {
	continued := false
	eachLine(file, func(at source.Span, _ bool) {
		text := at.Text()
		if !continued && !isInstallCommand(text) {
			return
		}
		continued = strings.HasSuffix(text, `\`)
		for word := range strings.FieldsSeq(text) {
			if word = strings.Trim(word, "`'\""); hasOperatorAfterName(word) || strings.HasSuffix(word, ".whl") {
				pins.addRequirement(word, at)
			}
		}
	})
}

// readListedRequirements reads the items of a list in prose, such as "- PyTorch >= 1.7".
func readListedRequirements(file *source.File, pins Versions) {
	eachLine(file, func(at source.Span, _ bool) {
		text := strings.Trim(at.Text(), "-*+` ")
		if hasOperatorAfterName(text) && isModelled(normalName(strings.TrimSpace(text[:strings.IndexAny(text, "<>=~")]))) {
			text, _, _ = strings.Cut(text, "(")
			pins.addRequirement(text, at)
		}
	})
}

func isInstallCommand(text string) bool {
	return (strings.Contains(text, " install ") || strings.Contains(text, " create ")) &&
		(strings.Contains(text, "pip") || strings.Contains(text, "conda") || strings.Contains(text, "mamba"))
}
