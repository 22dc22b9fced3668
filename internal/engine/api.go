// Package engine chooses the roots of a project, runs them, and hands their events to the rules.
package engine

import (
	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Options say what to look for and what is known beyond the project's files.
type Options struct {
	Analyzers []*analysis.Analyzer
	// TorchVersion, such as "2.4", overrides the project's pins.
	TorchVersion string
	// Installed holds the active environment's versions, used where the project pins none.
	Installed settings.Versions
	// Src lists further import roots, relative to the project.
	Src []string
	// Distributed says whether jobs start as several processes; nil leaves it to the launch scripts.
	Distributed *bool
	// Crash takes a crash as a fact: findings that rest on more assumptions than usual are kept, once for each stack.
	Crash *Crash
	// Progress, if set, is called after each root, from any goroutine.
	Progress func(done, total int)
}

// Result is the outcome for a project: one finding for each cause, sorted by place.
type Result struct {
	Findings []finding.Finding
	// Backwards lists every backward call in the project.
	Backwards []Backward
	Skipped   []Skipped
	// Failures are internal errors. Each cost one root.
	Failures []error
}

// Backward tells how well one backward call was understood.
type Backward struct {
	At source.Span
	// Obstacle is why no run reached the call with a known graph; empty if one did.
	Obstacle string
}

// Skipped names a file, or a part of one, that was not analysed.
type Skipped struct{ Path, Reason string }
