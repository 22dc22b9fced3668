import math

import torch
from torch import nn


class Burgers:
    nu = 0.01 / math.pi

    def __init__(self, layers):
        mods = []
        for a, b in zip(layers[:-1], layers[1:]):
            mods += [nn.Linear(a, b), nn.Tanh()]
        self.dnn = nn.Sequential(*mods[:-1])
        self.adam = torch.optim.Adam(self.dnn.parameters())

    def net_u(self, x, t):
        return self.dnn(torch.cat([x, t], dim=1))

    def net_f(self, x, t):
        u = self.net_u(x, t)
        ones = torch.ones_like(u)
        u_t = torch.autograd.grad(u, t, ones)[0]  # expect
        u_x = torch.autograd.grad(u, x, ones, create_graph=True)[0]  # expect
        u_xx = torch.autograd.grad(u_x, x, ones, create_graph=True)[0]
        return u_t + u * u_x - self.nu * u_xx

    def train(self, n):
        for _ in range(n):
            x = (2 * torch.rand(8, 1) - 1).requires_grad_()
            t = torch.rand(8, 1, requires_grad=True)
            ic = self.net_u(x, torch.zeros_like(t)) + torch.sin(math.pi * x)
            loss = self.net_f(x, t).pow(2).mean() + ic.pow(2).mean()
            self.adam.zero_grad()
            loss.backward()
            self.adam.step()


Burgers([2, 8, 8, 1]).train(3)
