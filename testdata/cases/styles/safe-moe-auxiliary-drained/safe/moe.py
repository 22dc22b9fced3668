import torch
from torch import nn

_PENDING = []


def drain():
    total = 0.0
    while _PENDING:
        total = total + _PENDING.pop()
    return total


class Mixture(nn.Module):
    def __init__(self, d, n):
        super().__init__()
        self.router = nn.Linear(d, n)
        self.experts = nn.ModuleList(nn.Linear(d, d) for _ in range(n))

    def forward(self, x):
        gate = self.router(x).softmax(-1)
        if self.training:
            _PENDING.append(gate.mean(0).pow(2).sum())
        y = torch.zeros_like(x)
        for k, expert in enumerate(self.experts):
            y += gate[:, k : k + 1] * expert(x)
        return y
