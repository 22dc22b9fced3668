import torch
import torch.nn.functional as F
from torch import nn


class Greedy(nn.Module):
    def __init__(self, i, o, classes):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(i, o), nn.ReLU())
        self.probe = nn.Linear(o, classes)
        self.opt = torch.optim.Adam(self.parameters())

    def forward(self, h, y=None):
        h = self.body(h)
        if self.training and y is not None:
            F.cross_entropy(self.probe(h), y).backward()
            self.opt.step()
            self.opt.zero_grad()
            h.detach_()
        return h


stack = nn.ModuleList([Greedy(4, 6, 3), Greedy(6, 6, 3)])
top = nn.Linear(6, 3)
top_opt = torch.optim.Adam(top.parameters())
for _ in range(2):
    h, y = torch.randn(5, 4), torch.randint(3, (5,))
    for block in stack:
        h = block(h, y)
    top_opt.zero_grad()
    F.cross_entropy(top(h), y).backward()
    top_opt.step()
