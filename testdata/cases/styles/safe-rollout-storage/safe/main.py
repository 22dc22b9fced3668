import torch
from storage import Rollouts
from torch import nn

pi = nn.Sequential(nn.Linear(3, 6), nn.Tanh(), nn.Linear(6, 2), nn.LogSoftmax(-1))
opt = torch.optim.RMSprop(pi.parameters())
ro = Rollouts(3, 2, 3)
for j in range(3):
    for step in range(ro.T):
        with torch.no_grad():
            action = pi(ro.obs[step]).exp().multinomial(1)
        ro.insert(torch.randn(2, 3), action, torch.rand(2, 1))
    ro.discount(0.99)
    logp = pi(ro.obs[:-1]).gather(-1, ro.actions)
    opt.zero_grad()
    (-(logp * ro.returns[:-1]).mean()).backward()
    opt.step()
    ro.after_update()
