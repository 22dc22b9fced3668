// Package devicemismatch finds tensors that meet on different devices.
package devicemismatch

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:         "device-mismatch",
	Summary:      "Tensors or weights on different devices meet",
	Page:         page,
	Run:          run,
	OffByDefault: true,
}

func run(pass *analysis.Pass) {
	for refusal := range pass.Refusals(event.Devices) {
		change, help := remedy(refusal)
		pass.ReportRefusal(refusal, change, help, origin)
	}
}

// remedy looks for the side that was left behind.
func remedy(refusal *event.Refused) (change *site.Site, help string) {
	for _, side := range refusal.Sides {
		switch cause := side.Origin.Cause; {
		case !side.Suspect:
		case cause == meta.Unplaced:
			return nil, "Move the module with `.to(device)`. That reaches only registered members: keep layers in `nn.ModuleList`, and build them in the constructor."
		case cause == meta.Loaded:
			return nil, "Move the batch with `x = x.to(device)`. Unlike a module, a tensor is not moved in place."
		case cause == meta.Default && side.Tensor.Kept != nil:
			return side.Origin.At, "Give it a `device=`. If a module keeps it, use `register_buffer`, since `.to(device)` leaves plain attributes alone."
		case cause == meta.Default:
			return side.Origin.At, "Make the tensor where it is needed, with `device=`, or move it with `x = x.to(device)`."
		}
	}
	if len(refusal.Sides) == 1 && !refusal.Sides[0].Suspect {
		return nil, "Move the tensor with `.cpu()` first."
	}
	return nil, "Move one of them, so that both are on the same device."
}

func origin(side event.Side) string {
	switch side.Origin.Cause {
	case meta.Default:
		return "this makes a tensor " + side.Has
	case meta.Unplaced:
		return "this makes a parameter or a buffer " + side.Has + ", and no move of a module reaches it"
	case meta.Loaded:
		return "this gives a batch " + side.Has
	}
	return "this puts it " + side.Has
}
