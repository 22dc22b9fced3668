package py

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/source"
)

// Setting describes something that the project lets its user choose.
type Setting struct {
	Name    string
	Shipped Value
	At      source.Span
	// Chosen says that a script or a configuration file sets the value, rather than a default.
	Chosen bool
	// Optional says that a string is None unless it is given, so that leaving it out is a change too.
	Optional bool
	// Choices lists the allowed strings, if they are known.
	Choices []string
}

// Option is a string setting. It acts as its shipped value, except that
// comparing it with another string explores that string as a changed setting.
type Option struct {
	Setting
	Changed guard.Guard
	Tried   []Guarded
	// Expected lists the strings that the program compared it with, or could have looked up.
	Expected []string
	// Fixed says that no other value is explored.
	Fixed bool
	// Other is a changed value that the program does not name.
	Other *Symbol
}

// OnlyOtherChoice returns the string that a setting with two choices can change to, or "".
func (s Setting) OnlyOtherChoice() string {
	shipped, _ := s.Shipped.(string)
	if at := slices.Index(s.Choices, shipped); at >= 0 && len(s.Choices) == 2 && s.Choices[1-at] != shipped {
		return s.Choices[1-at]
	}
	return ""
}

func (o *Option) Expect(value string) {
	if value != o.Shipped && !slices.Contains(o.Expected, value) {
		o.Expected = append(o.Expected, value)
	}
}
