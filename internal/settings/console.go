package settings

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// ConsoleScript is a command that installing the project creates, and that calls one of its functions.
type ConsoleScript struct {
	Name string
	// Script is the project path of the module, and Function the dotted name within it.
	Script, Function string
}

// consoleReaders give a packaging file's entries, each in the form "name = module:function".
var consoleReaders = map[string]func(*source.File) []string{
	"pyproject.toml": consoleEntriesOfTOML,
	"setup.py":       consoleEntriesOfSetupScript,
	"setup.cfg":      func(file *source.File) []string { return consoleEntriesOfINI(file.Text) },
}

// MayDeclareConsoleScripts says whether ConsoleScripts reads files of this name.
func MayDeclareConsoleScripts(name string) bool { return consoleReaders[path.Base(name)] != nil }

// ConsoleScripts lists the commands of all the packaging files whose module is in the project.
func ConsoleScripts(p source.Project) (scripts []ConsoleScript) {
	paths := pathList(p.Paths())
	for _, name := range paths {
		if !MayDeclareConsoleScripts(name) {
			continue
		}
		file, err := p.Read(name)
		if err != nil {
			continue
		}
		for _, entry := range consoleReaders[path.Base(name)](file) {
			entry, _, _ = strings.Cut(entry, "[") // the extras that it needs
			command, reference, _ := strings.Cut(strings.Join(strings.Fields(entry), ""), "=")
			module, function, _ := strings.Cut(reference, ":")
			if script := paths.moduleFile(path.Dir(name), module); script != "" && command != "" && function != "" {
				scripts = append(scripts, ConsoleScript{command, script, function})
			}
		}
	}
	return scripts
}

// moduleFile finds a module of the distribution in a folder: beside its packaging file, in src, or in the only other place.
func (l pathList) moduleFile(dir, dotted string) string {
	stem := strings.ReplaceAll(dotted, ".", "/")
	for _, name := range []string{stem + "/__init__.py", stem + ".py"} {
		for _, file := range []string{path.Join(dir, name), path.Join(dir, "src", name)} {
			if l.has(file) {
				return file
			}
		}
		if file, ok := l.under(dir).onlyEndingIn(name); ok && strings.Contains(dotted, ".") {
			return file
		}
	}
	return ""
}

func consoleEntriesOfTOML(file *source.File) (entries []string) {
	root, _ := parseTOML(file)
	for _, entry := range slices.Concat(root.Get("project").Get("scripts").entries(), root.Get("tool").Get("poetry").Get("scripts").entries()) {
		reference := entry.Value
		if inner := reference.Get("reference"); inner != nil {
			reference = inner
		}
		entries = append(entries, entry.Key+"="+reference.String)
	}
	return entries
}

const consoleGroup = "console_scripts"

// consoleEntriesOfSetupScript finds the group as a dict's key, as a keyword, or as a section in a string.
func consoleEntriesOfSetupScript(file *source.File) (entries []string) {
	module, err := syntax.Parse(file)
	if err != nil {
		return nil
	}
	collect := func(group syntax.Expr) {
		syntax.Inspect(group, func(node syntax.Node) bool {
			entries = slices.AppendSeq(entries, strings.Lines(stringOf(node)))
			return true
		})
	}
	for _, statement := range module.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Mapping:
				if i := slices.IndexFunc(node.Keys, func(key syntax.Expr) bool { return stringOf(key) == consoleGroup }); i >= 0 {
					collect(node.Values[i])
				}
			case *syntax.Call:
				if i := slices.IndexFunc(node.Args, func(arg syntax.Arg) bool { return arg.Keyword == consoleGroup }); i >= 0 {
					collect(node.Args[i].Value)
				}
			case *syntax.Constant:
				entries = append(entries, consoleEntriesOfINI(stringOf(node))...)
			}
			return true
		})
	}
	return entries
}

func stringOf(node syntax.Node) string {
	text, _ := summary.Literal(node)
	return text
}

// consoleEntriesOfINI finds the group as a section, or as a key whose value goes on in the lines that are indented more.
func consoleEntriesOfINI(text string) (entries []string) {
	const outside, inSection = -2, -1
	groupIndent := outside
	for line := range strings.Lines(text) {
		entry := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		key, value, _ := strings.Cut(entry, "=")
		switch {
		case entry == "" || entry[0] == '#' || entry[0] == ';':
		case entry == "["+consoleGroup+"]":
			groupIndent = inSection
		case strings.TrimSpace(key) == consoleGroup:
			groupIndent, entries = indent, append(entries, value)
		case entry[0] == '[' || indent <= groupIndent:
			groupIndent = outside
		case groupIndent != outside:
			entries = append(entries, entry)
		}
	}
	return entries
}

// console returns the project's command that a word names, or nil. A launcher's name stays the launcher's.
func (sh *shell) console(word string) *ConsoleScript {
	i := slices.IndexFunc(sh.consoles, func(script ConsoleScript) bool { return script.Name == word })
	if i < 0 || programOf(word) != otherProgram {
		return nil
	}
	return &sh.consoles[i]
}
