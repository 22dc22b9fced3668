from contextlib import contextmanager

import torch
from torch import nn


@contextmanager
def evaluating(module):
    was = module.training
    module.eval()
    try:
        with torch.no_grad():
            yield module
    finally:
        module.train(was)


class Probe(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4)).requires_grad_(False)
        self.head = nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(0.2), nn.Linear(4, 2))

    def train(self, mode=True):
        super().train(mode)
        self.stem.eval()
        return self

    def forward(self, x):
        return self.head(self.stem(x))


probe = Probe().train()
opt = torch.optim.SGD(probe.head.parameters(), 0.1)
for _ in range(3):
    opt.zero_grad()
    nn.functional.cross_entropy(probe(torch.randn(5, 3)), torch.randint(2, (5,))).backward()
    opt.step()
    with evaluating(probe) as m:
        print(m(torch.randn(2, 3)).argmax(1))
assert probe.head[0].num_batches_tracked == 3, "statistics missed some batches"
