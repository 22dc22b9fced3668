package ddpunusedparameter

import (
	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
)

// fixes only make DDP put up with a missing gradient. Where a fault drops gradients, the crash is all that shows it.
func fixes(pass *analysis.Pass, edits []finding.Edit) []finding.Fix {
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.BackwardFinished:
			if len(e.Gathered) > 0 {
				return nil
			}
		case *event.CheckpointWithoutGrad:
			return nil
		}
	}
	return analysis.Fix("Let DDP search for unused parameters", false, edits)
}
