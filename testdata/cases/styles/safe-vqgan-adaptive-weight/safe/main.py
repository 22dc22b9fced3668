import torch
import torch.nn.functional as F
from torch import nn


class Balanced(nn.Module):
    def __init__(self):
        super().__init__()
        self.critic = nn.Sequential(nn.Linear(6, 4), nn.LeakyReLU(0.2), nn.Linear(4, 1))

    @staticmethod
    def weight(rec, adv, last):
        norms = [torch.autograd.grad(term, last, retain_graph=True)[0].norm() for term in (rec, adv)]
        return (norms[0] / (norms[1] + 1e-4)).clamp(0, 1e4).detach()

    def forward(self, x, x_hat, turn, last=None):
        if turn == 0:
            rec, adv = F.l1_loss(x_hat, x), -self.critic(x_hat).mean()
            return rec + self.weight(rec, adv, last) * adv
        return F.relu(1 - self.critic(x)).mean() + F.relu(1 + self.critic(x_hat.detach())).mean()


ae = nn.Sequential(nn.Linear(6, 2), nn.Tanh(), nn.Linear(2, 6))
objective = Balanced()
opts = [torch.optim.Adam(ae.parameters()), torch.optim.Adam(objective.parameters())]
for x in torch.randn(2, 4, 6):
    x_hat = ae(x)
    for turn, opt in enumerate(opts):
        opt.zero_grad()
        objective(x, x_hat, turn, last=ae[-1].weight).backward()
        opt.step()
