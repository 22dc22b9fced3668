package traininevalmode

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/site"
)

// evalForward is a layer that a forward once ran in training mode, and runs in the mode that an evaluation has left.
type evalForward struct {
	event.ModeUsed
	// Switched is the call of eval; Evaluated is the layer's run for the evaluation.
	Switched, Evaluated event.Moment
	// Backward is the next one.
	Backward *event.Backward
}

// layer is the past of a module whose mode matters.
type layer struct {
	// trainedAt lists the calls that have run it in training mode, with grad mode on.
	trainedAt []event.Moment
	// evaluated holds the paths on which it has run for an evaluation since its mode was set.
	evaluated            guard.Guard
	switched, evaluation event.Moment
}

// trainedInEval lists the forwards in eval mode that a backward shows to be ones of training.
func trainedInEval(pass *analysis.Pass) (found []*evalForward) {
	const maxPending = 4
	guards, layers := pass.Guards, map[any]*layer{}
	var pending []*evalForward
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.ModeSet:
			if l := layers[e.Module]; l != nil {
				if l.evaluated = guards.Unless(l.evaluated, e.Guard); e.Training != guard.True {
					l.switched = *e.Call
				}
			}
		case *event.ModeUsed:
			if layers[e.Module] == nil {
				layers[e.Module] = &layer{}
			}
			if forward := layers[e.Module].run(guards, e); forward != nil && len(pending) < maxPending {
				pending = append(pending, forward)
			}
		case *event.BackwardFinished:
			if !e.Trains() {
				continue
			}
			for _, forward := range pending {
				forward.Guard, forward.Backward = guards.And(forward.Guard, e.Ran(forward.Output)), e.Backward
			}
			found, pending = append(found, pending...), nil
		}
	}
	return found
}

// isDiscarded reports whether the gradients of a forward are cleared before any step of an optimizer that holds them.
func isDiscarded(pass *analysis.Pass, forward *evalForward) bool {
	guards, kept := pass.Guards, map[*event.Leaf]guard.Guard{}
	for _, g := range forward.Backward.Gradients {
		kept[g.Leaf] = forward.Guard
	}
	isHeld := false
	for _, logged := range pass.Log.All() {
		switch e := logged.(type) {
		case *event.GradientUse:
			for _, g := range e.Leaves {
				if paths, has := kept[g.Leaf]; has && e.Clock > forward.Backward.Clock && e.Action == event.Cleared {
					kept[g.Leaf] = guards.Unless(paths, g.Guard)
				}
			}
		case *event.Step:
			for _, g := range e.Parameters {
				if paths, has := kept[g.Leaf]; has && e.Clock > forward.Backward.Clock {
					if guards.Possible(guards.All(paths, e.Guard, g.Guard)) {
						return false
					}
					isHeld = true
				}
			}
		}
	}
	return isHeld
}

// run notes a use of the layer, and returns it if it may be one of training in eval mode.
func (l *layer) run(guards *guard.Table, used *event.ModeUsed) (suspect *evalForward) {
	const maxCalls = 4
	at := slices.IndexFunc(l.trainedAt, func(earlier event.Moment) bool { return site.Same(earlier.Site, used.Site) })
	if trains := guards.All(used.Guard, used.Training, used.GradEnabled); trains != guard.False && at < 0 && len(l.trainedAt) < maxCalls {
		l.trainedAt = append(l.trainedAt, event.Moment{Guard: trains, Site: used.Site})
	}
	inEval := used.Moment
	inEval.Guard = guards.Unless(used.Guard, used.Training)
	if at >= 0 && inEval.Guard != guard.False {
		trained := guards.Sometimes(l.trainedAt[at].Guard, analysis.Passing)
		if g := guards.All(inEval.Guard, used.GradEnabled, l.evaluated, trained); guards.Possible(g) {
			suspect = &evalForward{ModeUsed: *used, Switched: l.switched, Evaluated: l.evaluation}
			suspect.Guard = g
		}
		inEval.Guard = guards.Unless(inEval.Guard, used.GradEnabled)
	}
	if inEval.Guard != guard.False {
		l.evaluated, l.evaluation = guards.Or(l.evaluated, inEval.Guard), inEval
	}
	return suspect
}
