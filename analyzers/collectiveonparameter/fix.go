package collectiveonparameter

import (
	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
)

// fixes are safe: the collective then writes the same values to the same memory.
func fixes(write *event.Write) []finding.Fix {
	call := analysis.CallAt(write.Site, "broadcast", "all_reduce", "reduce_scatter_tensor", "all_gather_into_tensor")
	if call == nil || len(call.Args) == 0 || call.Args[0].Stars != 0 || call.Args[0].Keyword != "" && call.Args[0].Keyword != "tensor" {
		return nil
	}
	return analysis.Fix("Pass it detached", true, analysis.Detach(write.Site.File, call.Args[0].Value, analysis.MayBeTensor))
}
