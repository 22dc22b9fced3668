package config

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lineIndex knows the line of each key of a TOML document, and of each string in an array.
type lineIndex map[string]int

func indexLines(document []byte) lineIndex {
	index := lineIndex{}
	var parser unstable.Parser
	parser.Reset(document)
	var table []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			index.addValue(&parser, index.addKey(&parser, table, node), node.Value())
		} else {
			table = index.addKey(&parser, nil, node)
		}
	}
	return index
}

func (index lineIndex) addKey(parser *unstable.Parser, keys []string, node *unstable.Node) []string {
	for parts := node.Key(); parts.Next(); {
		keys = index.add(parser, keys, parts.Node())
	}
	return keys
}

func (index lineIndex) addValue(parser *unstable.Parser, keys []string, value *unstable.Node) {
	for children := value.Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			index.addValue(parser, index.addKey(parser, keys, child), child.Value())
		} else if child.Kind == unstable.String {
			index.add(parser, keys, child)
		}
	}
}

func (index lineIndex) add(parser *unstable.Parser, keys []string, node *unstable.Node) []string {
	keys = append(slices.Clip(keys), string(node.Data))
	if joined := strings.Join(keys, "\x00"); index[joined] == 0 {
		index[joined] = parser.Shape(node.Raw).Start.Line
	}
	return keys
}

// line finds the longest start of keys that the document has.
func (index lineIndex) line(keys []string) int {
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		if line := index[strings.Join(keys, "\x00")]; line > 0 {
			return line
		}
	}
	return 0
}
