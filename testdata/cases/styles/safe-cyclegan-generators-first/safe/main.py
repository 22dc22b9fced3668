import itertools

import torch
from pool import Pool
from torch import nn


def net(o):
    return nn.Sequential(nn.Linear(4, 6), nn.LeakyReLU(0.2), nn.Linear(6, o))


G_AB, G_BA, D_A, D_B = net(4), net(4), net(1), net(1)
opt_G = torch.optim.Adam(itertools.chain(G_AB.parameters(), G_BA.parameters()))
opt_D = torch.optim.Adam(itertools.chain(D_A.parameters(), D_B.parameters()))
pool_A, pool_B = Pool(3), Pool(3)
for A, B in torch.randn(3, 2, 2, 4):
    fake_B, fake_A = G_AB(A), G_BA(B)
    cycle = (G_BA(fake_B) - A).abs().mean() + (G_AB(fake_A) - B).abs().mean()
    opt_G.zero_grad()
    (10 * cycle + (D_B(fake_B) - 1).pow(2).mean() + (D_A(fake_A) - 1).pow(2).mean()).backward()
    opt_G.step()
    opt_D.zero_grad()
    for D, real, fake in ((D_A, A, pool_A.query(fake_A)), (D_B, B, pool_B.query(fake_B))):
        ((D(real) - 1).pow(2).mean() + D(fake).pow(2).mean()).backward()
    opt_D.step()
