package distributed

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/site"
	"gradvet/internal/torch/tensor"
)

// obeysNoGrad is the release from which gloo's worker threads take over the caller's grad mode.
var obeysNoGrad = settings.Version{Major: 2, Minor: 6}

// initProcessGroup(backend) is init_process_group.
func (pg *Group) initProcessGroup(call py.Args) py.Value {
	pg.Initialized = pg.Assign(pg.Initialized, guard.True)
	pg.onlyNCCL = pg.Assign(pg.onlyNCCL, pg.namesNCCL(call.At(0)))
	if pg.backends == nil {
		pg.backends = map[string]bool{}
	}
	for _, alternative := range pg.In.Alternatives(call.At(0)) {
		if option, ok := alternative.Value.(*py.Option); ok && len(option.Choices) != 1 {
			pg.backends[""] = true
		}
		backend := strings.ToLower(pg.Text(alternative.Value))
		if pg.backends[backend] = true; backend == "gloo" {
			pg.choseGloo = pg.Guards.Or(pg.choseGloo, alternative.Guard)
		}
	}
	return py.None
}

// gloo is the condition that gloo is the backend. Where a program chooses among
// several, its users edit that choice, so it is not tied to the program's own test, except in a job.
func (pg *Group) gloo() guard.Guard {
	switch backends := pg.backends; {
	case pg.Host.IsJob() && pg.choseGloo != guard.False:
		return pg.choseGloo
	case len(backends) == 1 && backends["gloo"], pg.Host.Crash.Gloo:
		return guard.True
	case len(backends) > 0 && !backends["gloo"] && !pg.Host.Crash.Overrules:
		return guard.False
	}
	return pg.Host.Condition("the gloo backend", "")
}

// onGPU is the condition that a program which moves tensors to a device has moved those of a collective to a GPU.
func (pg *Group) onGPU() guard.Guard {
	if pg.Host.IsJob() {
		return pg.Host.HasGPU()
	}
	return pg.Host.Condition("the tensor is on a GPU", "")
}

// collective(name, outputs, copies, group) is a collective that writes its outputs. Copies says
// how gloo does so: "never" in a way that autograd sees, "inline", on a "worker" thread,
// or on a worker thread for a "device" tensor alone.
func (pg *Group) collective(call py.Args) py.Value {
	outputs := pg.tensors.Contents(call.At(1))
	write := &event.Write{Operation: pg.NewOperation(pg.Text(call.At(0)), ""), Kind: event.ByCollective}
	pg.markSameOnAllRanks(call.At(1), outputs)
	// Which ranks a subgroup has is not known.
	everyone := pg.In.Where(call.At(3), func(group py.Value) guard.Guard {
		return guard.Of(group == py.None || py.ClassOf(group) == pg.Class("torch.distributed._Everyone"))
	})
	pg.logCollective(write.Name, everyone)
	if pg.touchesWeights(outputs) {
		pg.Log.Add(&event.WeightsExchanged{Moment: write.Moment})
	}
	copies := pg.Text(call.At(2))
	if write.Name == "all_gather" {
		pg.In.Under(pg.gloo(), func() { pg.tensors.BumpVersion(outputs, &event.Write{Operation: pg.NewOperation(write.Name, "")}) })
	}
	if pg.Guards.Given(pg.tensors.RequiresGrad(outputs), pg.tensors.UnknownRequiresGrad, false) == guard.False {
		return nil
	}
	records := pg.Guards.And(pg.gloo(), guard.Of(copies != "never"))
	if copies == "inline" {
		records = pg.Guards.And(records, pg.tensors.GradEnabled)
	} else {
		records = pg.Guards.And(records, pg.Guards.Or(pg.tensors.GradEnabled, pg.Host.Below("torch", obeysNoGrad)))
	}
	if copies == "device" {
		records = pg.Guards.All(records, guard.Of(pg.tensors.UsesDevice), pg.onGPU())
	}
	pg.tensors.CheckInPlace(outputs, write, records)
	return nil
}

func (pg *Group) logCollective(name string, g guard.Guard) { pg.logCollectiveAt(nil, name, g) }

// logCollectiveAt takes nil for the call that is running.
func (pg *Group) logCollectiveAt(at *site.Site, name string, g guard.Guard) {
	collective := &event.Collective{Moment: pg.Now(), Name: name}
	collective.Site = cmp.Or(at, collective.Site)
	if g = pg.Guards.Unless(pg.Guards.And(collective.Guard, g), pg.inJoin); g != guard.False {
		collective.Guard = pg.Guards.Unless(g, pg.Host.Alone())
		pg.Log.Add(collective)
	}
}

// markSameOnAllRanks records that a collective has given the tensors in a value the same contents on every rank.
func (pg *Group) markSameOnAllRanks(outputs py.Value, operands []tensor.Operand) {
	for _, o := range operands {
		for symbol := o.Via; symbol != nil; symbol = pg.tensors.DataOf[symbol] {
			symbol.PerRank = false
		}
		o.Symbol.PerRank = false
		for _, s := range o.Storages {
			s.Owner.Symbol.PerRank = false
		}
	}
	pg.In.Identify(outputs)
}

// touchesWeights reports whether a collective's tensors may be parameters or gradients, or be made of gradients.
func (pg *Group) touchesWeights(operands []tensor.Operand) bool {
	return pg.optimizers.HasReadGradients() || slices.ContainsFunc(operands, func(o tensor.Operand) bool {
		if shown := pg.tensors.DataOf[o.Via]; shown != nil && len(pg.tensors.Leaves(shown)) > 0 {
			return true
		}
		return slices.ContainsFunc(o.Storages, func(s tensor.StorageRef) bool { return s.Owner.Leaf != nil })
	})
}
