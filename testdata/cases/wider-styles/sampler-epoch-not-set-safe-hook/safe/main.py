import torch
import torch.distributed as dist
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, DistributedSampler


class SeedHook:
    def before_epoch(self, runner):
        inner = runner.loader.batch_sampler.sampler
        if hasattr(inner, "set_epoch"):
            inner.set_epoch(runner.epoch)


class Runner:
    def __init__(self, rows, hooks):
        self.loader = DataLoader(rows, batch_sampler=BatchSampler(DistributedSampler(rows), 4, False))
        self.val = DataLoader(rows, 4, sampler=DistributedSampler(rows))
        self.net = nn.parallel.DistributedDataParallel(nn.Linear(1, 1))
        self.opt = torch.optim.Adam(self.net.parameters())
        self.hooks, self.epoch, self.orders = hooks, 0, []

    def run(self):
        while self.epoch < 2:
            for hook in self.hooks:
                hook.before_epoch(self)
            for x in self.loader:
                self.orders.append(x.tolist())
                self.opt.zero_grad()
                self.net(x).abs().mean().backward()
                self.opt.step()
            with torch.no_grad():
                print(sum(self.net(x).abs().sum().item() for x in self.val))
            self.epoch += 1


dist.init_process_group("gloo")
runner = Runner(torch.arange(24.0)[:, None], [SeedHook()])
runner.run()
dist.barrier()
assert runner.orders[:3] != runner.orders[3:], "every epoch had the same order"
