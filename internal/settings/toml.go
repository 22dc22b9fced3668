package settings

import (
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"

	"gradvet/internal/source"
)

var errNotATable = errors.New("a key is used both for a value and for a table")

// tomlReader uses the library's parser, as its decoder keeps neither places nor order.
type tomlReader struct {
	file *source.File
	// tables holds the entries of each Map, which later lines may add to.
	tables map[*Value]*mapBuilder
	err    error
}

func parseTOML(file *source.File) (*Value, error) {
	if len(file.Text) > maxFileBytes {
		return nil, errTooLarge
	}
	r := &tomlReader{file: file, tables: map[*Value]*mapBuilder{}}
	root := r.newTable(source.Span{File: file})
	var parser unstable.Parser
	parser.Reset([]byte(file.Text))
	for table := root; r.err == nil && parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			r.assign(table, n, 0)
		} else {
			table = r.openTable(root, n)
		}
	}
	if err := errors.Join(r.err, parser.Error()); err != nil {
		return nil, err
	}
	for table, builder := range r.tables {
		table.Entries = builder.entries
	}
	return root, nil
}

func (r *tomlReader) newTable(at source.Span) *Value {
	table := &Value{Kind: Map, At: at}
	r.tables[table] = &mapBuilder{}
	return table
}

func (r *tomlReader) span(raw unstable.Range) source.Span {
	return FirstLine(r.file, int(raw.Offset), int(raw.Offset+raw.Length))
}

// subtable finds or makes a table. In an array of tables it takes the last.
func (r *tomlReader) subtable(table *Value, key string, at source.Span) *Value {
	child := r.tables[table].get(key)
	if child == nil {
		child = r.newTable(at)
		r.tables[table].set(key, child)
	}
	if len(child.Items) > 0 {
		child = child.Items[len(child.Items)-1]
	}
	if child.Kind != Map {
		r.err = errNotATable
		return table
	}
	return child
}

// follow goes down all but the last part of a dotted key.
func (r *tomlReader) follow(table *Value, n *unstable.Node) (_ *Value, last string, at source.Span) {
	for keys, depth := n.Key(), 0; keys.Next(); depth++ {
		if depth > maxDepth {
			r.err = errTooDeep
			break
		}
		if last, at = string(keys.Node().Data), r.span(keys.Node().Raw); !keys.IsLast() {
			table = r.subtable(table, last, at)
		}
	}
	return table, last, at
}

func (r *tomlReader) openTable(root *Value, n *unstable.Node) *Value {
	parent, key, at := r.follow(root, n)
	if n.Kind == unstable.ArrayTable {
		list := r.tables[parent].get(key)
		if !list.is(List) {
			list = &Value{Kind: List, At: at}
			r.tables[parent].set(key, list)
		}
		list.Items = append(list.Items, r.newTable(at))
	}
	return r.subtable(parent, key, at)
}

func (r *tomlReader) assign(table *Value, n *unstable.Node, depth int) {
	parent, key, _ := r.follow(table, n)
	r.tables[parent].set(key, r.value(n.Value(), r.span(n.Raw), depth))
}

func (r *tomlReader) value(n *unstable.Node, at source.Span, depth int) *Value {
	if depth > maxDepth {
		r.err = errTooDeep
		return &Value{At: at}
	}
	switch n.Kind {
	case unstable.String:
		return &Value{Kind: String, String: string(n.Data), At: at}
	case unstable.Bool:
		return &Value{Kind: Bool, Bool: string(n.Data) == "true", At: at}
	case unstable.Integer, unstable.Float:
		if number, ok := parseNumber(string(n.Data), 0, at); ok {
			return number
		}
	case unstable.InlineTable:
		table := r.newTable(at)
		for pairs := n.Children(); pairs.Next(); {
			r.assign(table, pairs.Node(), depth+1)
		}
		return table
	case unstable.Array:
		list := &Value{Kind: List, At: at}
		for items := n.Children(); items.Next(); {
			itemAt := at
			if raw := items.Node().Raw; raw.Length > 0 {
				itemAt = r.span(raw)
			}
			list.Items = append(list.Items, r.value(items.Node(), itemAt, depth+1))
		}
		return list
	default:
	}
	return &Value{At: at}
}
