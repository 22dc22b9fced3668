package settings

import (
	"maps"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// Two private-use characters mark what a word's text cannot say.
const (
	unknownMark = "\ue000"
	// rootMark is the absolute path of the project's root.
	rootMark = "/\ue001"
)

const (
	maxStates    = 8
	maxFragments = 1000
)

// fragment is a part of a shell string, with the place where it was written.
type fragment struct {
	text string
	at   source.Span
}

// shellString keeps its parts so that an option can be traced to the line that added it to a variable.
type shellString []fragment

func (s shellString) String() string {
	if len(s) == 1 {
		return s[0].text
	}
	var text strings.Builder
	for _, f := range s {
		text.WriteString(f.text)
	}
	return text.String()
}

func (s shellString) isOversized() bool {
	length := 0
	for _, f := range s {
		length += len(f.text)
	}
	return len(s) > maxFragments || length > maxStringBytes
}

func isKnown(text string) bool { return !strings.Contains(text, unknownMark) }

// variable holds one string, or an array's.
type variable struct {
	items    []shellString
	exported bool
	// absent marks a copy of a parameter that the user may or may not give: unknown, but defaults apply.
	absent bool
}

func scalar(f fragment) variable { return variable{items: []shellString{{f}}} }

func (v variable) equal(other variable) bool {
	if v.exported != other.exported || v.absent != other.absent || len(v.items) != len(other.items) {
		return false
	}
	return len(v.items) == 0 || &v.items[0] == &other.items[0] ||
		slices.EqualFunc(v.items, other.items, func(a, b shellString) bool { return a.String() == b.String() })
}

// state is one way in which a script may have run so far.
type state struct {
	variables map[string]variable
	// shared says that a fork may hold the same map of variables.
	shared bool
	// arguments are $1 and on, if hasArguments says that a caller gave them.
	arguments    []fragment
	hasArguments bool
	// dir is the project path of the working folder, or empty.
	dir string
	// input is what the next command reads, and output what the last one printed.
	input, output fragment
	allocation    allocation
}

func (s *state) fork() *state {
	s.shared = true
	forked := *s
	return &forked
}

func (s *state) ownVariables() map[string]variable {
	if s.shared || s.variables == nil {
		own := make(map[string]variable, len(s.variables)+1)
		maps.Copy(own, s.variables)
		s.variables, s.shared = own, false
	}
	return s.variables
}

func (s *state) set(name string, v variable) {
	v.exported = v.exported || s.variables[name].exported
	s.ownVariables()[name] = v
}

func (s *state) export(name string, value fragment) {
	v := scalar(value)
	v.exported = true
	s.set(name, v)
}

func (s *state) equal(other *state) bool {
	return s.dir == other.dir && len(s.arguments) == len(other.arguments) && maps.EqualFunc(s.variables, other.variables, variable.equal)
}

// absorb forgets the variables in which another state differs.
func (s *state) absorb(other *state, at source.Span) {
	for _, variables := range []map[string]variable{other.variables, s.variables} {
		for name, v := range variables {
			if !s.variables[name].equal(other.variables[name]) {
				unknown := scalar(fragment{unknownMark, at})
				unknown.exported = v.exported
				s.set(name, unknown)
			}
		}
	}
	if s.dir != other.dir {
		s.dir = ""
	}
}

// mergeStates drops repeated states. Those over the limit are folded into the last that is kept.
func mergeStates(states []*state, at source.Span) (kept []*state) {
	for _, s := range states {
		switch {
		case slices.ContainsFunc(kept, s.equal):
		case len(kept) < maxStates:
			kept = append(kept, s)
		default:
			kept[maxStates-1].absorb(s, at)
		}
	}
	return kept
}
