package settings

import (
	"strconv"
	"strings"

	"gradvet/internal/source"
)

// Version is a release's major and minor number.
type Version struct{ Major, Minor int }

// LastMinor stands for the last release of a major version: torch<2 has the Max {1, LastMinor}.
const LastMinor = 999

// Less orders versions.
func (v Version) Less(other Version) bool {
	return v.Major < other.Major || v.Major == other.Major && v.Minor < other.Minor
}

// Range holds the releases that a project allows, both ends included. A zero end is open.
type Range struct {
	Min, Max Version
	// At is the pin, if a project file holds it.
	At source.Span
}

// Versions maps a distribution's normalised name, such as torch or pytorch-lightning, to its range.
type Versions map[string]Range

// ParseVersion reads X.Y, which may go on as in 2.1.0+cu118 or 2.2rc1.
func ParseVersion(text string) (Version, bool) {
	numbers, _ := releaseNumbers(text)
	if len(numbers) < 2 {
		return Version{}, false
	}
	return Version{numbers[0], numbers[1]}, true
}

// releaseNumbers reads the dotted numbers that start a version.
func releaseNumbers(text string) (numbers []int, wildcard bool) {
	for text = strings.TrimPrefix(text, "v"); ; text = text[1:] {
		rest := strings.TrimLeft(text, "0123456789")
		number, err := strconv.Atoi(text[:len(text)-len(rest)])
		if err != nil {
			return numbers, strings.HasPrefix(text, "*")
		}
		if numbers, text = append(numbers, number), rest; !strings.HasPrefix(text, ".") {
			return numbers, false
		}
	}
}

// parseConstraint reads the constraints of pip, Poetry and conda, such as ">=1.9,<2.1" or "^2.0 || ==1.13.1".
func parseConstraint(text string) Range {
	var hull Range
	for i, alternative := range strings.FieldsFunc(text, func(c rune) bool { return c == '|' }) {
		var allowed Range
		operator := ""
		for _, clause := range strings.FieldsFunc(alternative, func(c rune) bool { return strings.ContainsRune(", \t()", c) }) {
			version := strings.TrimLeft(clause, "<>=!~^")
			if version == clause && operator == "" && !allowed.isOpen() { // conda's build, or prose
				break
			}
			if operator += clause[:len(clause)-len(version)]; version != "" {
				allowed, operator = allowed.intersect(clauseRange(operator, version)), ""
			}
		}
		if i > 0 {
			allowed = allowed.hull(hull)
		}
		hull = allowed
	}
	return hull
}

func clauseRange(operator, version string) Range {
	numbers, wildcard := releaseNumbers(version)
	count := len(numbers)
	if count == 0 {
		return Range{}
	}
	numbers = append(numbers, 0, 0)
	v, wholeMajor := Version{numbers[0], numbers[1]}, Version{numbers[0], LastMinor}
	switch {
	case operator == "!=":
		return Range{}
	case operator == ">=" || operator == ">":
		return Range{Min: v}
	case operator == "<=" || operator == "<" && numbers[2] > 0:
		return Range{Max: v}
	case operator == "<" && v.Minor > 0:
		return Range{Max: Version{v.Major, v.Minor - 1}}
	case operator == "<":
		return Range{Max: Version{max(v.Major-1, 0), LastMinor}}
	case operator == "^" && v.Major > 0, operator == "~=" && count == 2, count == 1 && (wildcard || operator != "=="):
		return Range{Min: v, Max: wholeMajor}
	}
	return Range{Min: v, Max: v}
}

func (r Range) isOpen() bool { return r.Min == Version{} && r.Max == Version{} }

func (r Range) intersect(other Range) Range {
	if r.Min.Less(other.Min) {
		r.Min = other.Min
	}
	if r.Max == (Version{}) || other.Max != (Version{}) && other.Max.Less(r.Max) {
		r.Max = other.Max
	}
	return r
}

// hull widens the range to hold another.
func (r Range) hull(other Range) Range {
	if other.Min.Less(r.Min) {
		r.Min = other.Min
	}
	if other.Max == (Version{}) || r.Max != (Version{}) && r.Max.Less(other.Max) {
		r.Max = other.Max
	}
	return r
}

var nameSeparators = strings.NewReplacer("_", "-", ".", "-")

// normalName gives the name that PyPI knows a distribution by.
func normalName(name string) string {
	switch name = nameSeparators.Replace(strings.ToLower(name)); name {
	case "pytorch", "pytorch-cpu", "pytorch-gpu":
		return "torch"
	case "lightning": // the same code, released under two names with the same numbers
		return "pytorch-lightning"
	}
	return name
}
