from collections import OrderedDict

import torch
import torch.nn.functional as F
from torch import nn


class Init(nn.Module):
    def __init__(self):
        super().__init__()
        self.code = nn.Parameter(torch.randn(4))
        self.to_w, self.to_b = nn.Linear(4, 3), nn.Linear(4, 1)

    def forward(self):
        return OrderedDict(w=self.to_w(self.code).view(1, 3), b=self.to_b(self.code))


def regress(theta, x):
    return F.linear(x, theta["w"], theta["b"])


def adapt(theta, x, y, lr=0.1):
    g = torch.autograd.grad(F.mse_loss(regress(theta, x), y), list(theta.values()), create_graph=True)
    return OrderedDict((k, p - lr * gi) for (k, p), gi in zip(theta.items(), g))


def tasks(n):
    for _ in range(n):
        w = torch.randn(3, 1)
        xs, xq = torch.randn(5, 3), torch.randn(5, 3)
        yield (xs, xs @ w), (xq, xq @ w)


meta_batch = 3
init = Init()
outer = torch.optim.Adam(init.parameters(), 1e-3)
for episode in range(2):
    outer.zero_grad()
    for support, (xq, yq) in tasks(meta_batch):
        theta0 = init()
        fast = adapt(theta0, *support)
        (F.mse_loss(regress(fast, xq), yq) / meta_batch).backward()
    outer.step()
