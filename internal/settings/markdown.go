package settings

import (
	"strings"

	"gradvet/internal/source"
)

// runMarkdown runs the shell blocks in order, as a reader would in one terminal.
func (sh *shell) runMarkdown(file *source.File) {
	states := []*state{{}}
	for _, block := range sh.shellBlocks(file) {
		text := block.Text()
		if !sh.mentionsProgram(text) && !strings.Contains(text, "export ") && !strings.Contains(text, "cd ") && !startsWithAssignment(text) {
			continue
		}
		sh.origin = origin{span: block, exact: true}
		states = sh.runAll(parseShell(withoutProse(text)), states)
	}
}

func startsWithAssignment(text string) bool {
	name, _, found := strings.Cut(strings.TrimSpace(text), "=")
	return found && !strings.ContainsAny(name, " \n")
}

// shellBlocks finds inline commands, indented code blocks, and the fenced ones that name no other language.
func (sh *shell) shellBlocks(file *source.File) (blocks []source.Span) {
	var fence string
	var isShell, afterBlank, indented bool
	offset := 0
	for line := range strings.Lines(file.Text) {
		start, text := offset, strings.TrimSpace(line)
		offset += len(line)
		wasIndented := indented
		indented = false
		switch {
		case fence != "":
			if strings.HasPrefix(text, fence) {
				fence = ""
			} else if isShell {
				blocks[len(blocks)-1].End = offset
			}
		case isFence(text):
			info := strings.TrimLeft(text, text[:1])
			fence = text[:len(text)-len(info)]
			if isShell = isShellLanguage(info); isShell {
				blocks = append(blocks, source.Span{File: file, Start: offset, End: offset})
			}
		case text == "":
			indented = wasIndented
		case (afterBlank || wasIndented) && (strings.HasPrefix(line, "    ") || line[0] == '\t'):
			if indented = true; !wasIndented {
				blocks = append(blocks, source.Span{File: file, Start: start})
			}
			blocks[len(blocks)-1].End = offset
		default:
			blocks = append(blocks, sh.inlineCommands(source.Span{File: file, Start: start, End: offset})...)
		}
		afterBlank = text == ""
	}
	return blocks
}

// inlineCommands finds the code spans of a line of prose that hold a command, and not just a file's name.
func (sh *shell) inlineCommands(line source.Span) (commands []source.Span) {
	offset, inCode := line.Start, false
	for text := range strings.SplitSeq(line.Text(), "`") {
		end := offset + len(text)
		if first, _, hasArguments := strings.Cut(text, " "); inCode && hasArguments && end < line.End && programOf(first) != pythonScript && sh.mentionsProgram(text) {
			commands = append(commands, source.Span{File: line.File, Start: offset, End: end})
		}
		offset, inCode = end+1, !inCode
	}
	return commands
}

func isFence(text string) bool {
	return strings.HasPrefix(text, "~~~") || strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`")
}

func isShellLanguage(info string) bool {
	language, _, _ := strings.Cut(strings.ToLower(strings.Trim(info, " {}.")), " ")
	switch language {
	case "", "sh", "bash", "zsh", "shell", "console", "shell-session", "shellscript", "commandline", "terminal", "cmd", "text":
		return true
	}
	return false
}

// withoutProse blanks prompts and turns each <placeholder> into an unset variable. Offsets stay the same.
func withoutProse(block string) string {
	var text []byte
	for line := range strings.Lines(block) {
		start := len(text)
		text = append(text, line...)
		if command := strings.TrimLeft(line, " \t"); strings.HasPrefix(command, "$ ") || strings.HasPrefix(command, "!") {
			text[start+len(line)-len(command)] = ' '
		}
		open := -1
		for i := start; i < len(text); i++ {
			switch {
			case text[i] == '<' && i+1 < len(text) && !strings.ContainsRune(" <(", rune(text[i+1])):
				open = i
			case text[i] == '>' && open >= 0 && i-open >= 3:
				copy(text[open:], "${"+strings.Repeat("_", i-open-2)+"}")
				open = -1
			}
		}
	}
	return string(text)
}
