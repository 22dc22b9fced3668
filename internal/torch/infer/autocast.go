package infer

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

// autocast holds, for each type of device, the dtype that autocast lowers to. Nil is unknown.
type autocast struct {
	cpu, cuda *meta.Fact[meta.DType]
	// contexts is how many unknown context managers were open when it was set. Any further one may be an autocast.
	contexts int
}

// autocastOff stands in an autocast for a device on which it is not enabled.
const autocastOff = meta.Float64

var noAutocast = meta.Sure(autocastOff, nil)

// currentAutocast is unknown where code that is not seen may have turned it on, as may the real caller of a made-up one.
func (st *State) currentAutocast() autocast {
	switch {
	case st.autocast != nil && st.autocast.contexts == st.In.UnknownContexts:
		return *st.autocast
	case st.MadeUp || st.In.UnknownContexts > 0:
		return autocast{contexts: st.In.UnknownContexts}
	}
	off := either(st, st.unseenAutocast, nil, noAutocast)
	return autocast{cpu: off, cuda: off}
}

// doubtAutocast is doubt_autocast(*precisions), for a framework whose model follows only the shipped values of those.
// Autocast is from then on unknown wherever one has another value, or is not known.
func (st *State) doubtAutocast(args py.Args) py.Value {
	for _, precision := range args.Positional {
		for _, alternative := range st.In.Alternatives(precision) {
			g := alternative.Guard
			if option, isOption := alternative.Value.(*py.Option); isOption && st.Guards.Shipped(g) != guard.False {
				g = st.Guards.And(g, st.In.OptionChanged(option))
			} else if py.IsConstant(alternative.Value) && st.Guards.Shipped(g) != guard.False {
				continue
			}
			st.unseenAutocast = st.Guards.Or(st.unseenAutocast, st.Guards.And(st.In.Paths, g))
		}
	}
	return py.None
}

// enterAutocast is enter_autocast(device, dtype, enabled). It returns the earlier state, for leave_autocast.
func (st *State) enterAutocast(args py.Args) py.Value {
	earlier, now := st.autocast, st.currentAutocast()
	device, given, enabled := st.ReadDevice(args.At(0)), st.isGiven(args.At(1)), st.In.Truth(args.At(2))
	origin := st.origin(meta.Autocast)
	asked := mapFact(st, st.ReadDType(args.At(1)), func(dtype meta.DType, _ *meta.Origin) (meta.DType, *meta.Origin) {
		if !dtype.IsHalf() {
			return 0, nil
		}
		return dtype, origin
	})
	set := func(old *meta.Fact[meta.DType], isMeant func(meta.Device) bool, usual meta.DType) *meta.Fact[meta.DType] {
		// Without a dtype, a block keeps that of the one around it, even of one that is not enabled.
		fallback := meta.Sure(usual, origin)
		if earlier != nil {
			fallback = either(st, old.Where(st.Guards, meta.DType.IsHalf), old, nil)
		}
		lowered := either(st, enabled, either(st, given, asked, fallback), noAutocast)
		unknown := st.Guards.Not(device.Where(st.Guards, func(device meta.Device) bool { return device != 0 }))
		return either(st, st.In.Paths, either(st, device.Where(st.Guards, isMeant), lowered, either(st, st.Guards.And(unknown, st.Guards.Or(enabled, guard.Of(old != noAutocast))), nil, old)), old)
	}
	now.cpu = set(now.cpu, meta.Device.IsCPU, meta.BFloat16)
	now.cuda = set(now.cuda, meta.Device.IsCUDA, meta.Float16)
	st.autocast = &now
	return &autocastEntry{earlier}
}

// autocastEntry is what a block has to put back.
type autocastEntry struct{ earlier *autocast }

func (st *State) leaveAutocast(args py.Args) py.Value {
	if entry, ok := st.In.Plain(args.At(0)).(*autocastEntry); ok {
		st.autocast = entry.earlier
	} else {
		st.autocast = &autocast{}
	}
	return py.None
}

