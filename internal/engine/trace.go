package engine

import (
	"fmt"
	"os"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/source"
)

// GRADVET_TRACE lists each root on standard error, with what it cost. The roots whose
// line contains the variable's value also list each statement that they run, with its value.
var traced = os.Getenv("GRADVET_TRACE")

func line(at source.Span) string {
	return fmt.Sprintf("%s:%d", at.File.Path, at.File.Position(at.Start).Line)
}

func traceStatements(r plan.Root, in *eval.Interp) {
	if len(traced) > 1 && strings.Contains(r.String(), traced) {
		in.Trace = func(at source.Span, value py.Value) {
			fmt.Fprintf(os.Stderr, "%d %d %s %s: %s\n", in.Steps(), in.Guards.Work(), line(at), analysis.Quote(at), in.Show(value))
		}
	}
}

func trace(r plan.Root, in *eval.Interp, o *outcome) {
	if traced == "" {
		return
	}
	ending := "finished"
	if o.cutShort != nil {
		ending = o.cutShort.Error()
		for at := in.Here(); at != nil; at = at.Caller {
			ending += " < " + line(at.Span())
		}
	}
	fmt.Fprintf(os.Stderr, "root %d steps, %d guard operations, %s: %s\n", in.Steps(), in.Guards.Work(), r, ending)
}
