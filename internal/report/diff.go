package report

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Patch gives a unified diff of a file's stored bytes that `git apply` and `patch -p1` accept.
func Patch(path string, before, after []byte) string {
	return udiff.Unified(patchName("a/"+path), patchName("b/"+path), string(before), string(after))
}

// patchName writes an awkward name as git does.
func patchName(name string) string {
	if strings.ContainsAny(name, `"\`) || Printable(name) != name {
		var quoted strings.Builder
		for _, c := range []byte(name) {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				quoted.WriteString(`\` + strconv.FormatInt(0o1000+int64(c), 8)[1:])
			} else {
				quoted.WriteByte(c)
			}
		}
		return `"` + quoted.String() + `"`
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// ShowPatch prepares a patch for a terminal.
func (p Palette) ShowPatch(patch string) string {
	var out strings.Builder
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if style, ok := map[string]Style{"-": removed, "+": added, "@": Cyan}[line[:min(len(line), 1)]]; ok {
			out.WriteString(p.Paint(style, line))
		} else {
			out.WriteString(Printable(line))
		}
		out.WriteByte('\n')
	}
	return out.String()
}
