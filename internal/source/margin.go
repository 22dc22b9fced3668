package source

import (
	"regexp"
	"strings"
	"sync"
)

// promptStyle is the prompt of a console, on any line and on one that starts a statement.
type promptStyle struct{ any, opening *regexp.Regexp }

var promptStyles = sync.OnceValue(func() []promptStyle {
	const numbered = `^(?:In \[\d+\]: | *\.{3,}: ?)`
	return []promptStyle{
		{regexp.MustCompile(`^(?:>>>|\.\.\.)(?: |$)`), regexp.MustCompile(`^>>>(?: |$)`)},
		{regexp.MustCompile(numbered), regexp.MustCompile(numbered)},
	}
})

// withoutMargin drops what IPython strips from pasted code: the first line's indent, and then
// the prompts of a console, if one of the first two lines has one. The cell keeps its length.
func withoutMargin(cell string) string {
	lines := strings.Split(cell, "\n")
	blankLines := 0
	for blankLines < len(lines)-1 && strings.TrimSpace(lines[blankLines]) == "" {
		blankLines++
	}
	code := lines[blankLines:]
	margins := make([]int, len(code))
	indent := code[0][:len(code[0])-len(strings.TrimLeft(code[0], " \t"))]
	for i, line := range code {
		if strings.HasPrefix(line, indent) {
			margins[i] = len(indent)
		}
	}
	for _, style := range promptStyles() {
		opens := func(i int) bool { return i < len(code) && style.opening.MatchString(code[i][margins[i]:]) }
		if opens(0) || opens(1) {
			for i, line := range code {
				margins[i] += len(style.any.FindString(line[margins[i]:]))
			}
		}
	}
	for i, margin := range margins {
		if margin > 0 {
			// Python counts a line's indent anew after a form feed.
			code[i] = strings.Repeat(" ", margin-1) + "\f" + code[i][margin:]
		}
	}
	return strings.Join(lines, "\n")
}
