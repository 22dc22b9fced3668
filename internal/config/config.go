// Package config reads gradvet's own configuration.
package config

import (
	"fmt"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
)

// All stands for every rule in a list of rules.
const All = "ALL"

// Config is one configuration file. The zero Config holds the defaults.
type Config struct {
	// Path is the file; empty for the defaults.
	Path string
	// Select is nil where the default rules apply.
	Select         []string
	ExtendSelect   []string
	Ignore         []string
	Exclude        Globs
	PerFileIgnores []PerFileIgnore
	Severity       map[string]finding.Severity
	// Src and Baseline are absolute.
	Src          []string
	Baseline     string
	TorchVersion string
	Distributed  *bool
	// MinCoverage is the percentage of training steps that must be followed.
	MinCoverage float64
	// Speculative shows the findings of the less reliable kinds too.
	Speculative bool
	// Launches are jobs to check with exactly their settings, besides those that the project's scripts show.
	Launches []Launch
}

// Launch is a command as it is typed in the configuration's folder.
type Launch struct {
	Command string
	Line    int
}

// PerFileIgnore turns rules off for some files.
type PerFileIgnore struct {
	Files Glob
	Rules []string
}

// Enables reports whether a rule runs. As in Ruff, a rule's own name outweighs ALL, and ignore wins a tie.
func (c *Config) Enables(rule *analysis.Analyzer) bool {
	for _, name := range []string{rule.Name, All} {
		if slices.Contains(c.Ignore, name) {
			return false
		}
		if slices.Contains(c.Select, name) || slices.Contains(c.ExtendSelect, name) {
			return true
		}
	}
	return c.Select == nil && !rule.OffByDefault
}

// IgnoresIn reports whether per-file-ignores turns a rule off for a file.
func (c *Config) IgnoresIn(abs, rule string) bool {
	return slices.ContainsFunc(c.PerFileIgnores, func(entry PerFileIgnore) bool {
		return (slices.Contains(entry.Rules, rule) || slices.Contains(entry.Rules, All)) && entry.Files.Match(abs)
	})
}

// Overrides come from the command line. A nil or empty field changes nothing.
type Overrides struct {
	Select, ExtendSelect, Ignore []string
	Exclude, ExtendExclude       Globs
	TorchVersion                 string
	// Baseline is absolute.
	Baseline    string
	Speculative *bool
}

// With returns a copy under the overrides. As in Ruff, a new selection also drops the file's ignore list.
func (c *Config) With(overrides Overrides) *Config {
	next := *c
	if overrides.Select != nil {
		next.Select, next.ExtendSelect, next.Ignore = overrides.Select, nil, nil
	}
	next.ExtendSelect = slices.Concat(next.ExtendSelect, overrides.ExtendSelect)
	next.Ignore = slices.DeleteFunc(slices.Clone(next.Ignore), func(name string) bool {
		return slices.Contains(overrides.ExtendSelect, name)
	})
	next.Ignore = append(next.Ignore, overrides.Ignore...)
	if overrides.Exclude != nil {
		next.Exclude = overrides.Exclude
	}
	next.Exclude = slices.Concat(next.Exclude, overrides.ExtendExclude)
	if overrides.TorchVersion != "" {
		next.TorchVersion = overrides.TorchVersion
	}
	if overrides.Baseline != "" {
		next.Baseline = overrides.Baseline
	}
	if overrides.Speculative != nil {
		next.Speculative = *overrides.Speculative
	}
	return &next
}

// Error is a fault in a configuration file.
type Error struct {
	// Path is absolute.
	Path string
	// Line is 0 if the fault is not on one line.
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.Path, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}
