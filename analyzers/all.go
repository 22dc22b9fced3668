// Package analyzers lists gradvet's rules.
package analyzers

import (
	"gradvet/analyzers/backwardtwice"
	"gradvet/analyzers/collectiveonparameter"
	"gradvet/analyzers/ddpbufferrebroadcast"
	"gradvet/analyzers/ddpparameteroutsideforward"
	"gradvet/analyzers/ddpreentrantcheckpoint"
	"gradvet/analyzers/inplaceonleaf"
	"gradvet/analyzers/inplaceonsaved"
	"gradvet/analyzers/stalegraph"
	"gradvet/analyzers/stepbeforebackward"
	"gradvet/internal/analysis"
)

// All returns every rule, sorted by name.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		backwardtwice.Analyzer,
		collectiveonparameter.Analyzer,
		ddpbufferrebroadcast.Analyzer,
		ddpparameteroutsideforward.Analyzer,
		ddpreentrantcheckpoint.Analyzer,
		inplaceonleaf.Analyzer,
		inplaceonsaved.Analyzer,
		stalegraph.Analyzer,
		stepbeforebackward.Analyzer,
	}
}
