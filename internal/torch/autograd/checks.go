package autograd

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/tensor"
)

// addsFailure reports whether a failure adds paths to those on which this backward is known to fail.
func (task *GraphTask) addsFailure(g guard.Guard) bool {
	return task.logged < task.Limits.Failures && task.Guards.Possible(task.Guards.Unless(g, task.failed))
}

func (task *GraphTask) checkFreed(v *visit) {
	needed := task.Guards.And(v.Executes, v.Frees)
	if needed == guard.False {
		return
	}
	for _, earlier := range v.Runs {
		if g := task.Guards.And(needed, earlier.Freed); task.addsFailure(g) {
			task.LogFailure(g, &event.GraphFreed{Guard: g, Reuse: task.reuse(v, earlier.Backward, g)})
			task.failed = task.Guards.Or(task.failed, g)
			task.logged++
		}
	}
}

func (task *GraphTask) checkVersion(v *visit, s tensor.SavedTensor) {
	covered := guard.False
	for _, write := range s.Writes[s.Version:] {
		g := task.Guards.Unless(task.Guards.All(v.Executes, s.Guard, write.Guard), covered)
		if !task.addsFailure(g) || task.reported(write.Write, g) {
			continue
		}
		// Only the first write is the cause; it may take a later one on other paths.
		covered = task.Guards.Or(covered, g)
		changed := &event.SavedChanged{
			Guard: task.Guards.Unless(g, task.Guards.Proven(task.failed)), Saver: v.Operation, IsOutput: s.IsOutput,
			Leaf: s.Owner.Leaf, Buffer: s.Buffer, Write: write.Write, Backward: task.Backward,
		}
		for _, earlier := range v.Runs {
			if task.Guards.Possible(task.Guards.And(g, earlier.Ran)) {
				reuse := task.reuse(v, earlier.Backward, g)
				changed.Retained = &reuse
				break
			}
		}
		task.LogFailure(changed.Guard, changed)
		task.logged++
	}
}

// reported keeps one optimizer step or one broadcast from being logged for each tensor that it changes.
func (task *GraphTask) reported(write *event.Write, g guard.Guard) bool {
	if task.writes == nil {
		task.writes = map[*event.Write]guard.Guard{}
	}
	known := task.writes[write]
	task.writes[write] = task.Guards.Or(known, g)
	return task.writes[write] == known
}

// sharesResultWith reports whether an earlier backward came to the node through one of the same tensors.
func (v *visit) sharesResultWith(earlier *event.Backward) bool {
	return slices.ContainsFunc(v.Runs, func(run tensor.NodeRun) bool {
		return run.Backward == earlier && slices.ContainsFunc(v.Arrivals, func(a Arrival) bool { return slices.Contains(run.Results, a.edge.Variable) })
	})
}

// reuse traces the way from the loss down to a node, on paths where g can hold.
func (task *GraphTask) reuse(v *visit, first *event.Backward, g guard.Guard) event.Reuse {
	var path []event.Hop
	for v != nil {
		best := v.Arrivals[0]
		if at := slices.IndexFunc(v.Arrivals, func(a Arrival) bool { return task.Guards.Possible(task.Guards.And(g, a.Guard)) }); at >= 0 {
			best = v.Arrivals[at]
		}
		hop := event.Hop{Tensor: tensor.Describe(best.edge.Via, best.edge.Variable), Producer: v.Operation}
		hop.Visited = slices.ContainsFunc(v.Runs, func(r tensor.NodeRun) bool { return r.Backward == first })
		hop.IsOtherResult = v.IsSummary && hop.Visited && !v.sharesResultWith(first)
		if best.From != nil {
			hop.User = best.From.Operation
		}
		path, v = append(path, hop), best.From
	}
	slices.Reverse(path)
	return event.Reuse{First: first, Second: task.Backward, Path: path}
}
