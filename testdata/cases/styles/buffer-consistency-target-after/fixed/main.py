import torch
from accelerate import Accelerator
from torch import nn


class Consistency(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("data_std", torch.full((3,), 0.5))
        self.f = nn.Sequential(nn.Linear(4, 8), nn.Mish(), nn.Linear(8, 3))

    def forward(self, x, sigma):
        return x + sigma * (self.f(torch.cat([x, sigma], 1)) * self.data_std)


class Runner:
    def __init__(self):
        self.acc = Accelerator()
        net = Consistency()
        self.net, self.opt = self.acc.prepare(net, torch.optim.RAdam(net.parameters()))

    @torch.no_grad()
    def target(self, x, sigma):
        return self.net(x, sigma)

    def step(self, x):
        z, lo = torch.randn_like(x), torch.rand(len(x), 1)
        hi = lo + 0.1
        goal = self.target(x + lo * z, lo)
        online = self.net(x + hi * z, hi)
        self.acc.backward(nn.functional.huber_loss(online, goal))
        self.opt.step()
        self.opt.zero_grad()


runner = Runner()
for _ in range(2):
    runner.step(torch.randn(4, 3))
runner.acc.wait_for_everyone()
