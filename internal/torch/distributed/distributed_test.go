package distributed_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestCollectivesCarryTheRanksThatReachThem(t *testing.T) {
	r := torchtest.Run(t, `
import torch.distributed as dist
dist.init_process_group("nccl")
dist.all_reduce(torch.ones(2))
if dist.get_rank() == 0:
    dist.barrier()
`)
	torchtest.Expect(r, func(e *event.Collective) []any { return []any{e.Name, r.When(e.Guard)} }, "all_reduce always", "barrier sometimes")
	torchtest.Expect(r, func(e *event.RankTest) []any { return []any{torchtest.Line(e.Site)} }, "4")
}

const wrapped = `
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.used = nn.Linear(2, 2, bias=False)
        self.idle = nn.Linear(2, 2, bias=False)
    def forward(self, x):
        return self.used(x)
model, x = nn.parallel.DistributedDataParallel(Net()), torch.ones(2, requires_grad=True)
`

func TestTheReducerSeesWhichParametersAreReady(t *testing.T) {
	r := torchtest.Run(t, wrapped+`
model(x).sum().backward()
with model.no_sync():
    model(x).sum().backward()
with torch.no_grad():
    model(x)
`)
	torchtest.Expect(r, func(e *event.Reduction) []any {
		parts := []any{len(e.Prepared), r.When(e.Fired)}
		for _, p := range e.Wrapper.Parameters {
			parts = append(parts, p.Leaf.Name, len(e.Ready[p.Leaf]))
		}
		return parts
	}, "1 always used.weight 1 idle.weight 0", "0 always used.weight 1 idle.weight 0")
	torchtest.Expect(r, func(e *event.ForwardBegins) []any { return []any{torchtest.Line(e.Site)} }, "10", "12")
}

func TestARecomputationMarksAParameterReadyAgain(t *testing.T) {
	for reentrant, want := range map[string][]string{"True": {"used.weight always"}, "False": nil} {
		r := torchtest.Run(t, wrapped+`
from torch.utils.checkpoint import checkpoint
model(checkpoint(model.module.used, x, use_reentrant=`+reentrant+`)).sum().backward()
`)
		torchtest.Expect(r, func(e *event.ReadyTwice) []any { return []any{e.Leaf.Name, r.When(e.Guard)} }, want...)
	}
}

func TestAWrapperLacksTheAttributesOfItsModule(t *testing.T) {
	r := torchtest.Run(t, wrapped+`
model.module.used, model.training, model.used
`)
	torchtest.Expect(r, func(e *event.WrapperAttribute) []any { return []any{e.Class, e.Name, torchtest.Line(e.Wrapped.Site)} }, "DistributedDataParallel used 8")
}

func TestALossRemembersAGather(t *testing.T) {
	r := torchtest.Run(t, `
local, parts = nn.Linear(2, 2)(torch.ones(2)), [torch.ones(2), torch.ones(2)]
torch.distributed.all_gather(parts, local)
torch.cat(parts).sum().backward()
`)
	torchtest.Expect(r, func(e *event.BackwardFinished) []any {
		gathered := e.Gathered[0]
		return []any{gathered.Gather.Name, gathered.Use.Name, r.When(e.Ran(gathered.Gather.Input))}
	}, "all_gather cat never")
}
