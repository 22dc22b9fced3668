package settings

import (
	"path"
	"slices"
	"strconv"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

func (sh *shell) assign(a *bash.Assign, s *state, export bool) {
	if a.Name == nil {
		return
	}
	old, isSet := s.variables[a.Name.Value]
	v := variable{exported: export}
	switch {
	case a.Naked && !isSet:
		return
	case a.Naked:
		v.items, v.absent = old.items, old.absent
	case a.Index != nil:
		v.items = []shellString{{{unknownMark, sh.span(a)}}}
	case a.Array != nil:
		if a.Append {
			v.items = slices.Clone(old.items[:min(len(old.items), maxFragments)])
		}
		for _, element := range a.Array.Elems {
			v.items = append(v.items, sh.element(element, s)...)
		}
	case a.Append && len(old.items) > 0 && !old.items[0].isOversized():
		v.items = []shellString{slices.Concat(old.items[0], sh.whole(a.Value, s))}
	default:
		v.items = []shellString{sh.whole(a.Value, s)}
		if a.Value != nil && variableName(a.Value) != "" {
			v.absent = sh.lookUp(variableName(a.Value), sh.span(a), s).absent
		}
	}
	s.set(a.Name.Value, v)
}

func (sh *shell) element(e *bash.ArrayElem, s *state) (items []shellString) {
	if e.Value != nil {
		for _, f := range sh.fields([]*bash.Word{e.Value}, s) {
			items = append(items, shellString{f})
		}
	}
	return items
}

func (sh *shell) call(call *bash.CallExpr, s *state) []*state {
	at := sh.span(call)
	words := sh.fields(call.Args, s)
	if len(words) == 0 {
		for _, a := range call.Assigns {
			sh.assign(a, s, false)
		}
		return []*state{s}
	}
	s.output = fragment{printedBy(words, s), at}
	inner := s
	if len(call.Assigns) > 0 {
		inner = s.fork()
		for _, a := range call.Assigns {
			sh.assign(a, inner, true)
		}
	}
	if function, ok := sh.functions[words[0].text]; ok {
		return sh.callFunction(function, words[1:], inner)
	}
	switch name, args := words[0].text, words[1:]; name {
	case "exit":
		return nil
	case "cd", "pushd":
		s.dir = sh.findFolder(lastText(args), s)
	case "popd":
		s.dir = ""
	case "shift":
		count, _ := strconv.Atoi(lastText(args))
		s.arguments = s.arguments[min(max(count, 1), len(s.arguments)):]
	case "unset":
		delete(s.ownVariables(), lastText(args))
	case "eval":
		return sh.eval(args, at, inner)
	case "source", ".":
		if len(args) > 0 {
			if file, _ := sh.findScript(args[0].text, s); file != nil {
				return orElse(sh.runScript(file, s), s)
			}
		}
	default:
		sh.command(command{words: words, at: at, state: inner, launcher: sh.caller})
	}
	return []*state{s}
}

func lastText(words []fragment) string {
	if len(words) == 0 {
		return unknownMark
	}
	return words[len(words)-1].text
}

func (sh *shell) callFunction(function shellFunction, arguments []fragment, s *state) []*state {
	outer, outerOrigin := *s, sh.origin
	s.arguments, s.hasArguments, sh.origin = arguments, true, function.origin
	states := sh.run([]*bash.Stmt{function.body}, s)
	sh.origin = outerOrigin
	for _, each := range states {
		each.arguments, each.hasArguments = outer.arguments, outer.hasArguments
	}
	return states
}

func (sh *shell) eval(words []fragment, at source.Span, s *state) []*state {
	text := joinTexts(words)
	if !sh.spend(len(text) / 4) {
		return nil
	}
	outer := sh.origin
	sh.origin = origin{span: at, exact: at.File != nil && strings.HasPrefix(at.Text(), text)}
	states := sh.runAll(parseShell(text), []*state{s})
	sh.origin = outer
	return states
}

func joinTexts(words []fragment) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.text
	}
	return strings.Join(texts, " ")
}

// printedBy knows the commands with which scripts work out their paths.
func printedBy(words []fragment, s *state) string {
	switch operand := lastText(words[1:]); words[0].text {
	case "pwd":
		return s.workingDir()
	case "echo":
		return joinTexts(words[1:])
	case "cat":
		if len(words) == 1 {
			return s.input.text
		}
	case "realpath", "readlink", "which":
		return operand
	case "dirname":
		if isKnown(path.Base(operand)) {
			return path.Dir(operand)
		}
	case "basename":
		if len(words) == 2 {
			return path.Base(operand)
		}
	case "git":
		if operand == "--show-toplevel" {
			return rootMark
		}
	}
	return unknownMark
}

func (s *state) workingDir() string {
	if s.dir == "" {
		return "."
	}
	return path.Join(rootMark, s.dir)
}

// startingFolders lists where the user may stand, the likeliest first.
func (sh *shell) startingFolders(s *state) (folders []string) {
	if s.dir != "" {
		folders = append(folders, s.dir)
	}
	folders = slices.AppendSeq(folders, upwards(path.Dir(sh.entry.Path)))
	if sh.file != sh.entry {
		folders = slices.AppendSeq(folders, upwards(path.Dir(sh.file.Path)))
	}
	return folders
}

// locate returns the project path that a name stands for, and the working folder from which it does.
func (sh *shell) locate(name string, s *state, exists func(string) bool) (found, dir string) {
	if rest, ok := strings.CutPrefix(name, rootMark); ok {
		if found = path.Join(".", rest); exists(found) {
			return found, s.dir
		}
		return "", ""
	}
	if strings.HasPrefix(name, "/") {
		return "", ""
	}
	name = strings.TrimPrefix(name, unknownMark+"/")
	folders := sh.startingFolders(s)
	if sh.isTyped(s) {
		folders = folders[:1]
	}
	for _, folder := range folders {
		if found = path.Join(folder, name); exists(found) {
			return found, folder
		}
	}
	return "", ""
}

func (sh *shell) findFolder(name string, s *state) string {
	folder, _ := sh.locate(name, s, func(dir string) bool { return len(sh.paths.under(dir)) > 0 })
	return folder
}

// findFile falls back on the one file whose path ends as the name does. Of a path that
// starts outside the project, such as one on the author's machine, the leading folders may differ.
func (sh *shell) findFile(name string, s *state) (file, dir string) {
	if file, dir = sh.locate(name, s, sh.paths.has); file != "" || sh.isTyped(s) && isKnown(name) {
		return file, dir
	}
	name = path.Clean(name)
	foreign := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "../") || !isKnown(name)
	for more := true; more && sh.spend(len(sh.paths)/256); more = more && foreign {
		if file, ok := sh.paths.onlyEndingIn(name); ok {
			return file, path.Clean(strings.TrimSuffix(file, name))
		}
		_, name, more = strings.Cut(name, "/")
	}
	return "", ""
}

func (sh *shell) findScript(name string, s *state) (*source.File, string) {
	if file := sh.jobScript(name, s); file != nil {
		return file, s.dir
	}
	found, dir := sh.findFile(name, s)
	if !isScript(found) {
		return nil, ""
	}
	file, _ := sh.project.Read(found)
	return file, dir
}
