package optim

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/tensor"
)

// stepBumpsVersion is the release from which optimizers no longer write through .data.
var stepBumpsVersion = settings.Version{Major: 1, Minor: 5}

// step(optimizer, parameters, fused) changes each parameter that has a gradient.
func (st *State) step(call py.Args) py.Value {
	leaves := st.tensors.Leaves(call.At(1))
	st.logStep(call.At(0), leaves)
	write := &event.Write{Operation: st.NewOperation("step", ""), Kind: event.ByOptimizer}
	// The fused kernels leave the version counter alone.
	bumps := st.Guards.Not(st.Flag(call.At(2), guard.False))
	if st.Host.SurelyBelow("torch", stepBumpsVersion) {
		bumps = st.Guards.And(bumps, st.Host.Condition("torch >= 1.5 (the older one that is used here computes wrong gradients instead)", "torch < 1.5"))
	}
	for _, o := range leaves {
		o.Guard = st.Guards.All(o.Guard, o.HasGrad, bumps, st.Guards.Not(o.MasterCopy))
		st.tensors.BumpVersion([]tensor.Operand{o}, write)
	}
	return py.None
}

func (st *State) logStep(optimizer py.Value, leaves []tensor.Operand) {
	st.engine.Steps++
	step := &event.Step{Moment: st.Now(), Optimizer: st.In.Plain(optimizer)}
	for _, o := range leaves {
		step.Parameters = append(step.Parameters, event.Gradient{Leaf: o.Leaf, Guard: o.Guard})
		if use := o.Leaf.LatestUse; use != nil && !o.Leaf.Assumed && (step.LatestUse == nil || use.Clock > step.LatestUse.Clock) {
			step.LatestUse = use
		}
	}
	st.Log.Add(step)
	st.noteGrowth(step)
	clear(st.latestUse[event.Cleared:event.Read])
}

// ownStep(optimizer, parameters, began) ends the step of an optimizer that the project wrote, whose code has made its own writes.
// It counts as a step if that code has only read the gradients. One that changes them, or calls another step, has logged that already.
func (st *State) ownStep(call py.Args) py.Value {
	began, _ := call.At(2).(int64)
	reads := false
	for _, logged := range slices.Backward(st.Log.All()) {
		switch e := logged.(type) {
		case *event.Step:
			if e.Clock > int(began) {
				return py.None
			}
		case *event.Backward:
			if reads && e.Clock < int(began) {
				st.logStep(call.At(0), st.tensors.Leaves(call.At(1)))
			}
			return py.None
		case *event.GradientUse:
			if e.Action != event.Read && e.Clock > int(began) {
				return py.None
			}
			reads = reads || e.Action == event.Read
		}
	}
	return py.None
}

// ZeroGrad(parameters, set_to_none, optimizer) clears gradients. Zeros, unlike None, still make a step change the parameter.
func (st *State) ZeroGrad(call py.Args) py.Value {
	toNone := st.Flag(call.At(1), guard.Of(!st.Host.SurelyBelow("torch", settings.Version{Major: 2})))
	leaves := st.tensors.Leaves(call.At(0))
	for _, o := range leaves {
		st.tensors.SetGrad(o, st.Guards.Unless(o.HasGrad, toNone))
	}
	st.useGradients(event.Cleared, leaves)
	if optimizer := call.At(2); optimizer != nil {
		st.Log.Add(&event.OptimizerCleared{Moment: st.Now(), Optimizer: st.In.Plain(optimizer)})
	}
	return py.None
}

// scalerCall(scaler, method, optimizer) logs a call of a GradScaler's method, once for each optimizer that it may be given.
func (st *State) scalerCall(call py.Args) py.Value {
	logged := func(optimizer py.Value) {
		st.Log.Add(&event.ScalerCall{Moment: st.Now(), Scaler: call.At(0), Method: st.Text(call.At(1)), Optimizer: optimizer})
	}
	if optimizer := call.At(2); optimizer != nil {
		st.In.Each(optimizer, logged)
	} else {
		logged(nil)
	}
	return py.None
}

// noteScaling is told of each finished backward.
func (st *State) noteScaling(task *autograd.GraphTask) {
	if task.Within == nil {
		task.Scaled, st.scales = task.Ran(st.scales), nil
	}
}
