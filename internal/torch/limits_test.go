package torch_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/precision"
	"gradvet/internal/torch/torchtest"
)

// Each limit has a program that reaches it, and a count of events that shows it.
func TestEachLimitCutsSomethingShort(t *testing.T) {
	const leaf, checkpoint = "\nw = torch.ones(2, requires_grad=True)\n", "\nfrom torch.utils.checkpoint import checkpoint\n"
	programs := map[string]struct {
		code  string
		count func(*torchtest.Result) int
	}{
		"ViewBases":      {leaf + "y = w.exp()\nx = y\n" + strings.Repeat("if somewhere.test():\n    x = w.sin()\nx = x.view(-1)\n", 14) + "x.add_(1)\ny.backward()\n", torchtest.Count[event.SavedChanged]},
		"Nesting":        {leaf + "y = w.exp()\ny.backward()\ntorch.autograd.backward([[[[[[y]]]]]])\n", torchtest.Count[event.GraphFreed]},
		"StoredItems":    {leaf + "for _ in range(2):\n    kept = {}\n    kept[0] = (" + strings.Repeat("1, ", 9) + "w * 2)\n", torchtest.Count[event.Stored]},
		"Failures":       {leaf + "ys = (" + strings.Repeat("w.exp(), ", 30) + ")\n" + each(30, "ys[%d].add_(1)\n") + "torch.stack(ys).backward()\n", torchtest.Count[event.SavedChanged]},
		"NodeRuns":       {leaf + "y = w.exp()\n" + strings.Repeat("y.backward(retain_graph=True)\n", 8) + "y.backward()\ny.backward()\n", torchtest.Count[event.GraphFreed]},
		"Recomputations": {leaf + checkpoint + "def f(x, n):\n    return checkpoint(f, x, n - 1, use_reentrant=True) if n else x.exp()\nf(w, 5).backward()\n", torchtest.Count[event.Backward]},
		"HelperCalls": {leaf + `
def a(ctx): return b(ctx)
def b(ctx): return c(ctx)
def c(ctx): return ctx.saved_tensors[0]
class F(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.clone()
    @staticmethod
    def backward(ctx, g):
        return g * a(ctx)
y = F.apply(w)
y.backward()
y.backward()
`, torchtest.Count[event.GraphFreed]},
		"Cases": {"\nx = torch.ones(2)\n" + each(9, "if somewhere.test():\n    x = torch.ones(1%d)\n") + "x.view(7)\n", torchtest.Count[event.Refused]},
		"InferenceWork": {"\nnet = nn.ModuleList()\n" + strings.Repeat("if somewhere.test():\n    net.append(nn.Linear(2, 2))\n", 60) +
			strings.Repeat("if somewhere.test():\n    net.cuda()\nelse:\n    net.cpu()\n", 60) + "nn.Linear(2, 2).cuda()(torch.ones(2))\n", torchtest.Count[event.Refused]},
		"RuleRuns": {"\nx = y = torch.ones(2)\n" + each(4, "if somewhere.test():\n    x = torch.ones(1%d)\n") + each(4, "if somewhere.test():\n    y = torch.ones(2%d)\n") + "x + y\n", torchtest.Count[event.Refused]},
		"ReducerUses": {leaf + checkpoint + "layer = nn.Linear(2, 2)\nclass Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n        self.layer, self.idle = layer, nn.Linear(2, 2)\n    def forward(self, x):\n" +
			strings.Repeat("        x = checkpoint(layer, x, use_reentrant=True)\n", 9) + "        return x\nnn.parallel.DistributedDataParallel(Net())(w).backward()\n", torchtest.Count[event.ReadyTwice]},
	}
	for limit := range reflect.TypeFor[precision.Graphs]().Fields() {
		t.Run(limit.Name, func(t *testing.T) {
			program, ok := programs[limit.Name]
			if !ok {
				t.Fatal("no program reaches this limit")
			}
			options := torchtest.Options{Request: event.Request{Details: event.Stores}, Policy: precision.Default()}
			limited := program.count(torchtest.RunWith(t, options, program.code))
			reflect.ValueOf(&options.Policy.Graphs).Elem().FieldByName(limit.Name).SetInt(precision.Unlimited)
			if unlimited := program.count(torchtest.RunWith(t, options, program.code)); unlimited <= limited {
				t.Errorf("%d events with the limit, and %d without", limited, unlimited)
			}
		})
	}
}

// each formats a line with every number below n.
func each(n int, format string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format, i)
	}
	return lines.String()
}
