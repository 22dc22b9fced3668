import torch
from torch import nn


class GanTrainer:
    def __init__(self, n=4):
        self.G = nn.Sequential(nn.Linear(3, 6), nn.ReLU(True), nn.Linear(6, 5))
        self.D = nn.Sequential(nn.Linear(5, 6), nn.LeakyReLU(0.2, True), nn.Linear(6, 1))
        self.oG, self.oD = (torch.optim.Adam(m.parameters()) for m in (self.G, self.D))
        self.label, self.noise = torch.empty(n, 1), torch.empty(n, 3)
        self.bce = nn.BCEWithLogitsLoss()

    def judge(self, x, value):
        self.label.fill_(value)
        err = self.bce(self.D(x), self.label)
        err.backward()
        return err.item()

    def step(self, real):
        self.D.zero_grad()
        d = self.judge(real, 0.9)
        fake = self.G(self.noise.normal_())
        d += self.judge(fake.detach(), 0)
        self.oD.step()
        self.G.zero_grad()
        g = self.judge(fake, 1)
        self.oG.step()
        return d, g


t = GanTrainer()
for real in torch.randn(3, 4, 5):
    print(t.step(real))
