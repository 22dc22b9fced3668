// Package dtypemismatch finds dtypes that an operation refuses.
package dtypemismatch

import (
	_ "embed"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:         "dtype-mismatch",
	Summary:      "An operation gets a dtype that it refuses",
	Page:         page,
	Run:          run,
	OffByDefault: true,
}

func run(pass *analysis.Pass) {
	for refusal := range pass.Refusals(event.DTypes) {
		var change *site.Site
		for _, side := range refusal.Sides {
			if side.Suspect && side.Origin.Cause == meta.Default {
				change = side.Origin.At
			}
		}
		pass.ReportRefusal(refusal, change, help(refusal), origin)
	}
}

// helps holds the advice for the errors that a plain cast does not answer, by a part of PyTorch's message.
var helps = []struct{ raises, help string }{
	{"unsafe to autocast", "Pass the logits to `binary_cross_entropy_with_logits` or `BCEWithLogitsLoss`, or compute the loss outside the autocast block."},
	{"without overflow", "Fill with `torch.finfo(tensor.dtype).min`, or with `-inf`."},
	{"ScalarType BFloat16", "Call `.float()` before `.numpy()`."},
	{"can require gradients", "Make the tensor of floats, with `dtype=torch.float32` or `.float()`. Keep integers in a buffer."},
	{"bool tensor is not supported", "Invert a mask with `~`, or cast it with `.float()` first."},
	{"class probabilities", "Cast the target with `.float()`, or pass class indices, as from `.argmax(dim=1)`."},
	{"Index put", "Cast the values with `.to(tensor.dtype)`."},
}

func help(refusal *event.Refused) string {
	for _, entry := range helps {
		if strings.Contains(refusal.Raises, entry.raises) {
			return entry.help
		}
	}
	switch {
	case strings.HasSuffix(refusal.Problem, "takes int64"), strings.Contains(refusal.Problem, "takes int64 or"):
		return "Cast the indices with `.long()`, or give the `dtype=` where they are made."
	case strings.HasSuffix(refusal.Problem, "takes bool"):
		return "Cast the mask with `.bool()`, or make it by a comparison."
	}
	for _, side := range refusal.Sides {
		if side.Suspect {
			return "Cast the tensor of " + side.Has + ", as with `.float()` or `.to(other.dtype)`, or give the `dtype=` where it is made."
		}
	}
	return "Cast one of the tensors with `.to(other.dtype)`."
}

func origin(side event.Side) string {
	switch {
	case side.Origin.At == nil:
		return ""
	case side.Has == "":
		return "autocast is turned on"
	case side.Origin.Cause == meta.Autocast:
		return "this autocast gives " + side.Has
	case side.Origin.Cause == meta.Unplaced:
		return "the module is built in " + side.Has
	}
	return "this gives " + side.Has
}
