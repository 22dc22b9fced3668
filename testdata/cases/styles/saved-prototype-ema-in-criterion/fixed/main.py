import torch
import torch.nn.functional as F
from torch import nn


class ProtoLoss(nn.Module):
    def __init__(self, n_cls, dim, m=0.9):
        super().__init__()
        self.m = m
        self.register_buffer("protos", F.normalize(torch.randn(n_cls, dim), dim=1))

    @torch.no_grad()
    def _drift(self, q, y):
        for feat, c in zip(q, y):
            self.protos[c] = F.normalize(self.m * self.protos[c] + (1 - self.m) * feat, dim=0)

    def forward(self, q, y):
        sim = torch.einsum("nd,kd->nk", q, self.protos.clone())
        if self.training:
            self._drift(q, y)
        return F.cross_entropy(sim / 0.1, y)


class Learner:
    def __init__(self):
        self.f = nn.Sequential(nn.Linear(5, 8), nn.ReLU(), nn.Linear(8, 4))
        self.crit = ProtoLoss(3, 4)
        self.opt = torch.optim.SGD(self.f.parameters(), lr=0.03)

    def observe(self, x, y):
        self.opt.zero_grad()
        loss = self.crit(F.normalize(self.f(x), dim=1), y)
        loss.backward()
        self.opt.step()
        return float(loss.detach())


learner = Learner()
print([learner.observe(torch.randn(6, 5), torch.randint(3, (6,))) for _ in range(3)])
