import torch
import torch.nn.functional as F
from torch import nn


class Solver:
    def __init__(self):
        self.G, self.D = nn.Linear(2, 3), nn.Linear(3, 1)
        self.g_opt = torch.optim.Adam(self.G.parameters(), 0.01)
        self.d_opt = torch.optim.Adam(self.D.parameters(), 0.01)

    def reset_grad(self):
        self.g_opt.zero_grad()
        self.d_opt.zero_grad()

    def iteration(self, real):
        fake = self.G(torch.randn(len(real), 2))
        self.reset_grad()
        (F.softplus(-self.D(real)) + F.softplus(self.D(fake.detach()))).mean().backward()
        self.d_opt.step()

        self.reset_grad()
        F.softplus(-self.D(fake)).mean().backward()
        self.g_opt.step()


solver = Solver()
before = solver.G.weight.detach().clone()
for _ in range(3):
    solver.iteration(torch.randn(4, 3))
assert not torch.equal(before, solver.G.weight), "generator did not learn"