func isAutocastable(dtype meta.DType) bool { return dtype == meta.Float32 || dtype.IsHalf() }

// applyAutocast gives the operands the dtypes that autocast casts them to. It reports whether those are known.
func (c *call) applyAutocast(operands []typed) bool {
	typing, state := c.op.Typing, c.currentAutocast()
	// The floats that an operation makes of integers may be lowered inside it.
	makesFloats := operands[0].dtype.IsIntegral() && typing.Result(operands[0].dtype, 0).IsFloating()
	if makesFloats && (typing.OnCPU == optable.CastsDown || typing.OnCUDA == optable.CastsDown) && c.mayAutocast() {
		return false
	}
	matters := func(casting optable.Casting, lowers *meta.Fact[meta.DType]) bool {
		return lowers.Only() != autocastOff && slices.ContainsFunc(operands, func(o typed) bool {
			return casting == optable.CastsSomehow || !o.isNumber && (o.dtype.IsHalf() && casting != optable.CastsNothing || o.dtype == meta.Float32 && casting == optable.CastsDown)
		})
	}
	onCPU, onCUDA := matters(typing.OnCPU, state.cpu), matters(typing.OnCUDA, state.cuda)
	isUnsafe := c.stem == "binary_cross_entropy" && state.cuda.Only() != autocastOff
	if !onCPU && !onCUDA && !isUnsafe {
		return true
	}
	casting, lowers := typing.OnCUDA, state.cuda
	switch device := c.autocastDevice(operands); {
	case device == meta.CPU && onCPU:
		casting, lowers = typing.OnCPU, state.cpu
	case device == meta.CPU && slices.ContainsFunc(operands, func(o typed) bool { return o.dtype.IsHalf() }):
		return c.isOff(state.cuda) // a block for CUDA is not meant to run where there is none
	case device == meta.CPU || device != 0 && !onCUDA && !isUnsafe:
		return true
	case device == 0:
		return (!onCPU || c.isOff(state.cpu)) && (!onCUDA || c.isOff(state.cuda))
	}
	lower, origin := pick(c, lowers)
	switch {
	case lower == autocastOff:
		return true
	case lower != 0 && isUnsafe && lowers == state.cuda:
		c.refuse(event.DTypes, "RuntimeError: torch.nn.functional.binary_cross_entropy and torch.nn.BCELoss are unsafe to autocast",
			"runs under CUDA's autocast, which refuses it", event.Side{Origin: *origin})
		return false
	case lower == 0 || casting != optable.CastsDown && casting != optable.CastsUp:
		return false
	case casting == optable.CastsUp:
		lower = meta.Float32
	}
	for i, o := range operands {
		if !o.isNumber && isAutocastable(o.dtype) && o.dtype != lower {
			operands[i].dtype, operands[i].origin = lower, origin
		}
	}
	return true
}

// mayAutocast reports whether autocast may be on for any device.
func (c *call) mayAutocast() bool {
	state := c.currentAutocast()
	return !c.isOff(state.cpu) || !c.isOff(state.cuda)
}

func (c *call) isOff(lowers *meta.Fact[meta.DType]) bool {
	lower, _ := pick(c, lowers)
	return lower == autocastOff
}

// autocastDevice returns the type of device that the operation runs on. A tensor without dimensions may be on the CPU beside any.
func (c *call) autocastDevice(operands []typed) meta.Device {
	allOnCPU := true
	for _, o := range operands {
		if o.isNumber {
			continue
		}
		device, _ := c.device(o.value)
		if device.IsCUDA() || device == meta.CPU && c.shape(o.value).LeastRank() > 0 {
			return device
		}
		allOnCPU = allOnCPU && device == meta.CPU
	}
	if allOnCPU {
		return meta.CPU
	}
	return 0
}
