import torch
import torch.distributed as dist
from torch import nn
from torch.utils import checkpoint as ckpt


class Recomputing(nn.Module):
    ckpt_kwargs = {"use_reentrant": False, "preserve_rng_state": True}

    def maybe(self, fn, *args):
        if self.training:
            return ckpt.checkpoint(fn, *args, **self.ckpt_kwargs)
        return fn(*args)


class Refiner(Recomputing):
    def __init__(self, iters=3):
        super().__init__()
        self.iters = iters
        self.context, self.update, self.flow = nn.Linear(4, 5), nn.GRUCell(4, 5), nn.Linear(5, 2)

    def forward(self, corr):
        h, flows = self.context(corr).tanh(), []
        for _ in range(self.iters):
            h = self.maybe(self.update, corr, h)
            flows.append(self.flow(h))
        return flows


dist.init_process_group("gloo")
raft = nn.parallel.DistributedDataParallel(Refiner(), find_unused_parameters=True)
opt = torch.optim.AdamW(raft.parameters())
for _ in range(2):
    opt.zero_grad()
    sum(0.8**i * f.abs().mean() for i, f in enumerate(reversed(raft(torch.randn(3, 4))))).backward()
    opt.step()
dist.barrier()
