package checkpointdropsgrad

import (
	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
)

func fixes(checkpoint *event.Checkpoint) []finding.Fix {
	if checkpoint.Custom {
		return nil
	}
	call := analysis.CallAt(checkpoint.Site, "checkpoint", "checkpoint_sequential")
	return analysis.Fix("Use the non-reentrant form", false, analysis.SetKeyword(checkpoint.Site, call, "use_reentrant", "False"))
}
