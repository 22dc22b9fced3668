package infer

import (
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// refuse says that PyTorch raises an error for the alternatives that this run has taken. The first refusal counts.
// The problem completes a sentence that starts with the operation's name.
func (c *call) refuse(aspect event.Aspect, raises, problem string, sides ...event.Side) *event.Refused {
	refusal := &event.Refused{Aspect: aspect, When: c.guard, Raises: raises, Problem: problem, Sides: sides}
	if c.refusal == nil {
		c.refusal = refusal
	}
	return refusal
}

// since limits a refusal to the releases of PyTorch that make it.
func (c *call) since(refusal *event.Refused, major, minor int) {
	older := c.below(major, minor)
	refusal.When = c.Guards.Unless(refusal.When, older)
	refusal.MayPredate = refusal.MayPredate || older != guard.False && major == 1 && minor < 5
}

// below is the condition that PyTorch is older than a release.
func (st *State) below(major, minor int) guard.Guard {
	return st.Host.Below("torch", settings.Version{Major: major, Minor: minor})
}

func (c *call) logRefusal() {
	refusal := c.refusal
	class, _, _ := strings.Cut(refusal.Raises, ":")
	// A framework hands the loss on as it is.
	if c.IsSpent() || c.In.Catches(class) || !c.isExact() && c.name != "backward" {
		return
	}
	if refusal.When = c.Guards.And(refusal.When, c.guard); refusal.Aspect == event.Devices {
		refusal.When = c.onGPU(refusal.When)
	}
	refusal.Operation = c.NewOperation(c.name, "")
	c.LogFailure(c.Guards.And(refusal.Guard, refusal.When), refusal)
}

// onGPU rules out the machines without a GPU, on which the move itself fails. Where that decides nothing, it goes without saying.
func (c *call) onGPU(g guard.Guard) guard.Guard {
	hasGPU, whole := c.Host.HasGPU(), c.Guards.And(c.In.Paths, g)
	if hasGPU > guard.True && c.Guards.Given(whole, hasGPU, true) == whole {
		return g
	}
	return c.Guards.And(g, hasGPU)
}

// side describes an argument of a refused call, and where it got what is refused.
func (c *call) side(v py.Value, has string, origin *meta.Origin) event.Side {
	side := event.Side{Has: has}
	if origin != nil {
		side.Origin = *origin
	}
	if symbol, ok := c.value(v).(*py.Symbol); ok {
		if t := tensor.Of(symbol); t != nil && len(t.Bases) > 0 {
			side.Tensor = tensor.Describe(symbol, t.Own())
		}
	}
	return side
}
