package settings

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"gradvet/internal/source"
)

// markdownParser knows no HTML, so that the commands in a <details> element are found however it is spaced.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1), util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3), util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5), util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7), util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized(parser.NewParagraphParser(), 9),
	),
	parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1)),
)

// runMarkdown runs the shell blocks in order, as a reader would in one terminal.
func (sh *shell) runMarkdown(file *source.File) {
	states := []*state{{}}
	for _, block := range sh.shellBlocks(file) {
		code := block.text
		if !MentionsProgram(code, sh.consoles) && !strings.Contains(code, "export ") && !strings.Contains(code, "cd ") && !startsWithAssignment(code) {
			continue
		}
		sh.origin = origin{span: block.at, exact: true}
		for _, s := range states {
			s.allocation = nil
			s.obeyDirectives(code)
		}
		states = sh.runAll(parseShell(withoutProse(code)), states)
	}
}

func startsWithAssignment(code string) bool {
	name, _, found := strings.Cut(strings.TrimSpace(code), "=")
	return found && !strings.ContainsAny(name, " \n")
}

// shellBlocks finds inline and quoted commands, indented code blocks, and the fenced ones that name no other language.
func (sh *shell) shellBlocks(file *source.File) (blocks []fragment) {
	if len(file.Text) > maxFileBytes || quotesTooDeeply(file.Text) {
		return nil
	}
	content := []byte(file.Text)
	_ = ast.Walk(markdownParser.Parse(text.NewReader(content)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeBlock:
			blocks = append(blocks, codeOf(file, node.Lines().Sliced(0, node.Lines().Len())))
		case *ast.FencedCodeBlock:
			if node.Info == nil || isShellLanguage(string(node.Info.Value(content))) {
				blocks = append(blocks, codeOf(file, node.Lines().Sliced(0, node.Lines().Len())))
			}
		case *ast.CodeSpan:
			if code := inlineCode(file, node); sh.isCommand(code.text) {
				blocks = append(blocks, code)
			}
		case *ast.Paragraph:
			if node.Parent().Kind() == ast.KindBlockquote {
				blocks = append(blocks, sh.quotedCommands(file, node.Lines())...)
			}
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

// quotesTooDeeply spares the parser, whose time grows with the square of the depth of quotes and lists.
func quotesTooDeeply(markdown string) bool {
	for line := range strings.Lines(markdown) {
		if markers := line[:len(line)-len(strings.TrimLeft(line, "> \t-+*.)0123456789"))]; strings.Count(markers, ">") > maxDepth || len(strings.Fields(markers)) > 4*maxDepth {
			return true
		}
	}
	return false
}

// codeOf joins the lines of a block. What lies between them, such as the marks of a quote, becomes
// spaces, so that offsets stay the same.
func codeOf(file *source.File, lines []text.Segment) fragment {
	if len(lines) == 0 {
		return fragment{}
	}
	at := source.Span{File: file, Start: lines[0].Start, End: lines[len(lines)-1].Stop}
	code := []byte(strings.Repeat(" ", at.End-at.Start))
	for _, line := range lines {
		copy(code[line.Start-at.Start:], file.Text[line.Start:line.Stop])
	}
	return fragment{string(code), at}
}

func inlineCode(file *source.File, span *ast.CodeSpan) fragment {
	var lines []text.Segment
	for child := span.FirstChild(); child != nil; child = child.NextSibling() {
		if line, ok := child.(*ast.Text); ok {
			lines = append(lines, line.Segment)
		}
	}
	code := codeOf(file, lines)
	code.text = strings.NewReplacer("\\\n", "  ", "\n", " ").Replace(code.text)
	return code
}

var quotedLineBreaks = strings.NewReplacer(`\`, " ", "\r", " ", "\n", " ")

// quotedCommands finds the commands that a quotation sets off in place of a code block.
// Backslashes at the end of a line also make Markdown's line break, so any number of them continue the command.
func (sh *shell) quotedCommands(file *source.File, lines *text.Segments) (commands []fragment) {
	first := 0
	for i := range lines.Len() {
		line := lines.At(i)
		if i+1 < lines.Len() && strings.HasSuffix(strings.TrimSpace(file.Text[line.Start:line.Stop]), `\`) {
			continue
		}
		code := codeOf(file, lines.Sliced(first, i+1))
		code.text = quotedLineBreaks.Replace(code.text)
		if first = i + 1; !strings.Contains(code.text, "`") && sh.isCommand(code.text) {
			commands = append(commands, code)
		}
	}
	return commands
}

// isCommand reports whether inline code is a command, and not just a file's name.
func (sh *shell) isCommand(code string) bool {
	first, _, hasArguments := strings.Cut(code, " ")
	return hasArguments && programOf(first) != pythonScript && MentionsProgram(code, sh.consoles)
}

func isShellLanguage(info string) bool {
	language, _, _ := strings.Cut(strings.ToLower(strings.Trim(info, " {}.")), " ")
	switch language {
	case "", "sh", "bash", "zsh", "shell", "console", "shell-session", "shellscript", "commandline", "terminal", "cmd", "text", "slurm", "sbatch":
		return true
	}
	return false
}

// withoutProse blanks prompts and turns each <placeholder> into an unset variable. Offsets stay the same.
func withoutProse(block string) string {
	var code []byte
	for line := range strings.Lines(block) {
		start := len(code)
		code = append(code, line...)
		if command := strings.TrimLeft(line, " \t"); strings.HasPrefix(command, "$ ") || strings.HasPrefix(command, "!") {
			code[start+len(line)-len(command)] = ' '
		}
		open := -1
		for i := start; i < len(code); i++ {
			switch {
			case code[i] == '<' && i+1 < len(code) && !strings.ContainsRune(" <(", rune(code[i+1])) && (i == 0 || code[i-1] != '<'):
				open = i
			case code[i] == '>' && open >= 0 && i-open >= 3:
				copy(code[open:], "${"+strings.Repeat("_", i-open-2)+"}")
				open = -1
			}
		}
	}
	return string(code)
}
