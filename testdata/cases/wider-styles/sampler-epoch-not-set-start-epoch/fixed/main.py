import torch
import torch.distributed as dist
from torch import nn
from torch.utils import data


class Runner:
    def __init__(self, dataset):
        self.sampler = data.DistributedSampler(dataset, shuffle=True)
        self.loader = data.DataLoader(dataset, 4, sampler=self.sampler)
        self.net = nn.parallel.DistributedDataParallel(nn.Linear(1, 1))
        self.opt = torch.optim.Adam(self.net.parameters())
        self.start_epoch = 0

    def train_epoch(self, epoch):
        self.sampler.set_epoch(epoch)
        order = []
        for x in self.loader:
            order += x.flatten().tolist()
            self.opt.zero_grad()
            self.net(x).abs().mean().backward()
            self.opt.step()
        return order

    def run(self, epochs):
        return [self.train_epoch(e) for e in range(self.start_epoch, epochs)]


dist.init_process_group("gloo")
first, second = Runner(torch.arange(24.0)[:, None]).run(2)
dist.barrier()
assert first != second, "every epoch had the same order"
