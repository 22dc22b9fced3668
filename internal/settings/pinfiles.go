package settings

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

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

// readRequirements follows -r and -c. A project that spans files has one environment, so their pins all hold.
func readRequirements(p source.Project, file *source.File, pins Versions) {
	all := Versions{}
	seen := map[string]bool{file.Path: true}
	for pending := []*source.File{file}; len(pending) > 0; pending = pending[1:] {
		own := Versions{}
		eachLine(pending[0], func(at source.Span, _ bool) {
			include := includeLine.FindStringSubmatch(at.Text())
			if include == nil {
				own.addRequirement(at.Text(), at)
			} else if name := path.Join(path.Dir(at.File.Path), include[1]); !seen[name] && fs.ValidPath(name) {
				seen[name] = true
				if included, err := p.Read(name); err == nil {
					pending = append(pending, included)
				}
			}
		})
		for name, pin := range own {
			all[name] = pin.intersect(all[name])
		}
	}
	for name, pin := range all {
		pins.addRange(name, pin)
	}
}

var includeLine = regexp.MustCompile(`^(?:-[rc]\s*|--(?:requirement|constraint)[=\s]+)(\S+)`)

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

func readPipfileLock(file *source.File, pins Versions) {
	root, _ := parseJSON(file)
	pins.addTable(root.Get("develop"))
	pins.addTable(root.Get("default"))
}

// readPixiLock reads the names of the archives, as in `- conda: https://host/pytorch-2.1.0-cpu_0.conda`.
func readPixiLock(file *source.File, pins Versions) {
	eachLine(file, func(at source.Span, _ bool) {
		switch key, address, _ := strings.Cut(at.Text(), ": "); key {
		case "- pypi":
			pins.addRequirement(address, at)
		case "- conda":
			name, release := splitCondaName(path.Base(address))
			pins.add(name, "=="+release, at)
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

// addTable notes pins such as `torch = "^2.0"` and `torch = {version = "^2.0"}`.
func (v Versions) addTable(table *Value) {
	for _, entry := range table.entries() {
		for _, choice := range entry.Value.list() {
			choice = cmp.Or(choice.Get("version"), choice)
			v.add(entry.Key, choice.String, choice.At)
		}
	}
}

func (v Versions) addPixiTables(feature *Value) {
	for _, platform := range slices.Concat([]Entry{{Value: feature}}, feature.Get("target").entries()) {
		v.addTable(platform.Value.Get("dependencies"))
		v.addTable(platform.Value.Get("pypi-dependencies"))
	}
}

func readTOMLRequirements(file *source.File, pins Versions) {
	root, _ := parseTOML(file)
	project, poetry, pixi := root.Get("project"), root.Get("tool").Get("poetry"), cmp.Or(root.Get("tool").Get("pixi"), root)
	pins.addList(project.Get("dependencies"))
	pins.addTable(poetry.Get("dependencies"))
	pins.addTable(root.Get("packages"))
	pins.addPixiTables(pixi)
	optional := Versions{}
	for _, group := range poetry.Get("group").entries() {
		optional.addTable(group.Value.Get("dependencies"))
	}
	optional.addTable(poetry.Get("dev-dependencies"))
	optional.addTable(root.Get("dev-packages"))
	for _, feature := range pixi.Get("feature").entries() {
		optional.addPixiTables(feature.Value)
	}
	for _, group := range slices.Concat(project.Get("optional-dependencies").entries(), root.Get("dependency-groups").entries()) {
		optional.addList(group.Value)
	}
	pins.fillFrom(optional)
}

// readSetupScript takes every string that looks like a requirement, as install_requires is often built from parts.
func readSetupScript(file *source.File, pins Versions) {
	module, err := syntax.Parse(file)
	if err != nil {
		return
	}
	for _, stmt := range module.Body {
		syntax.Inspect(stmt, func(n syntax.Node) bool {
			if text := stringOf(n); hasOperatorAfterName(text) {
				pins.addRequirement(text, n.Extent().In(file))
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

// readDockerfile takes the base image's PyTorch, unless a command installs another.
func readDockerfile(file *source.File, pins Versions) {
	readInstallCommands(file, pins)
	image := Versions{}
	eachLine(file, func(at source.Span, _ bool) {
		if from := pytorchImage.FindStringSubmatch(at.Text()); from != nil {
			image.add("torch", "=="+from[1], at)
		}
	})
	pins.fillFrom(image)
}

var pytorchImage = regexp.MustCompile(`^(?i:FROM)\s+(?:--\S+\s+)*(?:\S+/)?pytorch/pytorch:(\d+\.\d+)`)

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
