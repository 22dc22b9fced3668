package settings

import (
	"path"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

// runRedirected follows the redirections by which a text becomes a script: a here-document or
// a file as a command's input, and a command's output into a file.
func (sh *shell) runRedirected(stmt *bash.Stmt, s *state) []*state {
	outer := s.input
	for _, r := range stmt.Redirs {
		switch {
		case r.Hdoc != nil && r.Word.Lit() != "" && !strings.Contains(r.Word.Lit(), `\`):
			s.input = fragment{sh.text(r.Hdoc, s), sh.span(r.Hdoc)}
		case r.Hdoc != nil: // A quoted delimiter turns expansion off.
			s.input = fragment{r.Hdoc.Lit(), sh.span(r.Hdoc)}
		case r.Op == bash.WordHdoc:
			s.input = fragment{sh.text(r.Word, s), sh.span(r.Word)}
		case r.Op == bash.RdrIn:
			if file, _ := sh.findScript(sh.text(r.Word, s), s); file != nil {
				s.input = fragment{file.Text, source.Span{File: file, End: len(file.Text)}}
			}
		}
	}
	states := sh.runCommand(stmt.Cmd, s)
	for _, each := range states {
		each.input = outer
	}
	for _, r := range stmt.Redirs {
		if len(states) == 1 && r.N == nil && (r.Op == bash.RdrOut || r.Op == bash.AppOut) {
			sh.write(sh.text(r.Word, s), states[0].output, r.Op == bash.AppOut)
		}
	}
	return states
}

func (sh *shell) write(name string, text fragment, appends bool) {
	name = path.Clean(name)
	if text.text == unknownMark || name == "/dev/null" {
		return
	}
	if before := sh.written[name].text; appends && len(before) < maxStringBytes {
		text.text = before + "\n" + text.text
	}
	if sh.written == nil {
		sh.written = map[string]fragment{}
	}
	sh.written[name] = text
}
