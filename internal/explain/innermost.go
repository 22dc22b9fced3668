package explain

import (
	"fmt"
	"slices"
	"strings"
)

// innermost names, in a sentence, the last frame that lies in the user's code. It is empty if none does.
func innermost(frames []frame, all []placed) string {
	for _, f := range slices.Backward(frames) {
		fits := slices.DeleteFunc(slices.Clone(all), func(p placed) bool { return p.path != f.path || p.line != f.line || p.code != f.code })
		switch {
		case len(fits) == 1 && fits[0].quoted != 0:
			return "The innermost call in your code is " + fits[0].describe() + "."
		case f.path != "" && f.line != 0 && (len(fits) > 0 || f.isOwn()):
			return fmt.Sprintf("The innermost call in your code is at line %d of %s, as the log has it.", f.line, quote(f.path))
		}
	}
	return ""
}

// describe quotes the line that the frame shows, with its place in the file as it is now.
func (p placed) describe() string {
	start, end := p.file.Line(p.quoted)
	at := p.file.Place(start)
	cell := ""
	if at.Cell != 0 {
		cell = fmt.Sprintf("cell %d:", at.Cell)
	}
	return fmt.Sprintf("%s at %s:%s%d", quote(p.file.Text[start:end]), p.file.Path, cell, at.Line)
}

func quote(text string) string {
	const longest = 160
	return fmt.Sprintf("`%.*s`", longest, strings.ReplaceAll(strings.TrimSpace(text), "`", "'"))
}
