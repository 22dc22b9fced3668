package settings

import "gradvet/internal/source"

// Version is a release's major and minor number.
type Version struct{ Major, Minor int }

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
