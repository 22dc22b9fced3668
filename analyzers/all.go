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
	"gradvet/analyzers/devicemismatch"
	"gradvet/analyzers/dtypemismatch"
	"gradvet/analyzers/gatherdropsgrad"
	"gradvet/analyzers/gradofunusedinput"
	"gradvet/analyzers/gradscalermisuse"
	"gradvet/analyzers/gradsdiscarded"
	"gradvet/analyzers/graphretained"
	"gradvet/analyzers/inferencetensorsaved"
	"gradvet/analyzers/inplaceonleaf"
	"gradvet/analyzers/inplaceonsaved"
	"gradvet/analyzers/inplaceonview"
	"gradvet/analyzers/losswithoutgrad"
	"gradvet/analyzers/missingstep"
	"gradvet/analyzers/missingzerograd"
	"gradvet/analyzers/numpyongradtensor"
	"gradvet/analyzers/optimizermissesparameters"
	"gradvet/analyzers/probabilitiesaslogits"
	"gradvet/analyzers/rankdivergentexit"
	"gradvet/analyzers/rankguardedcollective"
	"gradvet/analyzers/samplerepochnotset"
	"gradvet/analyzers/shapemismatch"
	"gradvet/analyzers/silentbroadcast"
	"gradvet/analyzers/stalegraph"
	"gradvet/analyzers/statedictalias"
	"gradvet/analyzers/stepbeforebackward"
	"gradvet/analyzers/stepwithoutgradients"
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
		devicemismatch.Analyzer,
		dtypemismatch.Analyzer,
		gatherdropsgrad.Analyzer,
		gradofunusedinput.Analyzer,
		gradscalermisuse.Analyzer,
		gradsdiscarded.Analyzer,
		graphretained.Analyzer,
		inferencetensorsaved.Analyzer,
		inplaceonleaf.Analyzer,
		inplaceonsaved.Analyzer,
		inplaceonview.Analyzer,
		losswithoutgrad.Analyzer,
		missingstep.Analyzer,
		missingzerograd.Analyzer,
		numpyongradtensor.Analyzer,
		optimizermissesparameters.Analyzer,
		probabilitiesaslogits.Analyzer,
		rankdivergentexit.Analyzer,
		rankguardedcollective.Analyzer,
		samplerepochnotset.Analyzer,
		shapemismatch.Analyzer,
		silentbroadcast.Analyzer,
		stalegraph.Analyzer,
		statedictalias.Analyzer,
		stepbeforebackward.Analyzer,
		stepwithoutgradients.Analyzer,
		traininevalmode.Analyzer,
		unregisteredparameter.Analyzer,
		wrapperattribute.Analyzer,
	}
}
