// Package analysis is the contract between the engine and the rules.
package analysis

import (
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Analyzer is one rule.
type Analyzer struct {
	// Name is what users select, ignore and suppress.
	Name string
	// Summary is one line, for lists.
	Summary string
	// Page is the rule's manual in Markdown, starting with its title.
	Page string
	// OffByDefault keeps a rule from running unless it is selected.
	OffByDefault bool
	// Requires names the optional events that the rule reads.
	Requires event.Request
	// Run reads the events of one root.
	Run func(*Pass)
}

// Root says how much of a run was assumed.
type Root struct {
	// File holds the script, function or module that the run starts from.
	File *source.File
	// Assumes words what was made up to run code that no script reaches. It is empty for a script.
	Assumes string
	// IsJob says that the user named the run's command, and asks what this very job will raise.
	IsJob bool
	// ShippedOnly says that the events are right only for the shipped settings.
	ShippedOnly bool
	// Guessed words the links between parts of the project that were guessed by name.
	Guessed []string
	// Picked holds the values that stand in for string settings whose shipped ones the program refuses.
	Picked []*guard.Atom
	// Selected holds the places of the settings that the run was given another value of.
	Selected []source.Span
	// IsModule says that the run trains a module on its own, on made-up inputs.
	IsModule bool
	// OnMadeUpObject says that the run calls a method of an object whose state no script has set up.
	OnMadeUpObject bool
	// Crashed says that the program is known to crash, so a less certain cause is still worth naming.
	Crashed bool
	// IsScript says that the run is a program from its start; CutShort that it was not followed to its end.
	IsScript, CutShort bool
	// IsTest says that the root lies in a test file, which may mistrain on purpose.
	IsTest bool
	// Searched, if it is not nil, gets the paths of the files in which a rule looked at code that may not have run.
	Searched map[string]bool
}

// IsMadeUp reports whether a loop is that of a made-up caller, between whose passes the real one may do anything.
func (r *Root) IsMadeUp(loop *site.Loop) bool {
	return r.Assumes != "" && loop != nil && loop.At == nil
}

// Pass is one rule's view of one run.
type Pass struct {
	Root
	Log    *event.Log
	Guards *guard.Table

	rule       string
	findings   []Judged
	withheld   []Withheld
	pooled     map[source.Span]Claim
	groups     map[any]source.Span
	unfollowed []*event.Unfollowed
	bodies     bodies
}

// Judged is a finding with the weight of what it assumes; less is better.
type Judged struct {
	finding.Finding
	Cause source.Span
	Doubt int
	// NeedsEnvironment says that it holds only for some launches, devices or versions.
	NeedsEnvironment bool
	// NeedsLauncher says that it holds only under a distributed launcher that its run did not name; NeedsLoneProcess only if that starts one process.
	NeedsLauncher, NeedsLoneProcess bool
	// FarFetched says that a made-up caller showed it, and that it needs a changed setting or several unknown tests.
	FarFetched bool
}

// Run applies a rule to the events of one run.
func Run(analyzer *Analyzer, root Root, log *event.Log, guards *guard.Table) ([]Judged, []Withheld) {
	pass := &Pass{Root: root, Log: log, Guards: guards, rule: analyzer.Name, groups: map[any]source.Span{}, bodies: bodies{}}
	analyzer.Run(pass)
	return pass.findings, pass.withheld
}
