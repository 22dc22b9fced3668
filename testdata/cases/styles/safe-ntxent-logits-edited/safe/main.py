import functools

import torch
from objectives import nt_xent
from torch import nn


def jitter(x):
    x = x.clone()
    x[:, torch.randint(6, (1,))] = 0
    return x.add_(torch.randn_like(x), alpha=0.1)


g = nn.Sequential(nn.Linear(6, 8), nn.BatchNorm1d(8), nn.ReLU(True), nn.Linear(8, 4))
crit = functools.partial(nt_xent, temperature=0.5)
opt = torch.optim.SGD(g.parameters(), 0.1)
for x in torch.utils.data.DataLoader(torch.randn(8, 6), batch_size=4):
    opt.zero_grad()
    crit(g(jitter(x)), g(jitter(x))).backward()
    opt.step()
