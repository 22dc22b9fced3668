package lsp

import (
	"regexp"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
)

// markup is the format of a hover.
type markup protocol.MarkupKind

const (
	inMarkdown  = markup(protocol.MarkupKindMarkdown)
	inPlainText = markup(protocol.MarkupKindPlainText)
)

func (m markup) choose(markdown, plain string) string {
	if m == inMarkdown {
		return markdown
	}
	return plain
}

func (m markup) separator() string           { return m.choose("\n\n---\n\n", "\n\n") }
func (m markup) bold(text string) string     { return m.choose("**"+text+"**", text) }
func (m markup) item(text string) string     { return m.choose("- "+text, text) }
func (m markup) sentence(text string) string { return m.choose(sentence(text), oneLine(text)) }

// link gives the text alone if the address is empty.
func (m markup) link(text, address string) string {
	if address == "" {
		return m.choose(escape(text), oneLine(text))
	}
	return m.choose("["+escape(text)+"]("+address+")", oneLine(text))
}

// special matches what Markdown could act on within a line. An underscore inside a word is harmless.
var special = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[[:alnum:]]+(?:_+[[:alnum:]]+)+|[\\\\`*_\\[\\]<&~$]")
})

// escape keeps text from being read as Markdown, on a line that it does not start.
func escape(text string) string {
	return special().ReplaceAllStringFunc(oneLine(text), func(match string) string {
		if len(match) > 1 {
			return match
		}
		return `\` + match
	})
}

func oneLine(text string) string { return strings.NewReplacer("\r", " ", "\n", " ").Replace(text) }

// sentence is escape for a rule's text, which has code between backticks. That code may hold backticks of its own.
func sentence(text string) string {
	var out strings.Builder
	for {
		prose, rest, _ := strings.Cut(text, "`")
		code, after, closed := strings.Cut(rest, "`")
		if !closed || code == "" || strings.HasPrefix(after, "`") {
			return out.String() + escape(text)
		}
		out.WriteString(escape(prose) + "`" + oneLine(code) + "`")
		text = after
	}
}

// smallHeadings fits a page into a hover. Lines of code that start with # are comments, and stay.
func smallHeadings(page string) string {
	var out strings.Builder
	inCode := false
	for line := range strings.Lines(page) {
		inCode = inCode != strings.HasPrefix(line, "```")
		if !inCode && strings.HasPrefix(line, "#") {
			out.WriteString("##")
		}
		out.WriteString(line)
	}
	return out.String()
}

// withoutLinks is for messages that pop up, where VS Code turns [label](command:...) into a link that runs the command.
func withoutLinks(text string) string { return strings.ReplaceAll(text, "](", "]\u200b(") }

// withoutIcons is for the title of a lens, where VS Code turns $(name) into an icon.
func withoutIcons(text string) string { return strings.ReplaceAll(oneLine(text), "$(", "$\u200b(") }
