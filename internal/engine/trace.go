package engine

import (
	"fmt"
	"os"

	"gradvet/internal/interp"
)

// tracing lists each root on standard error, for finding out where a run's budget goes.
var tracing = os.Getenv("GRADVET_TRACE") != ""

func trace(r root, in *interp.Interp, o *outcome) {
	if !tracing {
		return
	}
	name := ""
	switch {
	case r.launch != nil:
		name = fmt.Sprintf("from %s:%d", r.launch.At.File.Path, r.launch.At.File.Position(r.launch.At.Start).Line)
	case r.function != nil && r.function.Class != nil:
		name = r.function.Class.Target.ID + "." + r.function.Name
	case r.function != nil:
		name = r.function.Name
	}
	ending := "finished"
	if o.cutShort != nil {
		ending = o.cutShort.Error()
		for at := in.Here(); at != nil; at = at.Caller {
			ending += fmt.Sprintf(" < %s:%d", at.File.Path, at.File.Position(at.Span().Start).Line)
		}
	}
	fmt.Fprintf(os.Stderr, "root %d steps, %d guard operations, %s %s: %s\n", in.Steps(), in.Guards.Work(), r.file.Path, name, ending)
}
