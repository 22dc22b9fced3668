// Package analysis is the contract between the engine and the rules.
package analysis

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
}
