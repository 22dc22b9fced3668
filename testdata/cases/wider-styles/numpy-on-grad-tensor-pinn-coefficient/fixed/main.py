import numpy as np
import torch
from torch import nn


class Poisson:
    def source(self, x):
        return -(np.pi**2) * torch.sin(np.pi * x)

    def residual(self, net, x):
        (du,) = torch.autograd.grad(net(x).sum(), x, create_graph=True)
        (ddu,) = torch.autograd.grad(du.sum(), x, create_graph=True)
        return ddu - self.source(x)


def points(n):
    return torch.tensor(np.random.rand(n, 1), dtype=torch.float32, requires_grad=True)


net = nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1))
opt = torch.optim.Adam(net.parameters())
pde = Poisson()
for _ in range(3):
    opt.zero_grad()
    pde.residual(net, points(8)).square().mean().backward()
    opt.step()
