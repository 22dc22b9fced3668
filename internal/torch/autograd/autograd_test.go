package autograd_test

import (
	"slices"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestABackwardFreesWhatItSaved(t *testing.T) {
	for first, want := range map[string][]string{
		"y.sum().backward()":                  {"3 4 always"},
		"if maybe: y.sum().backward()":        {"3 4 sometimes"},
		"torch.autograd.grad(y.sum(), w)":     {"3 4 always"},
		"y.sum().backward(retain_graph=True)": nil,
		"y.sum().backward(create_graph=True)": nil,
		"torch.autograd.grad(y.sum(), y)":     nil,
	} {
		t.Run(first, func(t *testing.T) {
			r := torchtest.Run(t, `
w = torch.ones(2, requires_grad=True)
y = w.exp()
`+first+`
y.mean().backward()
`)
			torchtest.Expect(r, func(e *event.GraphFreed) []any {
				return []any{torchtest.Line(e.First.Site), torchtest.Line(e.Second.Site), r.When(e.Guard)}
			}, want...)
		})
	}
}

func TestAFinishedBackwardShowsItsGraph(t *testing.T) {
	r := torchtest.Run(t, `
a = torch.ones(2, requires_grad=True)
b = torch.ones(2, requires_grad=True)
unused = b.sin()
a.exp().sum().backward()
`)
	torchtest.Expect(r, func(e *event.BackwardFinished) []any {
		nodes := slices.Collect(e.Nodes())
		return []any{torchtest.Names(nodes[:2]), torchtest.Names(slices.Collect(nodes[0].Next())), torchtest.Line(nodes[2].Accumulates().Made), torchtest.Lines(e.Gradients), r.When(e.Ran(nodes[1:]))}
	}, "[sum exp] [exp] 1 [1] always")
}

func TestAReentrantCheckpointRunsABackwardOfItsOwn(t *testing.T) {
	r := torchtest.Run(t, `
from torch.utils.checkpoint import checkpoint
layer = nn.Linear(2, 2)
x = torch.ones(2, requires_grad=True)
checkpoint(layer, x, use_reentrant=True).sum().backward()
checkpoint(layer, torch.ones(2), use_reentrant=True)
`)
	torchtest.Expect(r, func(e *event.BackwardFinished) []any { return []any{e.Trains(), torchtest.Lines(e.Gradients)} }, "false [2]", "true [3]")
	torchtest.Expect(r, func(e *event.CheckpointWithoutGrad) []any {
		return []any{torchtest.Line(e.Checkpoint.Site), torchtest.Line(e.Leaf.Made)}
	}, "5 2")
}

func TestACustomFunctionFreesOnlyWhatItsBackwardReads(t *testing.T) {
	for body, want := range map[string]int{"g": 0, "g  # ctx.saved_tensors": 0, "g * ctx.saved_tensors[0]": 1, "g * saved(ctx)": 1} {
		r := torchtest.Run(t, `
def saved(ctx):
    return ctx.saved_tensors[0]
class F(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.clone()
    @staticmethod
    def backward(ctx, g):
        return `+body+`
y = F.apply(torch.ones((), requires_grad=True))
y.backward()
y.backward()
`)
		if got := torchtest.Count[event.GraphFreed](r); got != want {
			t.Errorf("%s: %d failures, want %d", body, got, want)
		}
	}
}

func TestNumpyRefusesATensorThatRequiresGrad(t *testing.T) {
	r := torchtest.Run(t, `
y = torch.ones(2, requires_grad=True) * 2
y.detach().numpy()
with torch.no_grad():
    y.numpy()
y.numpy()
`)
	torchtest.Expect(r, func(e *event.NumpyConversion) []any { return []any{torchtest.Line(e.Site), r.When(e.Requires)} }, "5 always")
}
