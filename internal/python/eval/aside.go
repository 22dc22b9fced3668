package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// aside is a call that runs only for its result.
type aside struct {
	caller *frame
	// until is the effort at which it is given up.
	until int
}

// Aside runs some code for its result alone: its writes are undone, its steps are not charged, and it reaches no function
// as far as the run's record goes. It returns nil if the code takes more than that effort, stops, or needs a guessed link.
func (in *Interp) Aside(effort int, body func() py.Value) py.Value {
	if in.aside.caller != nil || in.abandoning != nil {
		return nil
	}
	spent, began, record, paths, raised, tries := in.meter, in.cost(), in.Record, in.Paths, in.Raised, in.tries
	in.Entered, in.CalledByLibrary, in.Unfollowed = map[*syntax.Function]bool{}, map[*syntax.Function]bool{}, map[syntax.Node]*UnfollowedCall{}
	in.aside, in.idleCalls, in.tries = aside{in.frame, in.effort() + effort}, map[callKind]int{}, nil
	mark := in.Journal.Begin(in.Tick())
	result := body()
	if in.abandoning != nil || in.Paths == guard.False || len(in.Assumptions) > len(record.Assumptions) {
		result = nil
	}
	in.Undo(mark)
	in.meter, in.Record, in.Paths, in.Raised, in.tries = spent, record, paths, raised, tries
	// The work on guards cannot be given back, but the callers are not to blame for it.
	work := in.cost().minus(began)
	for caller := in.frame; caller != nil; caller = caller.below {
		caller.began = caller.began.plus(work)
	}
	return result
}
