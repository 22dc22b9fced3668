import math

import torch
from torch import nn


class Coupling(nn.Module):
    def __init__(self, d):
        super().__init__()
        self.k = d // 2
        self.shift = nn.Sequential(nn.Linear(self.k, 8), nn.ELU(), nn.Linear(8, d - self.k))

    def forward(self, u):
        left, right = u[:, : self.k], u[:, self.k :]
        moved = right + self.shift(left)
        return torch.cat([left, moved], 1).flip(1)


class NICE(nn.Module):
    def __init__(self, d, depth):
        super().__init__()
        self.steps = nn.Sequential(*[Coupling(d) for _ in range(depth)])
        self.log_s = nn.Parameter(torch.zeros(d))

    def log_prob(self, x):
        z = self.steps(x) * self.log_s.exp()
        return (-0.5 * z**2 - 0.5 * math.log(2 * math.pi)).sum(1) + self.log_s.sum()


def fit(flow, sampler, n=3):
    opt = torch.optim.Adamax(flow.parameters())
    for _ in range(n):
        opt.zero_grad()
        (-flow.log_prob(sampler(5)).mean()).backward()
        opt.step()


fit(NICE(4, 3), lambda n: torch.rand(n, 4))
