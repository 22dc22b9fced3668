import os
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import nn

RANK = int(os.environ["RANK"])


@contextmanager
def zero_first(rank):
    if rank not in (-1, 0):
        dist.barrier()
    yield
    if rank == 0:
        dist.barrier()


def run_name():
    if RANK == 0:
        box = ["exp-1"]
        dist.broadcast_object_list(box, 0)
    else:
        box = [None]
        dist.broadcast_object_list(box, 0)
    return box[0]


dist.init_process_group("gloo")
with zero_first(RANK):
    data = torch.randn(3, 4, 2)
name = run_name()
net = nn.parallel.DistributedDataParallel(nn.Linear(2, 1))
opt = torch.optim.SGD(net.parameters(), 0.1)
for x in data:
    opt.zero_grad()
    net(x).square().mean().backward()
    opt.step()
if RANK == 0:
    torch.save(net.module.state_dict(), f"{name}.pt")
dist.barrier()
