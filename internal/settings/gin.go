package settings

import (
	"strings"

	"gradvet/internal/source"
)

// Bindings reads Gin's statements. `scope/module.name.parameter = value` and a macro's `NAME = value` are entries
// under their left sides, also from an indented block; `include 'file'` and `import module` under these words.
// The references @name and %NAME are strings.
func Bindings(file *source.File) (entries []Entry) {
	block := ""
	for offset := 0; offset < len(file.Text); {
		statement, length := ginStatement(file.Text[offset:])
		text := strings.TrimSpace(statement)
		indent := len(statement) - len(strings.TrimLeft(statement, " \t"))
		at := FirstLine(file, offset+indent, offset+length)
		if offset += length; text != "" && indent == 0 {
			block = ""
		}
		keyword, operand, _ := strings.Cut(text, " ")
		if key, value, isBinding := strings.Cut(text, "="); isBinding {
			entries = append(entries, Entry{block + strings.TrimSpace(key), ginValue(value, at)})
		} else if keyword == "include" || keyword == "import" {
			entries = append(entries, Entry{keyword, ParseScalar(operand, at)})
		} else if name, opens := strings.CutSuffix(text, ":"); opens {
			block = name + "."
		}
	}
	return entries
}

// ginStatement gives the first statement without its comments, and the length that it has in the text.
func ginStatement(text string) (statement string, length int) {
	var kept []byte
	var quote byte
	depth := 0
	for ; length < len(text); length++ {
		switch c := text[length]; {
		case c == '\n' && depth <= 0:
			return string(kept), length + 1
		case c == '\\' && strings.HasPrefix(text[length+1:], "\n"):
			length++
			continue
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '#':
			comment, _, _ := strings.Cut(text[length:], "\n")
			length += len(comment) - 1
			continue
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte("([{", c) >= 0:
			depth++
		case strings.IndexByte(")]}", c) >= 0:
			depth--
		}
		kept = append(kept, text[length])
	}
	return string(kept), length
}

func ginValue(text string, at source.Span) *Value {
	if strings.Contains(text, `\`) {
		return &Value{At: at}
	}
	return ParseScalar(text, at)
}
