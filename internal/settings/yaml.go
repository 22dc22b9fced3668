package settings

import (
	"math"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"gradvet/internal/source"
)

type yamlReader struct {
	file       *source.File
	lineStarts []int
	// last saves counting the characters of a long line again for each node on it.
	last struct{ line, column, offset int }
	// anchored lacks a node that is still being read, so an alias to it from inside is Unknown.
	anchored map[*yaml.Node]*Value
	sizes    sizes
	merged   int
	err      error
}

// parseYAML reads a file's first document, with the types of PyYAML and OmegaConf.
func parseYAML(file *source.File) (*Value, error) {
	if len(file.Text) > maxFileBytes {
		return nil, errTooLarge
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(file.Text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &Value{Kind: Null, At: source.Span{File: file}}, nil
	}
	r := &yamlReader{file: file, anchored: map[*yaml.Node]*Value{}, sizes: sizes{}}
	offset := 0
	for line := range strings.Lines(file.Text) {
		r.lineStarts, offset = append(r.lineStarts, offset), offset+len(line)
	}
	root := r.value(document.Content[0], document.Content[0], 0)
	if r.err == nil && !r.sizes.fits(root) {
		r.err = errTooMany
	}
	if r.err != nil {
		return nil, r.err
	}
	return root, nil
}

func (r *yamlReader) offset(n *yaml.Node) int {
	if n.Line < 1 || n.Line > len(r.lineStarts) {
		return len(r.file.Text)
	}
	if r.last.line != n.Line || r.last.column > n.Column {
		r.last.line, r.last.column, r.last.offset = n.Line, 1, r.lineStarts[n.Line-1]
	}
	for ; r.last.column < n.Column; r.last.column++ {
		_, width := utf8.DecodeRuneInString(r.file.Text[r.last.offset:])
		r.last.offset += width
	}
	return r.last.offset
}

func (r *yamlReader) span(key, n *yaml.Node) source.Span {
	start := r.offset(key)
	end := r.offset(n) + len(n.Value)
	switch {
	case n.Kind == yaml.AliasNode:
		end++
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		end += 2
	}
	return FirstLine(r.file, start, end)
}

func (r *yamlReader) value(key, n *yaml.Node, depth int) *Value {
	at := r.span(key, n)
	if depth > maxDepth {
		r.err = errTooDeep
	}
	if r.err != nil {
		return &Value{At: at}
	}
	if n.Kind == yaml.AliasNode {
		if value, ok := r.anchored[n.Alias]; ok {
			return value.at(at)
		}
		return &Value{At: at}
	}
	value := r.content(n, at, depth)
	if n.Anchor != "" {
		r.anchored[n] = value
	}
	if n.Style&yaml.TaggedStyle != 0 && !isPlainTag(n.Tag) {
		return &Value{At: at}
	}
	return value
}

func isPlainTag(tag string) bool {
	switch tag {
	case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!python/tuple", "!!python/list":
		return true
	}
	return false
}

func (r *yamlReader) content(n *yaml.Node, at source.Span, depth int) *Value {
	switch n.Kind {
	case yaml.SequenceNode:
		list := &Value{Kind: List, At: at, Items: make([]*Value, len(n.Content))}
		for i, item := range n.Content {
			list.Items[i] = r.value(item, item, depth+1)
		}
		return list
	case yaml.MappingNode:
		return r.mapping(n, at, depth)
	default:
		return yamlScalar(n, at)
	}
}

func (r *yamlReader) mapping(n *yaml.Node, at source.Span, depth int) *Value {
	var entries mapBuilder
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		value := r.value(key, n.Content[i+1], depth+1)
		if key.Tag != "!!merge" {
			entries.set(key.Value, value)
			continue
		}
		for _, base := range value.list() {
			if r.merged += len(base.Entries); r.merged > maxValues {
				r.err = errTooMany
				break
			}
			for _, entry := range base.Entries {
				if entries.get(entry.Key) == nil {
					entries.set(entry.Key, entry.Value)
				}
			}
		}
	}
	return entries.build(at)
}

func yamlScalar(n *yaml.Node, at source.Span) *Value {
	text := &Value{Kind: String, String: n.Value, At: at}
	if n.Style != 0 && n.Tag == "!!str" {
		return text
	}
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return &Value{Kind: Null, At: at}
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return &Value{Kind: Bool, Bool: true, At: at}
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return &Value{Kind: Bool, At: at}
	case ".inf", ".Inf", "+.inf":
		return &Value{Kind: Float, Float: math.Inf(1), At: at}
	case "-.inf", "-.Inf":
		return &Value{Kind: Float, Float: math.Inf(-1), At: at}
	}
	number, ok := parseNumber(n.Value, 0, at)
	switch {
	case !ok:
		return text
	case number.Kind == Int && n.Style != 0 && n.Tag == "!!float":
		return &Value{Kind: Float, Float: float64(number.Int), At: at}
	}
	return number
}
