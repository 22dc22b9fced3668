import itertools

import torch
from torch.utils.data import DataLoader
from torch.utils.data.distributed import DistributedSampler


def make_loader(n):
    rows = torch.arange(float(n)).unsqueeze(1)
    return DataLoader(rows, batch_size=8, sampler=DistributedSampler(rows))  # expect


def forever(loader):
    for epoch in itertools.count():
        yield from loader  # expect
