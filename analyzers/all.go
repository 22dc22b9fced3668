// Package analyzers lists gradvet's rules.
package analyzers

import (
	"gradvet/analyzers/backwardtwice"
	"gradvet/analyzers/checkpointdropsgrad"
	"gradvet/analyzers/collectiveonparameter"
	"gradvet/analyzers/ddpbufferrebroadcast"
	"gradvet/analyzers/ddpbypassedforward"
	"gradvet/analyzers/ddpparameteroutsideforward"
	"gradvet/analyzers/ddpreentrantcheckpoint"
	"gradvet/analyzers/ddpunusedparameter"
	"gradvet/analyzers/gatherdropsgrad"
	"gradvet/analyzers/gradscalermisuse"
	"gradvet/analyzers/gradsdiscarded"
	"gradvet/analyzers/graphretained"
	"gradvet/analyzers/inplaceonleaf"
	"gradvet/analyzers/inplaceonsaved"
	"gradvet/analyzers/losswithoutgrad"
	"gradvet/analyzers/missingzerograd"
	"gradvet/analyzers/numpyongradtensor"
	"gradvet/analyzers/probabilitiesaslogits"
	"gradvet/analyzers/rankdivergentexit"
	"gradvet/analyzers/rankguardedcollective"
	"gradvet/analyzers/samplerepochnotset"
	"gradvet/analyzers/stalegraph"
	"gradvet/analyzers/statedictalias"
	"gradvet/analyzers/stepbeforebackward"
	"gradvet/analyzers/traininevalmode"
	"gradvet/analyzers/unregisteredparameter"
	"gradvet/analyzers/wrapperattribute"
	"gradvet/internal/analysis"
)

// All returns every rule, sorted by name.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		backwardtwice.Analyzer,
		checkpointdropsgrad.Analyzer,
		collectiveonparameter.Analyzer,
		ddpbufferrebroadcast.Analyzer,
		ddpbypassedforward.Analyzer,
		ddpparameteroutsideforward.Analyzer,
		ddpreentrantcheckpoint.Analyzer,
		ddpunusedparameter.Analyzer,
		gatherdropsgrad.Analyzer,
		gradscalermisuse.Analyzer,
		gradsdiscarded.Analyzer,
		graphretained.Analyzer,
		inplaceonleaf.Analyzer,
		inplaceonsaved.Analyzer,
		losswithoutgrad.Analyzer,
		missingzerograd.Analyzer,
		numpyongradtensor.Analyzer,
		probabilitiesaslogits.Analyzer,
		rankdivergentexit.Analyzer,
		rankguardedcollective.Analyzer,
		samplerepochnotset.Analyzer,
		stalegraph.Analyzer,
		statedictalias.Analyzer,
		stepbeforebackward.Analyzer,
		traininevalmode.Analyzer,
		unregisteredparameter.Analyzer,
		wrapperattribute.Analyzer,
	}
}
