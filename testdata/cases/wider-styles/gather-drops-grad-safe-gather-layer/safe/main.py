import torch
import torch.distributed as dist
from torch import nn


def plain_gather(t):
    out = [torch.zeros_like(t) for _ in range(dist.get_world_size())]
    dist.all_gather(out, t)
    return out


class GatherLayer(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return tuple(plain_gather(x))

    @staticmethod
    def backward(ctx, *grads):
        stacked = torch.stack(grads)
        dist.all_reduce(stacked)
        return stacked[dist.get_rank()]


dist.init_process_group("gloo")
net = nn.parallel.DistributedDataParallel(nn.Linear(4, 3))
before = net.module.weight.detach().clone()
opt = torch.optim.SGD(net.parameters(), 0.1)
for _ in range(2):
    z = torch.cat(GatherLayer.apply(net(torch.randn(3, 4))))
    y = torch.cat(plain_gather(torch.randint(2, (3,))))
    opt.zero_grad()
    nn.functional.binary_cross_entropy_with_logits(z @ z.T, (y[:, None] == y).float()).backward()
    opt.step()
dist.barrier()
assert not torch.equal(before, net.module.weight), "encoder did not learn"
