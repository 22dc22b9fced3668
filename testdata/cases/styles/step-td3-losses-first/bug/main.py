import copy
from typing import NamedTuple

import torch
from torch import nn


class Batch(NamedTuple):
    s: torch.Tensor
    a: torch.Tensor
    r: torch.Tensor
    s2: torch.Tensor


def mlp(i, o, last=nn.Identity):
    return nn.Sequential(nn.Linear(i, 8), nn.ReLU(), nn.Linear(8, o), last())


class DDPG:
    def __init__(self):
        self.mu, self.Q = mlp(3, 1, nn.Tanh), mlp(4, 1)
        self.Q_targ = copy.deepcopy(self.Q)
        self.optim = {"Q": torch.optim.Adam(self.Q.parameters()), "mu": torch.optim.Adam(self.mu.parameters())}

    def losses(self, b):
        with torch.no_grad():
            y = b.r + 0.99 * self.Q_targ(torch.cat([b.s2, self.mu(b.s2)], 1))
        td = (self.Q(torch.cat([b.s, b.a], 1)) - y).pow(2).mean()
        gain = self.Q(torch.cat([b.s, self.mu(b.s)], 1)).mean()  # expect
        return {"Q": td, "mu": -gain}

    def learn(self, b):
        for key, value in self.losses(b).items():
            self.optim[key].zero_grad()
            value.backward()  # expect
            self.optim[key].step()  # expect
        with torch.no_grad():
            for p, q in zip(self.Q.parameters(), self.Q_targ.parameters()):
                q.lerp_(p, 0.005)


algo = DDPG()
for _ in range(2):
    algo.learn(Batch(torch.randn(5, 3), torch.randn(5, 1), torch.rand(5, 1), torch.randn(5, 3)))
