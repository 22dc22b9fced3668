import itertools

import torch
import torch.distributed as dist
from torch import nn


def anyone(flag):
    votes = torch.tensor(int(flag))
    dist.all_reduce(votes, op=dist.ReduceOp.MAX)
    return bool(votes)


class Loop:
    def __init__(self, max_updates):
        self.net = nn.parallel.DistributedDataParallel(nn.Linear(2, 1))
        self.opt = torch.optim.SGD(self.net.parameters(), 0.1)
        self.updates, self.max_updates = 0, max_updates

    def run(self):
        for i in itertools.count():
            if self.updates >= self.max_updates:
                break
            x = torch.randn(4, 2) / (i != dist.get_rank())
            if anyone(not x.isfinite().all()):
                continue
            loss = self.net(x).square().mean()
            self.opt.zero_grad()
            loss.backward()
            self.opt.step()
            self.updates += 1
            if dist.get_rank() != 0:
                continue
            print(i, loss.item())


dist.init_process_group("gloo")
Loop(3).run()
dist.barrier()
