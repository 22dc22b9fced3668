import numpy as np
import torch
from torch import nn

L_DOMAIN = 2 * np.pi


def D(y, x):
    return torch.autograd.grad(y.sum(), x, create_graph=True)[0]


class Sine(nn.Module):
    def forward(self, z):
        return torch.sin(z)


def residual(u_net, x):
    u = u_net(x)
    return D(D(u, x), x) + u


def main(epochs=3):
    u_net = nn.Sequential(nn.Linear(1, 8), Sine(), nn.Linear(8, 1))
    opt = torch.optim.Adam(u_net.parameters(), 1e-3)
    x_f = (torch.rand(10, 1) * L_DOMAIN).requires_grad_()
    x_b = torch.zeros(1, 1)
    history = []
    for _ in range(epochs):
        opt.zero_grad()
        total = residual(u_net, x_f).square().mean() + (u_net(x_b) - 1).square().mean()
        total.backward()
        opt.step()
        history.append(total.item())
    return history


print(main())
