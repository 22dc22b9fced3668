// Package settings reads what a project says outside its code: configuration files, launch scripts and version pins.
package settings

import (
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/source"
)

// Kind is the type of a Value.
type Kind uint8

// Unknown is for what cannot be worked out without running something.
const (
	Unknown Kind = iota
	Null
	Bool
	Int
	Float
	String
	List
	Map
)

// Value is an immutable node of a configuration.
type Value struct {
	Kind    Kind
	Bool    bool
	Int     int64
	Float   float64
	String  string
	Items   []*Value
	Entries []Entry
	// Partial says that a Map may have more keys, as a file that it builds on could not be read.
	Partial bool
	// At covers the key and the start of the value, where the value was last set.
	At source.Span
	// Handle is the caller's own, for a node that stands for one of its values. Resolve keeps it with the node.
	Handle any
}

// missing is OmegaConf's mark for a value that must still be given.
const missing = "???"

// IsTemplate reports whether OmegaConf would take a string for a reference, or for a missing value.
func (v *Value) IsTemplate() bool { return v.String == missing || strings.Contains(v.String, "${") }

// Entry is one key of a Map, in the file's order.
type Entry struct {
	Key   string
	Value *Value
}

// Get returns the value of a key, or nil. It may be called on nil and on any Kind.
func (v *Value) Get(key string) *Value {
	if v != nil {
		for _, entry := range v.Entries {
			if entry.Key == key {
				return entry.Value
			}
		}
	}
	return nil
}

func (v *Value) is(kind Kind) bool { return v != nil && v.Kind == kind }

func (v *Value) entries() []Entry {
	if v == nil {
		return nil
	}
	return v.Entries
}

// list returns the items of a List, or else the value alone.
func (v *Value) list() []*Value {
	switch {
	case v == nil || v.Kind == Null:
		return nil
	case v.Kind == List:
		return v.Items
	}
	return []*Value{v}
}

func (v *Value) at(span source.Span) *Value {
	moved := *v
	moved.At = span
	return &moved
}

func (v *Value) without(key string) *Value {
	if v.Get(key) == nil {
		return v
	}
	rest := *v
	rest.Entries = slices.DeleteFunc(slices.Clone(v.Entries), func(e Entry) bool { return e.Key == key })
	return &rest
}

// text is what Python's str gives for a scalar other than a float.
func (v *Value) text() (string, bool) {
	switch v.Kind {
	case String:
		return v.String, true
	case Int:
		return strconv.FormatInt(v.Int, 10), true
	case Null:
		return "None", true
	case Bool:
		if v.Bool {
			return "True", true
		}
		return "False", true
	default:
		return "", false
	}
}

// partial marks every Map that is reached through Maps as Partial.
func (v *Value) partial() *Value {
	if v.Kind != Map {
		return v
	}
	marked := &Value{Kind: Map, Partial: true, At: v.At, Entries: slices.Clone(v.Entries)}
	for i, entry := range marked.Entries {
		marked.Entries[i].Value = entry.Value.partial()
	}
	return marked
}

// mapBuilder collects entries. A key that comes again keeps its place and takes the new value.
type mapBuilder struct {
	entries []Entry
	index   map[string]int
}

func (b *mapBuilder) get(key string) *Value {
	if i, ok := b.index[key]; ok {
		return b.entries[i].Value
	}
	return nil
}

func (b *mapBuilder) set(key string, value *Value) {
	if i, ok := b.index[key]; ok {
		b.entries[i].Value = value
		return
	}
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.index[key] = len(b.entries)
	b.entries = append(b.entries, Entry{key, value})
}

func (b *mapBuilder) setAll(entries []Entry) {
	for _, entry := range entries {
		b.set(entry.Key, entry.Value)
	}
}

func (b *mapBuilder) build(at source.Span) *Value {
	return &Value{Kind: Map, Entries: b.entries, At: at}
}

// Merge lays one configuration over another. Maps merge key by key; anything else replaces, unless it is missing. Either may be nil.
func Merge(base, over *Value) *Value {
	if over == nil || base != nil && over.String == missing {
		return base
	}
	if !base.is(Map) || over.Kind != Map {
		return over
	}
	var merged mapBuilder
	merged.setAll(base.Entries)
	for _, entry := range over.Entries {
		merged.set(entry.Key, Merge(merged.get(entry.Key), entry.Value))
	}
	result := merged.build(over.At)
	result.Partial = base.Partial || over.Partial
	return result
}

// Override returns root with the value at a path such as model.layers.0.width or model.layers[0].width.
// It makes the Maps that are missing on the way. A nil value deletes the key.
func Override(root *Value, dotted string, value *Value) *Value {
	keys := splitKeys(dotted)
	if len(keys) > maxDepth {
		return root
	}
	return overrideKeys(root, keys, value)
}

func splitKeys(dotted string) []string {
	return strings.FieldsFunc(dotted, func(c rune) bool { return c == '.' || c == '[' || c == ']' })
}

func overrideKeys(root *Value, keys []string, value *Value) *Value {
	if len(keys) == 0 {
		return value
	}
	old := root.child(keys[0])
	if value == nil && old == nil {
		return root
	}
	child := overrideKeys(old, keys[1:], value)
	if i, ok := root.index(keys[0]); ok {
		list := *root
		if list.Items = slices.Clone(root.Items); child == nil {
			list.Items = slices.Delete(list.Items, i, i+1)
		} else {
			list.Items[i] = child
		}
		return &list
	}
	switch {
	case child == nil:
		return root.without(keys[0])
	case !root.is(Map):
		return &Value{Kind: Map, Entries: []Entry{{keys[0], child}}, Partial: root.is(Unknown), At: value.At}
	}
	changed := *root
	changed.Entries = slices.Clone(root.Entries)
	if i := slices.IndexFunc(root.Entries, func(e Entry) bool { return e.Key == keys[0] }); i >= 0 {
		changed.Entries[i].Value = child
	} else {
		changed.Entries = append(changed.Entries, Entry{keys[0], child})
	}
	return &changed
}

// child looks up a key of a Map or an index of a List.
func (v *Value) child(key string) *Value {
	if i, ok := v.index(key); ok {
		return v.Items[i]
	}
	return v.Get(key)
}

func (v *Value) index(key string) (int, bool) {
	if !v.is(List) {
		return 0, false
	}
	i, err := strconv.Atoi(key)
	if i < 0 {
		i += len(v.Items)
	}
	return i, err == nil && 0 <= i && i < len(v.Items)
}
