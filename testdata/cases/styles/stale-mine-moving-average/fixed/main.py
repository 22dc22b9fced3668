import torch
from mine import learn
from torch import nn


def draw(n, rho=0.8):
    x = torch.randn(n, 1)
    y = rho * x + (1 - rho**2) ** 0.5 * torch.randn(n, 1)
    return torch.cat([x, y], 1), torch.cat([x, y[torch.randperm(n)]], 1)


stat = nn.Sequential(nn.Linear(2, 8), nn.ELU(), nn.Linear(8, 1))
adam = torch.optim.Adam(stat.parameters())
ma, curve = 1.0, []
for _ in range(3):
    mi, ma = learn(stat, adam, draw(8), ma)
    curve.append(mi)
print(curve)
