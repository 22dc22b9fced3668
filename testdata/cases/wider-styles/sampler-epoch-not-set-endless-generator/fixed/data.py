import itertools

import torch
from torch.utils.data import DataLoader
from torch.utils.data.distributed import DistributedSampler


def make_loader(n):
    rows = torch.arange(float(n)).unsqueeze(1)
    return DataLoader(rows, batch_size=8, sampler=DistributedSampler(rows))


def forever(loader):
    for epoch in itertools.count():
        loader.sampler.set_epoch(epoch)
        yield from loader
