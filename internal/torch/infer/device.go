package infer

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
)

//go:embed devices.txt
var deviceTable string

// deviceRules gives the rule of each operation in the table.
var deviceRules = sync.OnceValue(func() map[string]string {
	rules := map[string]string{}
	for line := range strings.Lines(deviceTable) {
		if fields := strings.Split(line, " | "); line[0] != '#' {
			for name := range strings.FieldsSeq(fields[2]) {
				rules[name] = fields[0]
			}
		}
	}
	return rules
})

// takesOnlyShape holds the operations that read nothing but the shape of their second tensor.
var takesOnlyShape = setOf("view_as reshape_as expand_as")

func (c *call) resultDevice() *meta.Fact[meta.Device] {
	if c.isFactory {
		return c.factoryDevice()
	}
	operands, whole := c.operands()
	if len(operands) == 0 {
		return nil
	}
	first := gather(c.State, operands[0].value, deviceAspect)
	differs := func(o operand) bool { return !first.Same(gather(c.State, o.value, deviceAspect)) }
	if whole && !slices.ContainsFunc(operands[1:], differs) || takesOnlyShape[c.stem] {
		return first
	}
	return solve(c, func(c *call) (meta.Device, *meta.Origin) { return c.commonDevice(operands, deviceRules()[c.stem]) })
}

// placed is an operand whose device is known.
type placed struct {
	operand
	device meta.Device
	origin *meta.Origin
}

// commonDevice returns the device of the operands that decide it, and refuses two that differ if the operation has a rule.
func (c *call) commonDevice(operands []operand, rule string) (meta.Device, *meta.Origin) {
	var decides placed
	for i, o := range operands {
		device, origin := c.device(o.value)
		writes := c.op != nil && c.op.Mutates == 0 && i == 0
		// A CPU tensor without dimensions goes with any device, as a number does.
		if device == 0 || device == meta.CPU && rule != "strict" && !writes && c.shape(o.value).LeastRank() == 0 {
			continue
		}
		switch one := (placed{o, device, origin}); {
		case rule == "" && i > 0:
			if decides.device == 0 || decides.device.Differs(device) {
				return 0, nil
			}
		case decides.device == 0:
			decides = one
		case decides.device.Differs(device):
			c.refuseDevices(decides, one)
			return 0, nil
		}
	}
	return decides.device, decides.origin
}

func (c *call) refuseDevices(a, b placed) {
	raises := "RuntimeError: Expected all tensors to be on the same device"
	if strings.HasPrefix(c.stem, "conv") {
		raises = "RuntimeError: Input type and weight type should be the same"
	}
	problem := fmt.Sprintf("gets %s on %s and %s on %s", role(a.name), a.device, role(b.name), b.device)
	c.refuse(event.Devices, raises, problem, c.deviceSide(a, b.device != meta.CPU), c.deviceSide(b, a.device != meta.CPU))
}

// role words a parameter of an operation.
func role(param string) string {
	switch param {
	case "weight", "bias", "target", "mask", "grid":
		return "a " + param
	case "index":
		return "an index"
	case "running_mean", "running_var":
		return "running statistics"
	}
	return "a tensor"
}

func (c *call) deviceSide(p placed, suspect bool) event.Side {
	side := c.side(p.value, "on "+p.device.String(), p.origin)
	side.Suspect = suspect
	side.ShipsOnGPU = p.device == meta.CPU && c.Guards.Shipped(gather(c.State, p.value, deviceAspect).Where(c.Guards, meta.Device.IsCUDA)) != guard.False
	return side
}

// wantsCPU refuses a CUDA tensor.
func (c *call) wantsCPU(v py.Value, raises, problem string) (refusal *event.Refused) {
	if device, origin := c.device(v); device.IsCUDA() {
		return c.refuse(event.Devices, raises, problem, c.deviceSide(placed{operand{value: v}, device, origin}, false))
	}
	return nil
}

// checkIndexDevices refuses an index on a GPU for a tensor on the CPU. An index without dimensions acts as a number.
func (c *call) checkIndexDevices(object py.Value, indices []py.Value) {
	device, origin := c.device(object)
	for _, index := range indices {
		if at, indexOrigin := c.device(index); device == meta.CPU && at.IsCUDA() && c.shape(index).LeastRank() > 0 {
			c.since(c.refuse(event.Devices, "RuntimeError: indices should be either on cpu or on the same device as the indexed tensor",
				fmt.Sprintf("gets a tensor on cpu and an index on %s", at),
				c.deviceSide(placed{operand{value: object}, device, origin}, true), c.deviceSide(placed{operand{value: index}, at, indexOrigin}, false)), 1, 13)
		}
	}
}

// checkLengths(lengths) refuses the lengths of a packed sequence unless they are on the CPU.
func (st *State) checkLengths(args py.Args) py.Value {
	check(&call{State: st, name: "pack_padded_sequence"}, func(c *call) {
		const raises = "RuntimeError: 'lengths' argument should be a 1D CPU int64 tensor"
		if refusal := c.wantsCPU(args.At(0), raises, "gets lengths on cuda, but takes them only on the CPU"); refusal != nil {
			c.since(refusal, 1, 7)
		}
	})
	return py.None
}

// CheckNCCL refuses a CPU tensor in a collective, where a guard says that the group has only NCCL.
func (st *State) CheckNCCL(name string, x py.Value, nccl guard.Guard) {
	if nccl == guard.False || gather(st, x, deviceAspect) == nil {
		return
	}
	check(&call{State: st, name: name}, func(c *call) {
		if device, origin := c.device(x); device == meta.CPU && c.holds(nccl) {
			c.refuse(event.Devices, "RuntimeError: No backend type associated with device type cpu", "gets a tensor on cpu, but NCCL takes only those on a GPU",
				c.deviceSide(placed{operand{value: x}, device, origin}, true))
		}
	})
}
