// Package settings reads what a project says outside its code: configuration files, launch scripts and version pins.
package settings

import "gradvet/internal/source"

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
	// At covers the key and the start of the value, where the value was last set.
	At source.Span
}

// Entry is one key of a Map, in the file's order.
type Entry struct {
	Key   string
	Value *Value
}
