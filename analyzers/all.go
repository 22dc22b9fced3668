// Package analyzers lists gradvet's rules.
package analyzers

import "gradvet/internal/analysis"

// All returns every rule, sorted by name.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{}
}
