import functools

import torch
import torch.nn.functional as F
from torch import nn


class SGC(nn.Module):
    def __init__(self, adj, d, classes, K=2):
        super().__init__()
        self.adj, self.K = adj, K
        self.lin = nn.Linear(d, classes)
        self._cached_x = None

    @functools.cached_property
    def a_hat(self):
        a = self.adj + torch.eye(len(self.adj))
        d = a.sum(1).rsqrt()
        return d[:, None] * a * d[None]

    def forward(self, x):
        if self._cached_x is None:
            for _ in range(self.K):
                x = self.a_hat @ x
            self._cached_x = x
        return self.a_hat @ self.lin(self._cached_x)


x, y = torch.randn(6, 4), torch.randint(2, (6,))
model = SGC(torch.rand(6, 6).round(), 4, 2)
opt = torch.optim.Adam(model.parameters(), 0.2)
for epoch in range(3):
    opt.zero_grad()
    F.cross_entropy(model(x)[:4], y[:4]).backward()
    opt.step()
