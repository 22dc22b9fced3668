import torch
from sampling import Langevin
from torch import nn

E = nn.Sequential(nn.Linear(2, 8), nn.SiLU(), nn.Linear(8, 1))
chain = Langevin(E)
opt = torch.optim.Adam(E.parameters(), betas=(0.0, 0.999))

for pos in torch.randn(2, 6, 2):
    neg = chain(pos.shape)
    e_pos, e_neg = E(pos), E(neg)
    cd = e_pos.mean() - e_neg.mean() + 0.1 * (e_pos**2 + e_neg**2).mean()
    opt.zero_grad()
    cd.backward()
    opt.step()
