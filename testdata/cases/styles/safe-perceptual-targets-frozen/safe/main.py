import torch
from percept import Percept
from torch import nn

G = nn.Sequential(nn.Linear(4, 108), nn.Tanh(), nn.Unflatten(1, (3, 6, 6))).eval()
phi = Percept()
photo = torch.rand(1, 3, 6, 6)
goal = phi(photo)

w = torch.zeros(1, 4, requires_grad=True)
opt = torch.optim.Adam([w], lr=0.1)
for step in range(3):
    dist = sum((a - b).square().mean() for a, b in zip(phi(G(w)), goal))
    opt.zero_grad()
    dist.backward()
    opt.step()
