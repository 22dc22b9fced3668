package settings

import (
	"path"
	"strconv"
	"strings"

	"gradvet/internal/source"
)

// FileOption is one line of a file of command-line options.
type FileOption struct {
	// Name is the option's, without its dashes.
	Name   string
	Values []Word
	IsList bool
	At     source.Span
}

// FileOptions reads a file as ConfigArgParse does: lines of `name = value`, `name: value`, `name value` or a bare name, or else YAML.
func FileOptions(file *source.File) (all []FileOption) {
	if extension := path.Ext(file.Path); extension == ".yaml" || extension == ".yml" {
		if root, err := parseYAML(file); err == nil && root.is(Map) {
			return optionsOfMap(root)
		}
	}
	offset := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimSpace(line)
		at := FirstLine(file, offset+strings.Index(line, text), offset+len(line))
		if offset += len(line); text == "" || strings.ContainsAny(text[:1], "#;[") || strings.HasPrefix(text, "---") {
			continue
		}
		for _, mark := range []string{" #", "\t#", " ;", "\t;"} {
			text, _, _ = strings.Cut(text, mark)
		}
		name, value := strings.TrimSpace(text), "true"
		if end := strings.IndexAny(name, ":= \t"); end >= 0 {
			name, value = name[:end], strings.TrimSpace(name[end:])
			if strings.ContainsAny(value[:1], ":=") {
				value = strings.TrimSpace(value[1:])
			}
		}
		option, values := FileOption{Name: strings.TrimLeft(name, "-"), At: at}, []string{value}
		if option.IsList = strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]"); option.IsList {
			values = splitAtCommas(value[1 : len(value)-1])
		}
		for _, value := range values {
			if value = strings.TrimSpace(value); value != "" || !option.IsList {
				option.Values = append(option.Values, Word{Text: unquoted(value), At: at})
			}
		}
		all = append(all, option)
	}
	return all
}

func optionsOfMap(root *Value) (all []FileOption) {
	for _, entry := range root.Entries {
		option := FileOption{Name: entry.Key, IsList: entry.Value.Kind == List, At: entry.Value.At}
		for _, item := range entry.Value.list() {
			text, known := item.text()
			if item.Kind == Float {
				text, known = strconv.FormatFloat(item.Float, 'g', -1, 64), true
			}
			option.Values = append(option.Values, Word{Text: text, Partial: !known, At: option.At})
		}
		if entry.Value.Kind != Null {
			all = append(all, option)
		}
	}
	return all
}
